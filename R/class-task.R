# What the methods that label the target first, and then correct its values, have in common.

most_task_rows <- 6000L

# The labelled source and the target, without weightless rows or empty classes. The target is
# thinned if it is large; `known` are its labels, where it has any.
class_task <- function(pair) {
  source <- labelled_rows(pair$x, pair$labels, pair$a)
  labels <- droplevels(source$labels)
  weights <- normalise(source$weights)
  kept <- thin_classes(source$x, labels, weights, most_task_rows)
  known <- factor(pair$target_labels %||% rep(NA, nrow(pair$y)), levels(labels))
  target <- thin_classes(pair$y, class_codes(known), pair$b, most_task_rows)
  shares <- pair$target_shares
  present <- match(levels(labels), levels(pair$labels))
  list(
    x = take_rows(source$x, kept$rows), labels = labels[kept$rows], a = kept$weights,
    y = take_rows(pair$y, target$rows), known = known[target$rows], b = target$weights,
    shares = class_shares(labels, weights),
    target_shares = if (is.numeric(shares)) normalise(shares[present]),
    all_source = list(x = source$x, labels = labels, weights = weights),
    levels = levels(pair$labels)
  )
}

# `labelling` has the task's soft labels `prob`, and the `model` that gives them for any row.
adapt_by_classes <- function(pair, labelling, task) {
  shares <- task$target_shares %||% colSums(labelling$prob * task$b)
  samples <- share_samples(task, labelling$prob, shares)
  adaptation <- adapt_by_correction(pair, samples$source, samples$target)
  model <- labelling$model
  model$places <- match(levels(task$labels), task$levels)
  model$levels <- task$levels
  all_shares <- stats::setNames(numeric(length(task$levels)), task$levels)
  all_shares[model$places] <- shares
  thinned <- nrow(task$x) < nrow(task$all_source$x) || nrow(task$y) < sum(pair$b > 0)
  adaptation$notes <- c(labelling$notes, adaptation$notes, if (thinned) sample_note(task))
  adaptation[c("model", "shares", "plan")] <- list(model, all_shares, labelling$plan)
  adaptation
}

# The two domains with the same class shares, so that what differs between them is the shift.
share_samples <- function(task, prob, shares = colSums(prob * task$b)) {
  weights <- share_weights(task$labels, task$a, shares + 1e-12)
  list(
    source = list(x = task$x, weights = weights, classes = task$labels),
    target = list(x = task$y, weights = task$b, classes = max.col(prob, "first"))
  )
}

# `prob` has a column for each class that the source has.
from_class_probabilities <- function(prob, model, type) {
  all <- matrix(0, nrow(prob), length(model$levels), dimnames = list(NULL, model$levels))
  all[, model$places] <- prob
  from_probabilities(all, type)
}
