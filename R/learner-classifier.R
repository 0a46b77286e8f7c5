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
  place <- Map(match, choices[names(classifier_choices)], classifier_choices)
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
      linear <- lapply(
        classifier_choices$temperature, linear_part, core = core, evidence = evidence
      )
      votes <- lapply(classifier_choices$sharpness, vote_part, core = core, evidence = evidence)
      for (k in members) {
        share <- choices$vote_share[k]
        prob <- (1 - share) * linear[[place$temperature[k]]] + share * votes[[place$sharpness[k]]]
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

#' @export
apply_model.ot_classifier_model <- function(model, rows, type, call) {
  prob <- classify(model$classifier, move(model$to_source, rows))
  from_class_probabilities(reweight_classes(prob, model$ratio), model, type)
}
