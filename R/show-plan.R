#' Plot a plan
#'
#' Draws the coupling, with darker cells for more mass, and beside it how the solver converged.
#' If the plan knows the source's classes, its rows are grouped by class, and its columns by the
#' class that gives them most. Large plans are summed into at most 200 by 200 cells.
#'
#' @param x An `ot_plan`.
#' @param ... Must be empty.
#' @return `x`, invisibly.
#' @examples
#' plot(ot_solve(ot_cost(1:40, sqrt(1:60) * 5), entropy = 5))
#' @export
plot.ot_plan <- function(x, ...) {
  call <- environment()
  check_dots_empty(..., call = call)
  x <- upgrade(x, call)
  old <- graphics::par(mfrow = c(1L, 2L), mar = c(4, 4, 2.5, 1))
  on.exit(graphics::par(old))
  plot_coupling(x, call)
  plot_trace(x$trace)
  invisible(x)
}

# The class that gives each column most of its mass.
column_classes <- function(plan, call) {
  max.col(t(cell_masses(plan, class_codes(plan$labels) + 1L, seq_len(ncol(plan)), call)), "first")
}

plot_coupling <- function(plan, call) {
  cells <- function(keys) {
    as.integer(ceiling(rank(keys, ties.method = "first") * min(1, 200 / length(keys)) - 1e-9))
  }
  by_class <- !is.null(plan$labels)
  rows <- if (by_class) class_codes(plan$labels) else seq_len(nrow(plan))
  columns <- if (by_class) column_classes(plan, call) else seq_len(ncol(plan))
  mass <- cell_masses(plan, cells(rows), cells(columns), call)
  graphics::image(
    seq(0.5, ncol(plan) + 0.5, length.out = ncol(mass) + 1L),
    seq(0.5, nrow(plan) + 0.5, length.out = nrow(mass) + 1L),
    t(sqrt(mass)),
    zlim = c(0, sqrt(max(mass, 1e-300))), ylim = c(nrow(plan) + 0.5, 0.5),
    col = c("white", grDevices::hcl.colors(63L, "Blues 3", rev = TRUE)),
    xlab = if (by_class) "Target rows, by main class" else "Target row",
    ylab = if (by_class) "Source rows, by class" else "Source row",
    main = "Coupling", font.main = 1L, yaxt = if (by_class) "n" else "s"
  )
  if (by_class) {
    sizes <- table(rows)
    names <- c("NA", levels(plan$labels))[as.integer(names(sizes)) + 1L]
    graphics::axis(2L, cumsum(sizes) - sizes / 2 + 0.5, names, tick = FALSE)
    graphics::abline(h = cumsum(sizes) + 0.5, v = cumsum(table(columns)) + 0.5, col = "grey70")
  }
  graphics::box()
}

cell_masses <- function(plan, row_cell, column_cell, call) {
  if (!inherits(plan, "ot_sparse_plan")) {
    return(t(rowsum(t(rowsum(plan_matrix(plan, call), row_cell)), column_cell)))
  }
  cell <- function(cells, index) factor(cells[index], seq_len(max(cells)))
  places <- list(cell(row_cell, plan$support$source), cell(column_cell, plan$support$target))
  tapply(plan$support$mass, places, sum, default = 0)
}

plot_trace <- function(trace) {
  errors <- cbind(Gap = trace$gap, `Marginal error` = trace$marginal_error)
  errors[!(errors > 0)] <- NA
  graphics::plot(
    range(1, trace$iteration), if (all(is.na(errors))) c(1e-16, 1) else range(errors, na.rm = TRUE),
    type = "n", log = "y", xlab = "Iteration", ylab = "", main = "Convergence", font.main = 1L,
    bty = "l", xaxt = "n"
  )
  graphics::axis(1L, unique(round(pretty(c(1, trace$iteration)))))
  colours <- safe_colours(2L)
  for (k in 1:2) graphics::lines(trace$iteration, errors[, k], "o", col = colours[k], pch = 15L + k)
  graphics::legend("left", colnames(errors), col = colours, pch = 16:17, lty = 1L, bty = "n")
}
