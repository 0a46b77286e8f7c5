# A comparison has some rows `before` and `after` their correction, in their own units, with their
# `group`, `weights` and the columns' `names`. Cells that were filled in are marked as `missing`.

# About `most` rows, in which every batch shows.
shown_positions <- function(domain, most) {
  positions <- batch_positions(domain)
  unlist(use.names = FALSE, lapply(positions, function(rows) {
    count <- max(3L, ceiling(most * length(rows) / nrow(domain$x)))
    if (length(rows) <= count) {
      return(rows)
    }
    rows[spaced_rows(take_rows(domain$x, rows), rep(1, length(rows)), count)]
  }))
}

# Those rows, as a domain of their own.
shown_domain <- function(domain, most) {
  positions <- sort(shown_positions(domain, most))
  shown <- slice_domain(domain, positions, rep(1, length(positions)))
  shown[c("numbers", "rows", "size")] <- list(shown$rows, seq_along(positions), length(positions))
  shown
}

correction_comparison <- function(fit, most) {
  shown <- shown_domain(fit$data, most)
  list(
    before = shown$x, after = corrected_rows(fit, shown), group = shown$batch,
    weights = shown$weights, names = column_labels(shown), missing = shown$missing,
    numbers = shown$numbers
  )
}

# The source and the target's batches, with those moved to the source.
adaptation_comparison <- function(fit, most) {
  source <- shown_domain(fit$source, most / 2)
  target <- shown_domain(fit$target, most / 2)
  batch <- target$batch %||% factor(rep("target", nrow(target$x)))
  codes <- c(rep(1L, nrow(source$x)), as.integer(batch) + 1L)
  missing <- lapply(list(source, target), function(side) side$missing %||% (side$x != side$x))
  columns <- seq_len(measured_count(source$schema))
  measured <- function(...) rbind(...)[, columns, drop = FALSE]
  list(
    before = measured(source$x, target$x),
    after = measured(source$x, move_rows(fit, target, "source")),
    group = factor_from_codes(codes, make.unique(c("source", levels(batch)))),
    names = column_labels(source)[columns], missing = do.call(measured, missing)
  )
}

# Columns in very different units are evened out, or one would fill the picture.
leading_scores <- function(rows, count) {
  moments <- column_moments(rows, rep(1 / nrow(rows), nrow(rows)))
  spread <- sqrt(moments$variance)
  widest <- widest_column * or_one(stats::median(spread[spread > 0]))
  rows <- map_columns(rows, moments$mean, widest / pmax(spread, widest), NULL)
  multiply(rows, principal_components(rows, count)$axes)
}

# In median standard deviations.
widest_column <- 10

# Two coordinates for each row, before and after, each on its own principal axes.
comparison_points <- function(shown) {
  width <- ncol(shown$before)
  stages <- lapply(shown[c("before", "after")], function(rows) {
    if (width > 2L) rows <- leading_scores(rows, 2L)
    if (ncol(rows) == 2L) {
      return(rows)
    }
    cbind(rows, stats::ave(rows[, 1L], shown$group, FUN = function(x) rank(x) / length(x)))
  })
  axes <- if (width > 2L) paste("Principal component", 1:2) else c(shown$names, "Quantile")[1:2]
  structure(stages, axes = axes)
}

#' Plot a batch correction
#'
#' Draws the batches before and after their correction, in one of three ways. At most 2000 rows are
#' drawn; as spectra, about 40, and at least one of each batch. `tidy()` gives the points of the
#' first way, for all rows.
#'
#' @param x An [ot_correction].
#' @param ... For `plot()`, graphical parameters for [plot.default()], such as `xlim`.
#' @param type `"rows"` draws each row as a point, on the first two principal components if there
#'   are more than two columns. `"column"` draws the density of one column in each batch.
#'   `"spectra"` draws each row as a line over the columns, and each batch's mean as a thick one.
#' @param column The name or number of that one column. Giving it sets the `type`.
#' @return `plot()` gives `x`, invisibly. `tidy()` gives a tibble with `stage` (`"before"` or
#'   `"after"`), `row`, `batch` and the coordinates `x` and `y`.
#' @examples
#' lab <- rep(c("a", "b"), 75)
#' fit <- ot_correction(as.matrix(iris[1:4]) + 2 * (lab == "b"), lab)
#' plot(fit)
#' plot(fit, column = "Petal.Length")
#' plot(fit, type = "spectra")
#' @export
plot.ot_correction <- function(x, ..., type = NULL, column = NULL) {
  call <- environment()
  fit <- upgrade(x, call)
  type <- plot_type(type, column, call)
  plot_comparison(correction_comparison(fit, most_plotted), type, column, call, ...)
  invisible(x)
}

#' @rdname plot.ot_correction
#' @export
tidy.ot_correction <- function(x, ...) {
  call <- environment()
  check_dots_empty(..., call = call)
  shown <- correction_comparison(upgrade(x, call), Inf)
  stages <- comparison_points(shown)
  points <- do.call(rbind, stages)
  as_tidy(structure(axes = attr(stages, "axes"), data.frame(
    stage = factor(rep(names(stages), each = length(shown$group)), names(stages)),
    row = shown$numbers, batch = shown$group, x = points[, 1L], y = points[, 2L]
  )))
}

plot_type <- function(type, column, call) {
  type <- type %||% if (is.null(column)) "rows" else "column"
  type <- check_choice(type, c("rows", "column", "spectra"), "type", call)
  if (is.null(column) == (type == "column")) {
    fail('{.arg column} and {.code type = "column"} go together.', call)
  }
  type
}
