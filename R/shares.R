# The target's class shares: given, imposed on the source, or estimated.

check_target_shares <- function(shares, labels, weights, call) {
  if (is.null(shares)) {
    return(NULL)
  }
  if (!is.factor(labels)) fail("{.arg target_shares} needs {.arg labels} that are classes.", call)
  if (is.character(shares)) {
    return(check_choice(shares, "estimate", "target_shares", call))
  }
  if (is.matrix(shares)) shares <- drop(shares)
  present <- class_totals(labels, weights) > 0
  classes <- names(shares) %||% levels(labels)[present | length(shares) == nlevels(labels)]
  shares <- check_weights(shares, length(classes), "target_shares", call)
  absent <- setdiff(classes[shares > 0], levels(labels)[present])
  if (length(absent) > 0L) {
    fail("{.arg target_shares} has class {some(absent)}, which the source lacks.", call)
  }
  if (anyDuplicated(classes)) fail("{.arg target_shares} names a class twice.", call)
  shares <- normalise(shares)[match(levels(labels), classes)]
  replace(shares, is.na(shares), 0)
}

# Row weights that give the labelled rows these class shares. Unlabelled rows keep their weight.
share_weights <- function(labels, weights, shares) {
  totals <- class_totals(labels, weights)
  factors <- (sum(totals) * shares / totals)[as.integer(labels)]
  normalise(weights * replace(factors, !is.finite(factors), 1))
}

# Methods that know nothing of shares get a source that has been reweighted to the target's.
with_target_shares <- function(pair, call) {
  shares <- pair$target_shares
  if (is.character(shares)) shares <- pair$estimated_shares %||% estimate_shares(pair, call)
  pair$a <- share_weights(pair$labels, pair$a, shares)
  pair
}

# Counting the likeliest classes gives a missing one no weight at all.
estimate_shares <- function(pair, call) {
  task <- class_task(pair)
  likeliest <- levels(task$labels)[max.col(label_automatically(task, call)$prob, "first")]
  class_shares(factor(likeliest, task$levels), task$b)
}

reweight_classes <- function(prob, ratio) {
  prob <- prob * by_column(ratio, prob)
  prob / rowSums(prob)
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
