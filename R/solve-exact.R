solve_exact <- function(problem, init, control, call) {
  vertex <- length(init$support$mass) <= sum(dim(problem$cost))
  start <- if (!is.null(init)) c(list(g = init$potentials$target), if (vertex) init$support)
  exact <- function(problem, start) {
    .Call(
      ffi_solve_exact, c(problem, list(init = start, max_iter = iteration_limit(control, Inf))),
      progress_bar("Exact transport")
    )
  }
  found <- if (is_on_line(problem$cost)) {
    exact(problem, NULL)
  } else {
    in_spatial_order(problem, start, exact)
  }
  check_status(found$status, problem, call)
  new_plan(found, problem, support = found[c("source", "target", "mass")])
}

# Exact transport on a line takes only a sort.
is_on_line <- function(cost) inherits(cost, "ot_lazy_cost") && ncol(cost$x) == 1L
