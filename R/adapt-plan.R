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

class_labels <- function(pair, method, call) {
  if (!is.factor(pair$labels)) {
    fail(c(
      "Method {.val {method}} needs {.arg labels} that are classes.",
      i = if (!is.null(pair$labels)) "These are a numeric outcome; {.fn factor} makes classes."
    ), call)
  }
  droplevels(pair$labels)
}

# The user's `penalty` is a function, so that it can be built for any subset of the rows.
user_penalty <- function(pair, settings, call) {
  if (is.null(settings$penalty)) {
    if (!is.null(settings$eta)) fail("{.arg eta} has no effect without a {.arg penalty}.", call)
    return(NULL)
  }
  penalty <- settings$penalty(pair$x, pair$y, pair$labels, settings$eta %||% 1)
  check_penalty(penalty, c(nrow(pair$x), nrow(pair$y)), call)
}

adapt_by_plan <- function(pair, settings, call, penalty = user_penalty(pair, settings, call)) {
  if (all(settings$marginal_penalty == Inf)) check_class_masses(pair, call)
  pair <- with_cost(pair, call)
  problem <- new_problem(
    pair$cost, pair$a, pair$b, settings$entropy %||% 0, penalty, settings$marginal_penalty %||% Inf
  )
  control <- adaptation_control(settings)
  plan <- usable_plan(solve_problem(problem, pair$init, control, call), control, call)
  if (isTRUE(pair$plan_suffices) && !is.null(plan$values) && all(plan$row_mass > 0)) {
    return(list(plan = plan))
  }
  # The fit keeps the points, from which the cost can be had again.
  if (!is.null(plan$gibbs)) plan$gibbs$cost <- pair_lazy_cost(pair)
  adaptation_from_plan(plan, pair)
}

adaptation_from_plan <- function(plan, pair) {
  if (is.factor(pair$labels)) plan$labels <- pair$labels
  forward <- plan_mover(plan, pair, "target")
  hard <- plan$marginal_penalty[1L] == Inf
  backward <- if (!isTRUE(pair$one_way)) plan_mover(plan, pair, "source", moved = FALSE)
  adaptation <- new_adaptation(forward$mover, backward$mover, forward$moved, plan, hard)
  if (!hard && is.factor(pair$labels)) {
    adaptation$shares <- class_shares(pair$labels, plan$row_mass)
  }
  adaptation
}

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
  if (!plan$converged && (!is.null(plan$gibbs) || plan$marginal_error > control$tol_marginal)) {
    fail(c(
      "The plan misses its marginals by {signif(plan$marginal_error, 3)}, so it can't map data.",
      i = "Raise {.arg max_iter} or {.arg tol_marginal} in {.fn ot_control}."
    ), call, "convergence")
  }
  plan
}

forbids_pairs <- function(pair) is.factor(pair$target_labels)

# Labelled targets can draw only on their own class and on unlabelled sources.
check_class_masses <- function(pair, call) {
  if (!forbids_pairs(pair)) {
    return(invisible())
  }
  supply <- class_totals(pair$labels, pair$a)
  demand <- class_totals(pair$target_labels, pair$b)
  short <- demand > supply + 1e-14
  if (sum((demand - supply)[short]) > sum(pair$a[is.na(pair$labels)]) + 1e-14) {
    fail(c(
      "No plan is possible: the class masses can't meet {.arg target_labels}.",
      x = paste(
        "Class {some(names(demand)[short])} is {some(signif(demand[short], 3))} of the target,",
        "but only {some(signif(supply[short], 3))} of the source."
      )
    ), call, "infeasible")
  }
}
