solve_exact <- function(problem, init, control, call) {
  vertex <- inherits(init, "ot_sparse_plan") && length(init$support$mass) <= sum(dim(init))
  start <- if (!is.null(init)) c(list(g = init$potentials$target), if (vertex) init$support)
  exact <- function(problem, start) {
    .Call(
      ffi_solve_exact, c(problem, list(init = start, max_iter = iteration_limit(control, Inf))),
      progress_bar("Exact transport")
    )
  }
  found <- in_spatial_order(problem, start, exact)
  check_status(found$status, problem, call)
  new_plan(found, problem, "sparse", support = found[c("source", "target", "mass")])
}

# Exact transport on a line takes only a sort.
is_on_line <- function(cost) inherits(cost, "ot_lazy_cost") && ncol(cost$x) == 1L

needs_only_sorting <- function(problem) {
  problem$entropy == 0 && problem$mass == 1 && is_on_line(problem$cost)
}
