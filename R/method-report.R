# What can be said about a target without its labels.

# For a fit that gives the probabilities `fitted` to the task's probe:
#   weights     those of the explanations, in the order of explainers()
#   confidence  the probability that they give, on average, to the class that was called
#   agreement   the weighted share of their own calls that are the same
#   between     for each class, their weighted mean squared difference from the fit's share,
#               plus that of its calls, since cautious probabilities keep a share from reaching 0
class_report <- function(explanations, fitted, task) {
  weights <- vapply(explanations, `[[`, numeric(1L), "weight")
  rows <- task$probe$weights
  called <- hardened(fitted)
  weighed <- function(measure) {
    Reduce(`+`, Map(function(one, weight) weight * measure(one$prob), explanations, weights))
  }
  labelled <- function(prob) with_known_classes(prob, task$probe$labels)
  kinds <- factor(explanation_names(explanations), names(explainers()))
  list(
    weights = unname(class_totals(kinds, weights)),
    confidence = weighed(function(prob) sum(rows * called * labelled(prob))),
    agreement = weighed(function(prob) sum(rows * called * hardened(labelled(prob)))),
    novel = task$novel, distance = task$distance,
    between = weighed(function(prob) mean_row(labelled(prob) - fitted, rows)^2) +
      mean_row(fitted - called, rows)^2
  )
}

# The cross-validated `$score` of the source's classifier, and its `$skill`: its mean recall, scaled
# so that chance is 0 and perfection 1. Both are NA for a source that is too small to test.
classifier_scores <- function(classifier) {
  even <- classifier$even_confusion
  recalls <- (diag(even) / rowSums(even))[rowSums(even) > 0]
  scores <- list(
    score = sum(diag(classifier$confusion)) / sum(classifier$confusion),
    skill = (sum(recalls) - 1) / (length(recalls) - 1)
  )
  lapply(scores, function(value) if (length(recalls) > 0L && !is.nan(value)) value else NA_real_)
}

# The cross-validated R^2 of ridge regression on the standardised source is both.
regression_scores <- function(source) {
  source <- sample_domain(labelled_part(source), tuned$validation_rows * 2)
  if (nrow(source$x) < 2L * tuned$folds) {
    return(list(score = NA_real_, skill = NA_real_))
  }
  x <- apply_scaling(source$x, fit_scaling(source, source, "pooled")$source)
  folds <- dealt_folds(x, NULL, tuned$folds)
  predicted <- source$labels
  for (fold in unique(folds)) {
    held <- which(folds == fold)
    weights <- normalise(source$weights[-held])
    model <- ridge_model(x[-held, , drop = FALSE], source$labels[-held], weights)
    predicted[held] <- ridge_values(model, take_rows(x, held))
  }
  variance <- total_variance(cbind(source$labels), source$weights)
  score <- if (variance > 0) 1 - sum(source$weights * (predicted - source$labels)^2) / variance
  list(score = score %||% NA_real_, skill = score %||% NA_real_)
}

column_profile <- function(domain) {
  moments <- column_moments(domain$x, domain$weights)
  list(mean = moments$mean, sd = varying_spread(moments), rows = effective_rows(domain$weights))
}

# Fewer rows say little of a column's spread.
least_profile_rows <- 10

# The columns that are `$constant` in one domain alone, those `$out_of_range`, whose means are over
# three standard deviations of each apart, and whether the columns seem `$mixed_up`.
compare_columns <- function(source, target) {
  if (min(source$rows, target$rows) < least_profile_rows) {
    return(list(constant = integer(), out_of_range = integer(), mixed_up = FALSE))
  }
  apart <- abs(source$mean - target$mean) - 1e-12 * abs(source$mean)
  list(
    constant = which((source$sd > 0) != (target$sd > 0)),
    out_of_range = which(apart > 3 * (source$sd + target$sd)), mixed_up = mixed_up(source, target)
  )
}

# Columns under the wrong names have the source's means and spreads, but in another order: paired by
# name they differ nearly as if paired at random, and paired by rank they agree.
mixed_up <- function(source, target) {
  chance <- 1 / source$rows + 1 / target$rows
  typical <- typical_spread(source$sd)
  mismatch <- profile_mismatch(source$mean, target$mean, chance * mean(source$sd^2)) +
    profile_mismatch(log(source$sd + typical / 10), log(target$sd + typical / 10), chance)
  isTRUE(
    mismatch[["name"]] > tuned$mixed_up * max(mismatch[["random"]], 1) &&
      mismatch[["rank"]] < mismatch[["name"]] / 4
  )
}

# In units of the mismatch at random, plus several times that of sampling `noise`.
profile_mismatch <- function(source, target, noise) {
  spread <- function(values) mean((values - mean(values))^2)
  random <- spread(source) + spread(target) + (mean(source) - mean(target))^2
  squares <- c(
    name = mean((source - target)^2), rank = mean((sort(source) - sort(target))^2), random = random
  )
  squares / or_one(random + 5 * noise)
}
