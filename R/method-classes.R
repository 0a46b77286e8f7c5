# What the methods that label the target first, and then correct its values, have in common.

most_task_rows <- 6000L

# The labelled source, without weightless rows or empty classes.
present_classes <- function(source) {
  source <- labelled_part(source)
  source$labels <- droplevels(source$labels)
  source
}

# That source and the target, thinned if they are large; `known` are the target's labels.
class_task <- function(pair) {
  whole <- present_classes(pair$source)
  source <- sample_domain(whole, most_task_rows)
  target <- pair$target
  known <- factor(target$labels %||% rep(NA, nrow(target$x)), levels(source$labels))
  kept <- thin_classes(target$x, class_codes(known), target$weights, most_task_rows)
  present <- match(levels(source$labels), levels(pair$source$labels))
  list(
    x = source$x, labels = source$labels, a = source$weights,
    y = take_rows(target$x, kept$rows), known = known[kept$rows], b = kept$weights,
    target_positions = kept$rows, shares = class_shares(whole$labels, whole$weights),
    target_shares = if (!is.null(pair$shares)) normalise(pair$shares[present]),
    all_source = whole, levels = levels(pair$source$labels)
  )
}

correction_solution <- function(source, target, notes = NULL, ...) {
  kind <- choose_correction(target, source)
  mover_solution(
    fit_correction(kind, source, target), fit_correction(kind, target, source),
    notes = c(notes, paste0("Values are corrected by ", correction_names[[kind]], ".")), ...
  )
}

# `labelling` has the task's soft labels `prob`, and the `model` that gives them for any row.
solution_by_classes <- function(pair, labelling, task) {
  shares <- task$target_shares %||% colSums(labelling$prob * task$b)
  samples <- share_samples(task, labelling$prob, shares)
  model <- labelling$model
  model$places <- match(levels(task$labels), task$levels)
  model$levels <- task$levels
  all_shares <- stats::setNames(numeric(length(task$levels)), task$levels)
  all_shares[model$places] <- shares
  size <- c(nrow(task$x), nrow(task$y))
  solution <- correction_solution(
    samples$source, samples$target, labelling$notes,
    model = model, shares = all_shares, plan = labelling$plan,
    sample = if (size[2L] < nrow(pair$target$x)) list(target = task$target_positions)
  )
  if (any(size < c(nrow(task$all_source$x), sum(pair$target$weights > 0)))) {
    solution$notes <- c(solution$notes, sample_note(size))
  }
  solution
}

# The two domains with the same class shares, so that what differs between them is the shift.
share_samples <- function(task, prob, shares = colSums(prob * task$b)) {
  weights <- share_weights(task$labels, task$a, shares + 1e-12)
  list(
    source = list(x = task$x, weights = weights, classes = task$labels),
    target = list(x = task$y, weights = task$b, classes = max.col(prob, "first"))
  )
}
