# What the methods that move rows by a plan have in common.

plan_parameters <- function() {
  list(penalty = setting(NULL, check_function), eta = setting(NULL, check_number, min = 0))
}

penalised_parameters <- function(entropy) {
  list(
    entropy = setting(entropy, check_number, min = 0), eta = setting(NULL, check_number, min = 0),
    marginal_penalty = setting(NULL, check_marginal_penalty)
  )
}

# The user's `penalty` is a function, so that it can be built for any subset of the rows.
user_penalty <- function(pair, settings, call) {
  if (is.null(settings$penalty)) {
    if (!is.null(settings$eta)) fail("{.arg eta} has no effect without a {.arg penalty}.", call)
    return(NULL)
  }
  source <- pair$source
  penalty <- settings$penalty(source$x, pair$target$x, source$labels, settings$eta %||% 1)
  check_penalty(penalty, pair_size(pair), call)
}

# Labels settle long before the objective does, so the default gap is loose.
adaptation_control <- function(settings) {
  control <- settings$control
  control$tol_gap <- control$tol_gap %||% if (isTRUE(settings$entropy > 0)) 1e-3 else 1e-2
  control
}

usable_plan <- function(plan, control, call) {
  if (sum(plan$row_mass %||% 1) < 1e-150) {
    fail("The plan leaves all the mass behind. Raise {.arg marginal_penalty}.", call, "convergence")
  }
  # A plan of potentials can stop short only on its marginals, however little mass it has.
  misses <- inherits(plan, "ot_gibbs_plan") || plan$marginal_error > control$tol_marginal
  if (!plan$converged && misses) {
    fail(c(
      "The plan misses its marginals by {signif(plan$marginal_error, 3)}, so it can't map data.",
      i = "Raise {.arg max_iter} or {.arg tol_marginal} in {.fn ot_control}."
    ), call, "convergence")
  }
  plan
}

solve_by_plan <- function(pair, settings, start, call,
                          penalty = user_penalty(pair, settings, call)) {
  if (all(settings$marginal_penalty == Inf)) check_class_masses(pair, call)
  cost <- offered_cost(pair, settings, start, call)
  problem <- new_problem(
    cost$values, pair$source$weights, pair$target$weights, settings$entropy %||% 0, penalty,
    settings$marginal_penalty %||% Inf
  )
  control <- adaptation_control(settings)
  plan <- usable_plan(solve_problem(problem, start$plan, control, call), control, call)
  plan_solution(plan, pair, cost)
}

plan_solution <- function(plan, pair, cost, model = NULL) {
  labels <- pair$source$labels
  hard <- plan$marginal_penalty[1L] == Inf
  new_solution(
    "ot_plan_solution",
    metric = cost$metric, divisor = cost$divisor, plan = plan, model = model, forces_shares = hard,
    shares = if (!hard && is.factor(labels)) class_shares(labels, plan$row_mass)
  )
}

# An entropic plan keeps its stored cost only while that is quicker to turn than to compute again.
#' @export
solution_plan.ot_plan_solution <- function(solution, pair) {
  plan <- solution$plan
  if (inherits(plan, "ot_gibbs_plan")) {
    pair <- solved_pair(solution, pair)
    if (is.null(plan$gibbs$cost) || !has_dear_entries(pair$source$x)) {
      plan$gibbs$cost <- pair_lazy_cost(pair, solution$metric, solution$divisor)
    }
  }
  plan
}

#' @export
solution_mover.ot_plan_solution <- function(solution, pair, to, moved = NULL) {
  plan <- solution_plan(solution, pair)
  pair <- solved_pair(solution, pair)
  points <- list(source = pair$source$x, target = pair$target$x)
  plan_mover(
    plan, points, to, solution$metric,
    # A new row has no class, so with forbidden pairs it has no entropic map.
    divisor = if (!forbids_pairs(pair)) solution$divisor,
    barycentres = (if (is.null(solution$sample)) moved) %||% plan_means(plan, points[[to]], to)
  )
}

# Each fitted row goes to its own barycentre, even if an equal row goes elsewhere.
#' @export
moved_source.ot_plan_solution <- function(solution, pair) {
  if (!is.null(solution$sample)) {
    return(NextMethod())
  }
  moved <- plan_means(solution_plan(solution, pair), pair$target$x, "target")
  massless <- which(!sends_mass(solution$plan, moved, "target"))
  if (length(massless) > 0L) {
    mover <- solution_mover(solution, pair, "target")
    moved[massless, ] <- move(mover, pair$source$x[massless, , drop = FALSE])
  }
  moved
}
