method_jdot <- function() {
  list(
    title = "transport of features and outcomes together",
    dense = TRUE,
    parameters = list(
      entropy = setting(0, check_number, min = 0), eta = setting(1, check_number, min = 0)
    ),
    grid = function(settings) list(entropy = c(0.2, 0), eta = c(0.3, 1, 3)),
    fit = fit_jdot
  )
}

# Joint distribution optimal transport (Courty, Flamary, Habrard and Rakotomamonjy 2017). It
# alternates between a plan, whose cost includes the squared error of a predictor on the target,
# and that predictor, a kernel ridge regression on the outcomes that the plan delivers.
fit_jdot <- function(pair, settings, call) {
  if (is.null(pair$labels)) fail("Method {.val jdot} needs {.arg labels}.", call)
  check_class_masses(pair, call)
  pair <- with_cost(pair, call)
  feature_cost <- cost_matrix(pair$cost, call)
  outcome <- outcome_matrix(pair$labels)
  labelled <- !is.na(pair$labels)
  weights <- normalise(pair$a * labelled)
  unit <- or_one(total_variance(outcome, weights))
  landmarks <- pair$y[unique(thin(pair$y, pair$b, 400L)$rows), , drop = FALSE]
  model <- list(landmarks = landmarks, sigma = median_distance(pair$y, pair$b, call))
  features <- landmark_features(model, pair$y)
  design <- ridge_design(features, pair$b)

  plan <- pair$init
  loss <- 0
  for (round in 1:10) {
    problem <- new_problem(feature_cost + loss, pair$a, pair$b, settings$entropy)
    previous <- plan$objective
    plan <- usable_plan(
      solve_problem(problem, plan, settings$control, call), settings$control, call
    )
    entries <- stored_plan(plan, call)
    delivered <- delivered_outcomes(entries, pair, outcome, labelled, weights)
    model$ridge <- ridge_fit(design, delivered, levels(pair$labels), decades = 5)
    if (round > 2L && abs(plan$objective - previous) <= 1e-3 * abs(previous)) break
    loss <- cost_matrix(lazy_cost(outcome, ridge_values(model$ridge, features)), call) *
      (labelled * settings$eta / unit)
  }
  adaptation <- adaptation_from_plan(entries, pair)
  adaptation$model <- structure(c(model, name = "kernel ridge regression"), class = "ot_jdot_model")
  adaptation
}

# The cost changes in every round, so an entropic plan can't be left to its potentials.
stored_plan <- function(plan, call) {
  if (!is.null(plan$gibbs)) plan[c("values", "gibbs")] <- list(plan_matrix(plan, call), NULL)
  plan
}

# A row that draws on unlabelled sources gets the mean outcome for that part of its mass.
delivered_outcomes <- function(plan, pair, outcome, labelled, weights) {
  mean <- column_moments(outcome, weights)$mean
  delivered <- plan_barycentres(plan, pair, "source", shift_columns(outcome, -mean) * labelled)
  delivered <- shift_columns(replace(delivered, is.nan(delivered), 0), mean)
  known <- which(!is.na(pair$target_labels))
  if (length(known) > 0L) delivered[known, ] <- outcome_matrix(pair$target_labels[known])
  delivered
}

landmark_features <- function(model, rows) {
  exp(-cost_matrix(lazy_cost(rows, model$landmarks, divisor = 2 * model$sigma^2), NULL))
}

#' @export
apply_model.ot_jdot_model <- function(model, rows, type, call) {
  apply_model(model$ridge, landmark_features(model, rows), type, call)
}
