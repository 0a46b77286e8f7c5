#' Stopping rules for the solvers
#'
#' @param tol_marginal A positive number. An entropic solve stops when the L1 error of its
#'   marginals, relative to the mass of the plan, is below this.
#' @param tol_gap A positive number, or `NULL`. A penalised solve, or [ot_map()], stops when its gap
#'   is below this share of the objective, with the cost's minimum taken off. Where the penalty is
#'   not convex, it bounds the decrease in one iteration instead. The default is 5e-6. Without
#'   entropy a large plan converges slowly, so it is then `n * m / 1e8`, kept between 5e-6 and 0.01.
#'   In [ot_adapt()], where labels settle long before the objective does, it is 0.001 with entropy
#'   and 0.01 without.
#' @param max_iter A whole number, or `NULL` for the solver's own limit: none on the pivots of the
#'   exact solver, which always terminates; 20,000 Sinkhorn or Newton steps; and 2000 iterations
#'   with a penalty.
#' @param step With a penalty, the rule for each step: `"exact"` for a line search, `"armijo"` for
#'   backtracking, or `"diminishing"` for 2 / (k + 2), under which the objective may rise.
#' @param algorithm With a penalty and `entropy > 0`, `"generalised"` linearises the penalty alone.
#'   `"classical"` linearises the entropy too; it is much slower, and is here for comparison.
#' @param ... Must be empty.
#' @return An `ot_control`, a list of the settings.
#' @examples
#' cost <- ot_cost(1:5, c(2, 4, 9))
#' ot_solve(cost, entropy = 1, control = ot_control(tol_marginal = 1e-12))
#' @export
ot_control <- function(tol_marginal = 1e-8, tol_gap = NULL, max_iter = NULL, step = "exact",
                       algorithm = "generalised", ...) {
  call <- environment()
  check_dots_empty(..., call = call)
  if (!is.null(max_iter)) {
    max_iter <- check_number(max_iter, "max_iter", call, min = 1, whole = TRUE, infinite = TRUE)
  }
  structure(
    list(
      tol_marginal = check_number(tol_marginal, "tol_marginal", call, above = 0),
      tol_gap = if (!is.null(tol_gap)) check_number(tol_gap, "tol_gap", call, above = 0),
      max_iter = max_iter,
      step = check_choice(step, step_rules, "step", call),
      algorithm = check_choice(algorithm, c("generalised", "classical"), "algorithm", call)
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
