# Ridge regression on Gaussian kernels at some `landmarks`, of width `sigma`.

landmark_features <- function(model, rows) {
  exp(cost_matrix(lazy_cost(rows, model$landmarks, divisor = -2 * model$sigma^2), NULL))
}

#' @export
apply_model.ot_jdot_model <- function(model, rows, type, call) {
  apply_model(model$ridge, landmark_features(model, rows), type, call)
}
