#' Plot a fit
#'
#' Draws the two domains before and after the source is moved. Colour shows the label; target rows
#' are grey before, and take their predicted colour after. With more than two columns, the axes are
#' the first principal components of both domains. At most 2000 rows of each are drawn.
#' [tidy()][tidy.ot_adapt] gives the points as a table.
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
  call <- environment()
  fit <- check_fit(x, "x", call)
  labels <- fit$source$labels
  view <- fit_view(fit, batch_number(batch, fit$target, call), most_plotted, call)
  sets <- split(view, view$set)
  colour <- label_colours(labels)
  old <- graphics::par(mfrow = c(1L, 2L), mar = c(4, 4, 2.5, 1), oma = c(2, 0, 0, 0))
  on.exit(graphics::par(old))
  empty_panel(view[c("x", "y")], attr(view, "axes"), "Before adaptation", ...)
  draw_domains(sets$source, colour(sets$source$label), sets$target)
  empty_panel(view[c("x", "y")], attr(view, "axes"), "After adaptation", ...)
  predicted <- if (!is.null(labels)) colour(sets$target$label)
  draw_domains(sets$moved, colour(sets$moved$label), sets$target, predicted)
  draw_legend(labels, colour)
  invisible(x)
}

most_plotted <- 2000L

draw_domains <- function(source, source_colour, target, target_colour = NULL) {
  graphics::points(target$x, target$y, pch = 2L, col = target_colour %||% "grey55")
  graphics::points(source$x, source$y, pch = 16L, cex = 0.7, col = source_colour)
}

empty_panel <- function(points, axes, title, ...) {
  defaults <- list(xlab = axes[1L], ylab = axes[2L], main = title, bty = "l", font.main = 1L)
  ranges <- lapply(unname(points), range)
  do.call(graphics::plot, c(ranges, type = "n", utils::modifyList(defaults, list(...))))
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

#' @export
plot.ot_map <- function(x, ...) {
  x <- upgrade(x)
  view <- map_view(x, most_plotted)
  old <- graphics::par(mfrow = c(1L, 2L), mar = c(4, 4, 2.5, 1))
  on.exit(graphics::par(old))
  empty_panel(view[c("x", "y")], attr(view, "axes"), "Mapped source and target", ...)
  draw_domains(view[view$set == "moved", ], safe_colours(1L), view[view$set == "target", ])
  plot_trace(x$trace)
  invisible(x)
}
