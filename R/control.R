#' Stopping rules for the solvers
#'
#' @param tol_marginal A positive number. An entropic solve stops when the L1 error of its
#'   marginals, relative to the mass of the plan, is below this.
#' @param max_iter A whole number, or `NULL` for the solver's own limit: none on the pivots of the
#'   exact solver, which always terminates, and 5000 Sinkhorn or Newton steps.
#' @param ... Must be empty.
#' @return An `ot_control`, a list of the settings.
#' @examples
#' cost <- ot_cost(1:5, c(2, 4, 9))
#' ot_solve(cost, entropy = 1, control = ot_control(tol_marginal = 1e-12))
#' @export
ot_control <- function(tol_marginal = 1e-8, max_iter = NULL, ...) {
  call <- environment()
  check_dots_empty(..., call = call)
  if (!is.null(max_iter)) {
    max_iter <- check_number(max_iter, "max_iter", call, min = 1, whole = TRUE, infinite = TRUE)
  }
  structure(
    list(
      tol_marginal = check_number(tol_marginal, "tol_marginal", call, above = 0),
      max_iter = max_iter
    ),
    class = "ot_control"
  )
}

iteration_limit <- function(control, default) min(control$max_iter %||% default, 2^62)

#' @export
print.ot_control <- function(x, ...) {
  shown <- vapply(x, function(value) format(value %||% "default"), character(1L))
  writeLines(c("<ot_control>", paste0("  ", format(names(x)), "  ", shown)))
  invisible(x)
}
