# The classifier that "auto" trains on the source: a mix of a linear model and a vote of near
# neighbours. Cross-validation on the source picks the mix, so it suits linear and curved classes.

classifier_choices <- list(
  shrinkage = c(0.01, 0.3, 10), temperature = c(0.5, 1, 3), sharpness = c(2, 12),
  vote_share = c(0, 0.5, 1)
)

train_classifier <- function(x, labels, weights) {
  prepared <- fit_preparation(x, weights)
  rows <- prepared$rows
  sample <- thin_classes(x, labels, weights, 3000L)
  axes <- principal_axes(list(take_rows(rows, sample$rows)), nrow(rows))
  rows <- project(rows, axes)
  choice <- choose_classifier(
    rows[sample$rows, , drop = FALSE], labels[sample$rows], sample$weights
  )
  c(
    list(preparation = prepared$preparation, axes = axes, choice = choice),
    classifier_core(rows, labels, weights, choice)
  )
}

# `space` has the `shrinkage`, and says whether rows are compared `by_direction` alone.
classifier_core <- function(rows, labels, weights, space) {
  if (space$by_direction) rows <- unit_rows(rows)
  moments <- class_moments(list(rows), list(class_indicators(labels) * weights))
  whitener <- whitener(moments$covariance, space$shrinkage)
  points <- multiply(rows, whitener)
  # Either model has its intercepts in the last row.
  linear <- if (is_wide(rows)) {
    means <- multiply(moments$means, whitener)
    rbind(t(means), log(proportions(moments$totals) + 1e-100) - rowSums(means^2) / 2)
  } else {
    logistic_regression(points, labels, weights)
  }
  list(
    by_direction = space$by_direction, whitener = whitener, points = points, linear = linear,
    labels = labels, weights = weights
  )
}

# With few columns there are rows enough to fit the boundaries themselves, under a unit ridge.
logistic_regression <- function(rows, labels, weights) {
  sample <- thin_classes(rows, labels, weights, 3000L)
  .Call(ffi_logistic, list(
    design = cbind(take_rows(rows, sample$rows), 1), labels = labels[sample$rows],
    classes = nlevels(labels), weights = sample$weights,
    ridge = sum(sample$weights^2) * c(rep(1, ncol(rows)), 0.01)
  ), NULL)
}

classifier_evidence <- function(core, rows) {
  rows <- multiply(if (core$by_direction) unit_rows(rows) else rows, core$whitener)
  c(
    nearest(core$points, rows, k = min(15L, nrow(core$points))),
    list(scores = multiply(cbind(rows, 1), core$linear))
  )
}

row_softmax <- function(scores) .Call(ffi_softmax_rows, list(x = scores), NULL)

linear_part <- function(core, evidence, temperature) row_softmax(evidence$scores / temperature)

vote_part <- function(core, evidence, sharpness) {
  closeness <- neighbour_weights(evidence, sharpness)
  sparse_means(
    c(row(closeness)), as.integer(core$labels)[evidence$index],
    c(closeness) * core$weights[evidence$index],
    diag(nlevels(core$labels)), nrow(closeness)
  )
}

# Minimises the error rate plus half the Brier score, which is steadier and breaks ties.
choose_classifier <- function(rows, labels, weights) {
  choices <- expand.grid(
    c(classifier_choices, list(by_direction = c(if (is_wide(rows)) TRUE, FALSE)))
  )
  spaces <- split(seq_len(nrow(choices)), choices[c("shrinkage", "by_direction")])
  folds <- dealt_folds(rows, labels, 4L)
  loss <- numeric(nrow(choices))
  predicted <- matrix(as.integer(labels), nrow(rows), nrow(choices))
  for (fold in if (nrow(rows) >= 8L) 1:4) {
    out <- folds == fold
    truth <- class_indicators(labels[out])
    for (members in spaces) {
      core <- classifier_core(
        rows[!out, , drop = FALSE], labels[!out], weights[!out], choices[members[1L], ]
      )
      evidence <- classifier_evidence(core, rows[out, , drop = FALSE])
      parts <- list(
        lapply(classifier_choices$temperature, linear_part, core = core, evidence = evidence),
        lapply(classifier_choices$sharpness, vote_part, core = core, evidence = evidence)
      )
      for (k in members) {
        share <- choices$vote_share[k]
        prob <- (1 - share) * parts[[1L]][[match(
          choices$temperature[k], classifier_choices$temperature
        )]] +
          share * parts[[2L]][[match(choices$sharpness[k], classifier_choices$sharpness)]]
        predicted[out, k] <- max.col(prob, "first")
        wrong <- predicted[out, k] != as.integer(labels[out])
        loss[k] <- loss[k] + sum(weights[out] * (wrong + rowSums((prob - truth)^2) / 2))
      }
    }
  }
  best <- order(round(loss, 9L), abs(choices$vote_share - 0.5))[1L]
  called <- class_indicators(factor_from_codes(predicted[, best], levels(labels)))
  # A class too small to be cross-validated is presumed to be recognised.
  confusion <- multiply(class_indicators(labels) * weights, called, cross = TRUE) +
    diag(sum(weights^2), nlevels(labels))
  c(choices[best, ], list(confusion = confusion / rowSums(confusion)))
}

# Probabilities under the source's class shares.
classify <- function(classifier, rows) {
  rows <- project(prepare(classifier$preparation, rows), classifier$axes)
  evidence <- classifier_evidence(classifier, rows)
  choice <- classifier$choice
  (1 - choice$vote_share) * linear_part(classifier, evidence, choice$temperature) +
    choice$vote_share * vote_part(classifier, evidence, choice$sharpness) + 1e-12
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

#' @export
apply_model.ot_classifier_model <- function(model, rows, type, call) {
  prob <- classify(model$classifier, move(model$to_source, rows))
  from_class_probabilities(reweight_classes(prob, model$ratio), model, type)
}
