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

# The left singular vectors of `x` that are not lost in rounding, and their squared singular values,
# from whichever of the two Gram matrices is smaller.
left_singular <- function(x) {
  wide <- ncol(x) > nrow(x)
  spectrum <- eigen(if (wide) tcrossprod(x) else crossprod(x), symmetric = TRUE)
  kept <- spectrum$values > 1e-13 * spectrum$values[1L] & spectrum$values > 0
  values <- spectrum$values[kept]
  vectors <- spectrum$vectors[, kept, drop = FALSE]
  if (!wide) vectors <- x %*% (vectors / by_column(sqrt(values), vectors))
  list(values = values, vectors = vectors)
}

#' @export
apply_model.ot_ridge_model <- function(model, rows, type, call) {
  fitted <- (rows - by_column(model$centre, rows)) %*% model$coefficients
  fitted <- fitted + by_column(model$level, fitted)
  if (type == "numeric") {
    return(fitted[, 1L])
  }
  prob <- pmax(fitted, 0)
  colnames(prob) <- model$levels
  from_probabilities(prob / rowSums(prob), type)
}
