# The target's class shares: given or estimated.

# The function that gives a target's shares under a method, from the user's `given` ones. "estimate"
# asks the default method, which is trained on the `source` at most once.
share_finder <- function(given, source, method, call) {
  force(given)
  if (!identical(given, "estimate")) {
    return(function(target) given)
  }
  if (method$name == "auto") {
    return(function(target) NULL)
  }
  auto <- find_method("auto", call)
  settings <- resolve_settings(list(), settings_of(auto), call)
  trained <- train_source(source, auto, settings, call)
  function(target) {
    pair <- scaled_pair(source, target, settings, trained)
    model <- pair_model(solve_pair(pair, auto, settings, call), pair, settings)
    # Counting the likeliest classes gives a missing one no weight at all.
    class_shares(apply_model(model, pair$target$x, "class", call), target$weights)
  }
}

# How much likelier each class is in the target than in the source.
share_ratio <- function(prob, task, confusion, cautious) {
  if (is.null(task$target_shares)) {
    return(unmixed_shares(prob, task, confusion, cautious) / task$shares)
  }
  ratio <- rep(1, ncol(prob))
  for (step in 1:50) {
    reached <- column_moments(reweight_classes(prob, ratio), task$b)$mean
    ratio <- ratio * (task$target_shares + 1e-15) / reached
    ratio <- pmax(ratio / max(ratio), 1e-30)
  }
  ratio
}

# The shares that best explain how often each class is predicted, given the cross-validated
# confusion between classes (Lipton et al. 2018). Unlike a reweighting of the probabilities
# themselves, this does not need them to be calibrated. Imaginary rows steady it, the more so the
# more errors there are.
unmixed_shares <- function(prob, task, confusion, cautious) {
  called <- class_totals(factor_from_codes(max.col(prob, "first"), levels(task$labels)), task$b)
  errors <- 1 - sum(task$shares * diag(confusion))
  imaginary <- (1 + 50 * errors^2) * 2 * ncol(prob) * sum(task$b^2)
  shares <- task$shares
  for (step in 1:30) {
    explained <- shares * drop(confusion %*% (called / drop(shares %*% confusion)))
    shares <- (explained + imaginary * task$shares) / (1 + imaginary)
  }
  if (!cautious) {
    return(shares)
  }
  # Only a departure well beyond the chance variation of both samples is believed.
  expected <- drop(task$shares %*% confusion)
  chance <- (length(shares) - 1) * (sum(task$a^2) + sum(task$b^2))
  belief <- max(0, 1 - 2 * chance / (sum((called - expected)^2 / expected) + 1e-300))
  task$shares + belief * (shares - task$shares)
}
