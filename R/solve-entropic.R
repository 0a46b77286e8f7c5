solve_entropic <- function(problem, init, control, call) {
  capacity <- kernel_capacity(problem$cost, call)
  sinkhorn <- function(problem, start, tolerance = control$tol_marginal) {
    if (is.null(start) && starts_coarse(problem, capacity)) {
      start <- sinkhorn(with_fewer_columns(problem), NULL, rough_tolerance)["f"]
    }
    .Call(ffi_solve_entropic, c(problem, list(
      init = start, tol_marginal = tolerance, max_iter = iteration_limit(control, 20000),
      capacity = capacity
    )), progress_bar("Entropic transport"))
  }
  found <- in_spatial_order(problem, if (!is.null(init)) list(f = init$potentials$source), sinkhorn)
  check_status(found$status, problem, call)
  if (!is.finite(found$marginal_error)) {
    fail(
      "The plan overflows: {.arg entropy} or {.arg marginal_penalty} is too small for this cost.",
      call
    )
  }
  new_plan(found, problem, "gibbs", gibbs = list(
    cost = problem$cost,
    source = list(offset = found$row_offset, shift = log(problem$a) + found$row_scaling),
    target = list(offset = found$column_offset, shift = log(problem$b) + found$column_scaling)
  ))
}

# A coarse plan is a good start where its columns are neighbours, and a cheap one where the whole
# plan is too large to store. It is itself off by far more than the rough tolerance.
starts_coarse <- function(problem, capacity) {
  pairs <- prod(dim(problem$cost))
  is_lazy(problem$cost) && ncol(problem$cost) >= 2000L &&
    (pairs > capacity || (is_spatial(problem) && pairs > 10 * least_spatial_pairs))
}

rough_tolerance <- 0.01

# The entries of the plan that Sinkhorn may store, at 4.5 bytes each. Under a lazy cost their number
# is bounded by a constant plus a multiple of the rows.
kernel_capacity <- function(cost, call) {
  wanted <- if (is.matrix(cost)) Inf else 6e7 + 256 * sum(dim(cost))
  min(wanted, memory_budget(call) / 4.5)
}

# The same problem with the heaviest of every eight columns, which takes the weight of all eight.
# It forbids no class, since the merged weights might leave no plan.
with_fewer_columns <- function(problem) {
  group <- (seq_along(problem$b) - 1L) %/% 8L
  ranked <- order(group, -problem$b, sin(seq_along(group)^2))
  problem$cost <- base_cost(problem$cost)
  coarse <- part_of_problem(problem, TRUE, ranked[!duplicated(group)])
  coarse$b <- c(rowsum(problem$b, group))
  coarse
}
