#' Plot a fit
#'
#' Draws the two domains before and after the source is moved. Colour shows the label; target rows
#' are grey before, and take their predicted colour after. With more than two columns, the axes are
#' the first principal components of both domains. At most 2000 rows of each are drawn.
#'
#' @param x An `ot_adapt`.
#' @param ... Graphical parameters for [plot.default()], such as `xlim` or `asp`.
#' @param batch For a fit with batches, the one to draw; by default the first.
#' @return `x`, invisibly.
#' @examples
#' set.seed(1)
#' plot(ot_adapt(class ~ ., ot_moons(200), ot_moons(200, angle = 30)), asp = 1)
#' @export
plot.ot_adapt <- function(x, ..., batch = NULL) {
  whole <- x
  x <- one_batch(whole, batch, environment())
  source <- thin(x$x, x$a, 2000L)$rows
  target <- x$y[thin(x$y, x$b, 2000L)$rows, , drop = FALSE]
  sets <- list(
    before = unmoved_source(x)[source, , drop = FALSE], after = x$moved[source, , drop = FALSE],
    target = target
  )
  if (ncol(target) <= 2L) sets <- lapply(sets, undo_scaling, x$scaling$target)
  view <- flat_view(sets, x$schema$numbers)
  colour <- label_colours(x$labels)
  predicted <- if (!is.null(x$labels)) {
    apply_model(x$model, target, if (is.factor(x$labels)) "class" else "numeric", environment())
  }
  old <- graphics::par(mfrow = c(1L, 2L), mar = c(4, 4, 2.5, 1), oma = c(2, 0, 0, 0))
  on.exit(graphics::par(old))
  for (stage in c("before", "after")) {
    empty_panel(do.call(rbind, view$points), view$axes, paste(stage, "adaptation"), ...)
    labelled <- stage == "after" && !is.null(predicted)
    graphics::points(
      view$points$target, pch = 2L, col = if (labelled) colour(predicted) else "grey55"
    )
    graphics::points(view$points[[stage]], pch = 16L, cex = 0.7, col = colour(x$labels[source]))
  }
  draw_legend(x$labels, colour)
  invisible(whole)
}

empty_panel <- function(points, axes, title, ...) {
  defaults <- list(
    xlab = axes[1L], ylab = axes[2L], main = sub("^(.)", "\\U\\1", title, perl = TRUE)
  )
  arguments <- utils::modifyList(c(defaults, type = "n", bty = "l", font.main = 1L), list(...))
  do.call(graphics::plot, c(list(points), arguments))
}

# Two coordinates for each set of rows, and the names of the axes.
flat_view <- function(sets, names) {
  width <- ncol(sets$target)
  if (width > 2L) {
    both <- rbind(sets$before, sets$target)
    centre <- colMeans(both)
    axes <- leading_axes(list(shift_columns(both, -centre)), 2L, 30L)
    points <- lapply(sets, function(rows) (rows - by_column(centre, rows)) %*% axes)
    return(list(points = points, axes = paste("Principal component", 1:2)))
  }
  if (length(names) != width) names <- paste("Column", seq_len(width))
  if (width == 1L) sets <- lapply(
    sets, function(values) cbind(values, rank(values) / length(values))
  )
  list(points = sets, axes = c(names, "Quantile")[1:2])
}

# The Okabe-Ito and viridis palettes can be told apart with any common colour blindness.
safe_colours <- function(count) {
  if (count > 7L) {
    return(grDevices::hcl.colors(count, "viridis"))
  }
  unname(grDevices::palette.colors(8L, "Okabe-Ito"))[c(6L, 2L, 4L, 8L, 3L, 7L, 1L)][seq_len(count)]
}

label_colours <- function(labels) {
  if (is.null(labels)) {
    return(function(values) safe_colours(1L))
  }
  palette <- safe_colours(if (is.factor(labels)) nlevels(labels) else 64L)
  function(values) {
    if (!is.factor(labels)) {
      breaks <- seq(min(labels, na.rm = TRUE), max(labels, na.rm = TRUE), length.out = 65L)
      values <- findInterval(values, breaks, all.inside = TRUE)
    }
    replace(palette[as.integer(values)], is.na(values), "grey80")
  }
}

draw_legend <- function(labels, colour) {
  keys <- if (is.factor(labels)) {
    if (nlevels(labels) <= 10L) factor(levels(labels), levels(labels))
  } else if (!is.null(labels)) {
    signif(stats::quantile(labels, c(0, 0.5, 1), na.rm = TRUE, names = FALSE), 3L)
  }
  graphics::par(fig = c(0, 1, 0, 1), oma = rep(0, 4L), mar = rep(0, 4L), new = TRUE)
  graphics::plot.new()
  graphics::legend(
    "bottom",
    legend = c("source", "target", as.character(keys)), pch = c(16L, 2L, rep(15L, length(keys))),
    col = c("grey30", "grey30", if (length(keys) > 0L) colour(keys)),
    horiz = TRUE, bty = "n", text.width = NA, cex = 0.9
  )
}
