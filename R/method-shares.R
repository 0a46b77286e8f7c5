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

# How much likelier each class is in the `target` than in the classifier's `prob` for its rows.
share_ratio <- function(classifier, prob, target, given = NULL) {
  if (is.null(given)) {
    return(unmixed_shares(classifier, prob, target$weights) / classifier$shares)
  }
  ratio <- rep(1, ncol(prob))
  for (step in 1:50) {
    ratio <- ratio * (given + 1e-15) / mean_row(reweight_classes(prob, ratio), target$weights)
    ratio <- pmax(ratio / max(ratio), 1e-30)
  }
  ratio
}

# The shares that best explain how often each class is called, given the cross-validated confusion
# between classes (Lipton et al. 2018), under a Dirichlet prior at the source's. Unlike a
# reweighting of the probabilities themselves, this does not need them to be calibrated.
unmixed_shares <- function(classifier, prob, weights) {
  confusion <- smoothed(classifier$even_confusion)
  confusion <- confusion / rowSums(confusion)
  called <- mean_row(even_calls(prob, classifier$shares), weights)
  prior <- tuned$share_prior / discounted_rows(weights)
  shares <- classifier$shares
  for (step in 1:12) {
    explained <- shares * drop(confusion %*% (called / drop(shares %*% confusion)))
    shares <- (explained + prior * classifier$shares) / (1 + prior)
  }
  shares
}

# The standard error of each of the `shares` of a target with `count` rows. The Rogan-Gladen
# variance, of a share that is corrected for its class's sensitivity and specificity, is added to
# the variance `between` the explanations.
share_errors <- function(classifier, shares, count, between) {
  confusion <- smoothed(classifier$even_confusion)
  inside <- rowSums(confusion)
  outside <- pmax(sum(inside) - inside, 1)
  hits <- diag(confusion) / inside
  alarms <- (colSums(confusion) - diag(confusion)) / outside
  # Half a row either way keeps a rate of 0 or 1 from being certain.
  variance <- function(rate, rows) (rate * (1 - rate) + 0.5 / rows) / rows
  sampling <- variance(shares * hits + (1 - shares) * alarms, count) +
    shares^2 * hits * (1 - hits) / inside + (1 - shares)^2 * alarms * (1 - alarms) / outside
  sqrt(sampling / pmax(hits - alarms, 1e-3)^2 + between)
}
