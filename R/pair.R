# A `pair` is the two domains as a method sees them: scaled, and with their cost once it is needed.

new_pair <- function(domains, settings) {
  scaling <- fit_scaling(domains, settings$scale)
  domains$x <- apply_scaling(domains$x, scaling$source)
  domains$y <- apply_scaling(domains$y, scaling$target)
  c(domains, list(scaling = scaling, metric = settings$metric, cost_scale = settings$cost_scale))
}

# Adds `divisor`, and `cost` in the form that is quickest to solve.
with_cost <- function(pair, call) {
  if (!is.null(pair[["cost"]])) {
    return(pair)
  }
  divisor <- switch(pair$cost_scale,
    none = 1,
    max = cost_range(lazy_cost(
      take_rows(pair$x, which(pair$a > 0)), take_rows(pair$y, which(pair$b > 0)), pair$metric
    ))$max,
    spread = cost_spread(pair, call)
  )
  pair$divisor <- if (divisor > 0) divisor else 1
  pair$cost <- cheapest_form(pair_lazy_cost(pair), call)
  pair
}

pair_lazy_cost <- function(pair) lazy_cost(pair$x, pair$y, pair$metric, pair$divisor)

# A plan does not change when a constant is added to a row or a column of the cost. What it does
# respond to is the gain from swapping the partners of two rows, whose typical size this is.
cost_spread <- function(pair, call, count = 101L) {
  sample <- cost_matrix(lazy_cost(
    pair$x[spaced_rows(pair$x, pair$a, count), , drop = FALSE],
    pair$y[spaced_rows(pair$y, pair$b, count), , drop = FALSE], pair$metric
  ), call)
  other <- (seq_len(count) * 37L) %% count + 1L
  swapped <- sample - sample[other, ]
  gains <- abs(swapped - swapped[, other])
  gains <- gains[gains > 1e-13 * (sample + sample[other, other])]
  if (length(gains) > 0L) stats::median(gains) else max(sample)
}

solve_pair <- function(pair, settings, call) {
  problem <- new_problem(pair$cost, pair$a, pair$b, settings$entropy %||% 0)
  plan <- solve_problem(problem, pair$init, settings$control, call)
  if (!plan$converged && plan$marginal_error > settings$control$tol_marginal) {
    fail(c(
      "The plan misses its marginals by {signif(plan$marginal_error, 3)}, so it can't map data.",
      i = "Raise {.arg max_iter} or {.arg tol_marginal} in {.fn ot_control}."
    ), call, "convergence")
  }
  # The fit keeps the points, from which the cost can be had again.
  if (!is.null(plan$gibbs)) plan$gibbs$cost <- pair_lazy_cost(pair)
  plan
}

# What a method returns. `moved` is the source in the target's space, on which the learner trains.
new_adaptation <- function(to_target, to_source, moved, plan = NULL, shares = NULL, notes = NULL) {
  list(
    to = list(target = to_target, source = to_source), moved = moved, plan = plan, shares = shares,
    notes = notes
  )
}

adapt_by_plan <- function(pair, settings, call) {
  pair <- with_cost(pair, call)
  plan <- solve_pair(pair, settings, call)
  forward <- plan_mover(plan, pair, "target")
  classes <- is.factor(pair$labels)
  new_adaptation(
    forward, plan_mover(plan, pair, "source"),
    moved = forward$barycentres %||% move(forward, pair$x),
    plan = plan,
    shares = if (classes) class_shares(pair$labels, pair$a),
    notes = if (classes) "This method forces the source's class shares on the target."
  )
}
