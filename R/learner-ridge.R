# Ridge regression, on a number or on class indicators. The penalty minimises the leave-one-out
# error, which one decomposition gives for every candidate.

ridge_model <- function(x, labels, weights) {
  ridge_fit(ridge_design(x, weights), outcome_matrix(labels), levels(labels))
}

# A missing label gives a row of zeros.
outcome_matrix <- function(labels) {
  if (is.factor(labels)) class_indicators(labels) else matrix(replace(labels, is.na(labels), 0))
}

ridge_design <- function(x, weights) {
  centre <- column_moments(x, weights)$mean
  rows <- sqrt(weights) * shift_columns(x, -centre)
  c(left_singular(rows), list(centre = centre, rows = rows, weights = weights))
}

# The least penalty tried lies this many `decades` below the largest eigenvalue.
ridge_fit <- function(design, outcome, levels, decades = 10) {
  level <- column_moments(outcome, design$weights)$mean
  outcome <- sqrt(design$weights) * shift_columns(outcome, -level)
  projected <- crossprod(design$vectors, outcome)
  penalties <- max(design$values, 1e-300) * 10^seq(2, -decades, by = -0.5)
  kept <- outer(design$values, penalties, function(value, penalty) value / (value + penalty))
  leverage <- design$weights + design$vectors^2 %*% kept
  errors <- vapply(seq_along(penalties), function(k) {
    sum(((outcome - design$vectors %*% (kept[, k] * projected)) / pmax(1 - leverage[, k], 1e-12))^2)
  }, numeric(1L))
  shrunk <- projected / (design$values + penalties[which.min(errors)])
  structure(
    list(
      name = "ridge regression", centre = design$centre, level = level, levels = levels,
      coefficients = crossprod(design$rows, design$vectors %*% shrunk)
    ),
    class = "ot_ridge_model"
  )
}

ridge_values <- function(model, rows) {
  shift_columns(multiply(shift_columns(rows, -model$centre), model$coefficients), model$level)
}

#' @export
apply_model.ot_ridge_model <- function(model, rows, type, call) {
  fitted <- ridge_values(model, rows)
  if (type == "numeric") {
    return(fitted[, 1L])
  }
  prob <- pmax(fitted, 0)
  colnames(prob) <- model$levels
  from_probabilities(prob / rowSums(prob), type)
}
