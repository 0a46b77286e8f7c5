# Transport with a penalty: the R side of the conditional gradient driver.

step_rules <- c("exact", "armijo", "diminishing")

solve_penalised <- function(problem, init, control, call) {
  if (control$algorithm == "classical" && any(is.finite(problem$marginal_penalty))) {
    fail("The classical algorithm needs hard marginals: leave {.arg marginal_penalty} out.", call)
  }
  check_descent_memory(dim(problem$cost), "Use fewer rows, or no penalty.", call)
  penalty <- problem$penalty
  problem$penalty <- describe_penalty(penalty, problem, call)
  found <- .Call(
    ffi_solve_penalised, descent_arguments(problem, init, control, call),
    progress_bar("Penalised transport")
  )
  descent_plan(found, problem, call, labels = penalty$labels)
}

check_descent_memory <- function(size, way_out, call) {
  what <- sprintf("Iterating on a whole %d x %d plan", size[1L], size[2L])
  check_memory(4 * matrix_bytes(size[1L], size[2L]), what, way_out, call)
}

descent_arguments <- function(problem, init, control, call) {
  problem$cost <- cheapest_form(problem$cost, call)
  c(problem, list(
    init = descent_start(problem, init, control, call),
    tol_marginal = control$tol_marginal,
    tol_gap = control$tol_gap %||% default_gap(problem),
    max_iter = iteration_limit(control, 2000),
    step = match(control$step, step_rules) - 1L,
    classical = control$algorithm == "classical"
  ))
}

# Without entropy each iteration adds one vertex, and a large plan needs very many for a small gap.
default_gap <- function(problem) {
  max(5e-6, if (problem$entropy == 0) min(1e-2, 1e-8 * prod(dim(problem$cost))))
}

# A plan that nothing will read again, so that the solver which starts from it may overwrite it. In
# a chain of solves, new matrices would keep R's garbage collector busy for a tenth of the time.
spent_plan <- function(plan) replace(plan, "spent", TRUE)

# An earlier plan is itself the start if it is feasible, and otherwise lends its potentials.
descent_start <- function(problem, init, control, call) {
  if (is.null(init)) {
    return(NULL)
  }
  same <- c("a", "b", "marginal_penalty")
  feasible <- identical(unclass(init)[same], problem[same]) && !is_partial(init) &&
    init$marginal_error <= control$tol_marginal &&
    inherits(init, "ot_sparse_plan") == (problem$entropy == 0)
  values <- if (feasible) plan_matrix(init, call)
  list(values = values, f = init$potentials$source, spare = if (isTRUE(init$spent)) values)
}

# An entry of a sparse plan takes twice the room of a dense one, and longer to use.
most_sparse_share <- 0.25

# Without entropy the plan may be a mix of a few vertices, and is then stored sparse.
descent_plan <- function(found, problem, call, labels = NULL) {
  check_status(found$status, problem, call)
  if (problem$entropy > 0 || mean(found$values > 0) > most_sparse_share) {
    return(new_plan(found, problem, "dense", values = found$values, labels = labels))
  }
  new_plan(found, problem, "sparse", support = positive_entries(found$values), labels = labels)
}
