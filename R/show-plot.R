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
#' @param type,column `"column"` and `"spectra"` show the values of the source and of every batch,
#'   before and after those are moved to the source, as in [plot.ot_correction()].
#' @return `x`, invisibly.
#' @examples
#' set.seed(1)
#' plot(ot_adapt(class ~ ., ot_moons(200), ot_moons(200, angle = 30)), asp = 1)
#' @export
plot.ot_adapt <- function(x, ..., batch = NULL, type = NULL, column = NULL) {
  call <- environment()
  fit <- check_fit(x, "x", call)
  type <- plot_type(type, column, call)
  number <- batch_number(batch, fit$target, call)
  if (type != "rows") {
    if (!is.null(batch)) fit <- batch_fit(fit, number, target_domain(fit, number))
    plot_comparison(adaptation_comparison(fit, most_plotted), type, column, call, ...)
    return(invisible(x))
  }
  labels <- fit$source$labels
  view <- fit_view(fit, number, most_plotted, call)
  sets <- split(view, view$set)
  colour <- label_colours(labels)
  draw <- function() {
    empty_panel(view[c("x", "y")], attr(view, "axes"), "Before adaptation", ...)
    draw_domains(sets$source, colour(sets$source$label), sets$target)
    empty_panel(view[c("x", "y")], attr(view, "axes"), "After adaptation", ...)
    predicted <- if (!is.null(labels)) colour(sets$target$label)
    draw_domains(sets$moved, colour(sets$moved$label), sets$target, predicted)
  }
  keys <- label_keys(labels)
  with_two_panels(
    draw, c("source", "target", as.character(keys)),
    c("grey30", "grey30", if (length(keys) > 0L) colour(keys)), c(16L, 2L, rep(15L, length(keys)))
  )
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

label_keys <- function(labels) {
  if (is.factor(labels)) {
    if (nlevels(labels) <= most_keys - 2L) factor(levels(labels), levels(labels))
  } else if (!is.null(labels)) {
    signif(stats::quantile(labels, c(0, 0.5, 1), na.rm = TRUE, names = FALSE), 3L)
  }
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
