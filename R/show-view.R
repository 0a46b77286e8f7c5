#' The points of a fit's plot, as a table
#'
#' Gives the data that [plot()][plot.ot_adapt] draws, for ggplot2 or any other tool. With one or two
#' columns the coordinates are the data's own; with more they are the first two principal components
#' of both domains.
#'
#' @param x An `ot_adapt` or an `ot_map`.
#' @param ... Must be empty.
#' @param batch For a fit with batches, the one to show; by default the first.
#' @return A tibble with the coordinates `x` and `y`, whose names are in its attribute `"axes"`;
#'   `set`, which is `"source"`, `"moved"` (the source after transport) or `"target"`; and `row`,
#'   the row of the data. A fit with labels adds `label`, which for the target is the predicted one,
#'   and a fit with batches adds `batch`. A map has no set `"source"`, since that may have other
#'   columns.
#' @examples
#' set.seed(1)
#' points <- tidy(ot_adapt(class ~ ., ot_moons(100), ot_moons(100, angle = 20)))
#' aggregate(cbind(x, y) ~ set + label, points, mean)
#' @export
tidy.ot_adapt <- function(x, ..., batch = NULL) {
  call <- environment()
  check_dots_empty(..., call = call)
  fit <- check_fit(x, "x", call)
  number <- batch_number(batch, fit$target, call)
  view <- fit_view(fit, number, Inf, call)
  view$batch <- levels(fit$target$batch)[number]
  as_tidy(view)
}

#' @rdname tidy.ot_adapt
#' @export
tidy.ot_map <- function(x, ...) {
  check_dots_empty(..., call = environment())
  as_tidy(map_view(upgrade(x), Inf))
}

# Up to `most` rows of the source, and of the batch of that `number`.
fit_view <- function(fit, number, most, call) {
  pair <- target_pair(fit, number)
  source <- thin(pair$source$x, pair$source$weights, most)$rows
  target <- slice_domain(pair$target, thin(pair$target$x, pair$target$weights, most)$rows)
  sets <- list(
    source = take_rows(unmoved_source(fit, number), source),
    moved = take_rows(moved_source(target_solution(fit, number, pair), pair), source),
    target = target$x
  )
  if (ncol(target$x) <= 2L) {
    sets <- lapply(sets, undo_scaling, pair$scaling$target)
  } else if (fit$settings$scale == "overall" || !is.null(fit$trained)) {
    # Otherwise the column in the smallest unit would fill the picture.
    sets <- lapply(sets, apply_scaling, soft_scaling(pair$target$x, pair$target$weights))
  }
  view <- flat_view(sets, fit$source$schema$numbers)
  view$row <- c(rep(fit$source$rows[source], 2L), target$rows)
  labels <- fit$source$labels
  if (!is.null(labels)) {
    predicted <- apply_model(target_model(fit, number), target$x, default_type(labels), call)
    view$label <- c(rep(labels[source], 2L), predicted)
  }
  view
}

map_view <- function(map, most) {
  source <- thin(map$x, map$plan$a, most)$rows
  target <- thin(map$y, map$plan$b, most)$rows
  view <- flat_view(list(
    moved = move(map$mover, map$x[source, , drop = FALSE]), target = map$y[target, , drop = FALSE]
  ), colnames(map$y))
  view$row <- c(source, target)
  view
}

# Two coordinates for each row of the `sets`. Principal axes are those of the first and the target.
flat_view <- function(sets, names) {
  width <- ncol(sets$target)
  if (length(names) != width) names <- paste("Column", seq_len(width))
  if (width > 2L) {
    both <- rbind(sets[[1L]], sets$target)
    centre <- colMeans(both)
    both <- shift_columns(both, -centre)
    basis <- leading_axes(list(both), min(10L, width), 6L)
    axes <- basis %*% svd(multiply(both, basis), 0L, 2L)$v
    sets <- lapply(sets, function(rows) multiply(shift_columns(rows, -centre), axes))
    names <- paste("Principal component", 1:2)
  } else if (width == 1L) {
    sets <- lapply(sets, function(values) cbind(values, rank(values) / length(values)))
  }
  points <- unname(do.call(rbind, sets))
  set <- factor(rep(names(sets), vapply(sets, nrow, integer(1L))), names(sets))
  structure(data.frame(set, x = points[, 1L], y = points[, 2L]), axes = c(names, "Quantile")[1:2])
}
