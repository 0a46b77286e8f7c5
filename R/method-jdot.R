method_jdot <- function() {
  list(
    title = "transport of features and outcomes together",
    options = cost_options,
    dense = TRUE,
    parameters = list(
      entropy = setting(0, check_number, min = 0), eta = setting(1, check_number, min = 0)
    ),
    grid = function(settings) list(entropy = c(0.2, 0), eta = c(0.3, 1, 3)),
    own_learner = TRUE,
    solve = solve_jdot
  )
}

# Kernels at this many target rows fit a smooth outcome as well as kernels at all of them.
jdot_landmarks <- 400L

# The alternation stops when a round changes the objective by less than this share.
jdot_tolerance <- 1e-3

jdot_rounds <- 10L

# Joint distribution optimal transport (Courty, Flamary, Habrard and Rakotomamonjy 2017). It
# alternates between a plan, whose cost includes the squared error of a predictor on the target,
# and that predictor, a kernel ridge regression on the outcomes that the plan delivers.
solve_jdot <- function(pair, settings, start, call) {
  source <- pair$source
  target <- pair$target
  if (is.null(source$labels)) fail("Method {.val jdot} needs {.arg labels}.", call)
  check_class_masses(pair, call)
  cost <- offered_cost(pair, settings, start, call)
  feature_cost <- cost_matrix(cost$values, call)
  outcome <- outcome_matrix(source$labels)
  labelled <- !is.na(source$labels)
  moments <- column_moments(outcome, normalise(source$weights * labelled))
  deviations <- shift_columns(outcome, -moments$mean) * labelled
  model <- list(
    name = "kernel ridge regression",
    landmarks = take_rows(target$x, unique(thin(target$x, target$weights, jdot_landmarks)$rows)),
    sigma = median_distance(target$x, target$weights, call)
  )
  features <- landmark_features(model, target$x)
  design <- ridge_design(features, target$weights)

  plan <- start$plan
  loss <- 0
  for (round in seq_len(jdot_rounds)) {
    problem <- new_problem(feature_cost + loss, source$weights, target$weights, settings$entropy)
    previous <- plan$objective
    plan <- solve_problem(problem, plan, settings$control, call)
    # The cost changes in every round, so an entropic plan can't be left to its potentials.
    plan <- without_gibbs_form(usable_plan(plan, settings$control, call), call)
    delivered <- delivered_outcomes(plan, deviations, moments$mean, target$labels)
    model$ridge <- ridge_fit(design, delivered, levels(source$labels), decades = 5)
    if (round > 2L && abs(plan$objective - previous) <= jdot_tolerance * abs(previous)) break
    loss <- cost_matrix(lazy_cost(outcome, ridge_values(model$ridge, features)), call) *
      (labelled * settings$eta / or_one(sum(moments$variance)))
  }
  plan_solution(plan, pair, cost, structure(model, class = "ot_jdot_model"))
}

# A row that draws on unlabelled sources gets the `mean` outcome for that part of its mass.
delivered_outcomes <- function(plan, deviations, mean, known) {
  delivered <- plan_means(plan, deviations, "source")
  delivered <- shift_columns(replace(delivered, is.nan(delivered), 0), mean)
  rows <- which(!is.na(known))
  if (length(rows) > 0L) delivered[rows, ] <- outcome_matrix(known[rows])
  delivered
}
