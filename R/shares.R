# Class shares, and the labelled problem from which they are estimated.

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
  list(
    x = take_rows(source$x, kept$rows), labels = labels[kept$rows], a = kept$weights,
    y = take_rows(pair$y, target$rows), known = known[target$rows], b = target$weights,
    shares = class_shares(labels, weights),
    target_shares = if (is.numeric(shares)) normalise(
      shares[match(levels(labels), levels(pair$labels))]
    ),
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
  all_shares <- replace(
    stats::setNames(numeric(length(task$levels)), task$levels), model$places, shares
  )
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

# Methods that know nothing of shares get a source that has been reweighted to the target's.
with_target_shares <- function(pair, call) {
  shares <- pair$target_shares
  if (is.character(shares)) {
    task <- class_task(pair)
    # Counting the likeliest classes gives a missing one no weight at all.
    likeliest <- levels(task$labels)[max.col(label_automatically(task, call)$prob, "first")]
    shares <- class_shares(factor(likeliest, task$levels), task$b)
  }
  pair$a <- share_weights(pair$labels, pair$a, shares)
  pair
}
