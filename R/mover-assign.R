# The mixture's E step: the plan from one batch's rows to the anchors.

# The chance of each class at each anchor, under a first row of ones for unknown classes.
anchor_classes <- function(shares, codes) {
  if (all(codes == 0L)) {
    return(NULL)
  }
  counts <- crossprod(outer(codes, seq_len(max(codes)), `==`), shares) + 1e-12
  rbind(1, counts / by_column(colSums(counts), counts))
}

# Posterior shares after a row's class is seen.
given_classes <- function(shares, codes, class_shares) {
  if (is.null(class_shares)) {
    return(shares)
  }
  shares <- (shares + 1e-9) * class_shares[codes + 1L, , drop = FALSE]
  shares / rowSums(shares)
}

# A batch may have tight populations that the others lack, each just beside one of theirs that it
# lacks. Those are one population with a local effect. This is the variance that lets them meet.
orphan_variance <- function(cost, count, model) {
  share <- (count / model$total) / (sum(count) / sum(model$total))
  other_share <- (1 - count / model$total) / (1 - sum(count) / sum(model$total))
  lacked <- which(share < mixture$absent)
  own <- max.col(-cost, "first")
  orphans <- which(other_share[own] < mixture$absent)
  if (length(lacked) == 0L || length(orphans) == 0L) {
    return(0)
  }
  across <- cost[orphans, lacked, drop = FALSE]
  further <- across[cbind(seq_along(orphans), max.col(-across, "first"))] -
    cost[cbind(orphans, own[orphans])]
  beside <- further[further < mixture$beside * model$scatter]
  if (length(beside) < mixture$absent * nrow(cost)) 0 else mean(beside) / (2 * mixture$entropy)
}

assign_rows <- function(z, codes, effects, count, model) {
  anchors <- model$anchors + effects
  cost <- squared_distances(z, anchors)
  variance <- max(leading_variance(model$covariance), orphan_variance(cost, count, model))
  variance <- variance + least_variance
  entropy <- mixture$entropy * variance
  near <- row_softmax(cost * (-1 / entropy))
  kernel <- given_classes(near, codes, model$class_shares)
  received <- function(kernel, weights) {
    drop(multiply(1 / multiply(kernel, matrix(weights)), kernel, TRUE)) / nrow(z)
  }
  reach <- min(mixture$least_tie + mixture$tie_growth * model$amplitude, mixture$most_tie)
  ties <- exp(model$distances * (-1 / (reach * variance)))
  pooled <- normalise(model$total)
  wanted <- pooled * drop(ties %*% (pooled * received(kernel, pooled)) / ties %*% pooled) + 1e-12
  weights <- wanted
  for (step in 1:4) {
    weights <- wanted * pmin(received(kernel, weights)^-mixture$pull, mixture$most_boost)
  }
  shares <- map_columns(kernel, NULL, weights, NULL) / drop(multiply(kernel, matrix(weights)))
  # New rows have no class, so their weights alone must keep them from anchors of another.
  if (!is.null(model$class_shares)) {
    weights <- weights * (received(kernel, weights) + 1e-9) / (received(near, weights) + 1e-9)
  }
  residuals <- z - anchors[max.col(kernel, "first"), , drop = FALSE]
  list(
    shares = shares, scatter = multiply(residuals, residuals, TRUE),
    gate = list(anchors = anchors, entropy = entropy, log_weights = log(weights))
  )
}
