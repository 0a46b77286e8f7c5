# Ridge regression, on a number or on class indicators. The penalty minimises the leave-one-out
# error, which one decomposition gives for every candidate.
ridge_model <- function(x, labels, weights) {
  outcome <- if (is.factor(labels)) class_indicators(labels) else matrix(labels)
  centre <- column_moments(x, weights)$mean
  level <- column_moments(outcome, weights)$mean
  design <- sqrt(weights) * (x - by_column(centre, x))
  outcome <- sqrt(weights) * (outcome - by_column(level, outcome))
  basis <- left_singular(design)
  projected <- crossprod(basis$vectors, outcome)
  squared <- basis$vectors^2
  penalties <- max(basis$values, 1e-300) * 10^seq(2, -10, by = -0.5)
  errors <- vapply(penalties, function(penalty) {
    kept <- basis$values / (basis$values + penalty)
    leverage <- weights + drop(squared %*% kept)
    sum(((outcome - basis$vectors %*% (kept * projected)) / pmax(1 - leverage, 1e-12))^2)
  }, numeric(1L))
  shrunk <- projected / (basis$values + penalties[which.min(errors)])
  structure(
    list(
      name = "ridge regression", centre = centre, level = level, levels = levels(labels),
      coefficients = crossprod(design, basis$vectors %*% shrunk)
    ),
    class = "ot_ridge_model"
  )
}

#' @export
apply_model.ot_ridge_model <- function(model, rows, type, call) {
  fitted <- shift_columns(multiply(shift_columns(rows, -model$centre), model$coefficients), model$level)
  if (type == "numeric") {
    return(fitted[, 1L])
  }
  prob <- pmax(fitted, 0)
  colnames(prob) <- model$levels
  from_probabilities(prob / rowSums(prob), type)
}
