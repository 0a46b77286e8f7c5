# Scores one candidate on one split of the source.

# The pair to fit on, and what its fits are scored against: the `held` rows of the source, or else
# the target's `truth`. Distances are measured between two small probes.
new_split <- function(domains, held_out, truth, candidates, call) {
  held <- held_out[!is.na(domains$labels[held_out]) & domains$a[held_out] > 0]
  if (length(held_out) > 0L) {
    held <- list(
      x = domains$x[held, , drop = FALSE], labels = domains$labels[held], a = domains$a[held]
    )
    domains$x <- domains$x[-held_out, , drop = FALSE]
    domains$a <- normalise(domains$a[-held_out])
    domains$labels <- domains$labels[-held_out]
  }
  pair <- c(new_pair(domains, candidates[[1L]]$settings), one_way = TRUE)
  methods <- lapply(unique(vapply(candidates, `[[`, "", "method")), find_method, call)
  is <- function(trait) vapply(methods, function(method) isTRUE(method[[trait]]), NA)
  if (!all(is("cost_free"))) pair <- with_cost(pair, call)
  if (identical(pair$target_shares, "estimate")) {
    pair$estimated_shares <- estimate_shares(pair, call)
  }
  split <- list(
    pair = pair, target_probe = new_probe(pair$y, pair$b),
    spread = or_one(sqrt(total_variance(pair$y, pair$b)))
  )
  if (length(held_out) == 0L) {
    return(c(split, list(labels = truth, weights = pair$b, probe = new_probe(pair$x, pair$a))))
  }
  rows <- apply_scaling(held$x, pair$scaling$source)
  split <- c(split, list(
    rows = rows, labels = held$labels, weights = held$a, probe = new_probe(rows, held$a),
    anchors = displacement_anchors(displacement_mover(pair$x, pair$x, pair$a, pair$metric), rows)
  ))
  if (any(is("dense")) && suits_products(pair)) split$products <- split_products(split)
  split
}

new_probe <- function(x, weights) {
  probe <- thin(x, weights, 150L)
  c(probe, list(x = x[probe$rows, , drop = FALSE]))
}

score_candidate <- function(candidate, pair, split) {
  settings <- candidate$settings
  pair$plan_suffices <- !is.null(split$products) && identical(settings$learner %||% "1nn", "1nn")
  fit <- adapt_pair(pair, find_method(candidate$method, NULL), settings, NULL)
  trial <- if (is.null(fit$to)) try_plan(fit$plan, split) else try_fit(fit, split, settings$learner)
  target <- split$target_probe
  distance <- wasserstein(trial$probe, target$x, 2, split$probe$weights, target$weights, NULL)
  list(
    score = agreement(trial$predicted, split$labels, split$weights),
    distance = distance / split$spread, converged = !isFALSE(fit$plan$converged),
    error = NA_character_, plan = fit$plan
  )
}

# Gives what is `predicted` for the split's labels, and where the rows of its `probe` go.
try_fit <- function(fit, split, learner) {
  pair <- split$pair
  type <- default_type(pair$labels)
  predicted <- apply_model(fit$model, pair$y, type, NULL)
  moved <- fit$moved
  if (!is.null(split$rows)) {
    mover <- fit$to$target
    anchored <- inherits(mover, "ot_displacement_mover") &&
      identical(mover$points, split$anchors$points)
    moved <- if (anchored) displace(mover, split$anchors) else move(mover, split$rows)
    reverse <- train_learner(learner, labelled_rows(pair$y, predicted, pair$b), pair)
    predicted <- apply_model(reverse, moved, type, NULL)
  }
  list(predicted = predicted, probe = moved[split$probe$rows, , drop = FALSE])
}

# With many columns, moving the rows takes longer than finding a dense plan. Where 1-NN would see
# every row, try_plan() gives what try_fit() would, from the plan alone.
suits_products <- function(pair) {
  all(
    ncol(pair$x) > 32L, is.matrix(pair[["cost"]]), pair$metric %in% c("sqeuclidean", "euclidean"),
    is.factor(pair$labels), !anyNA(pair$labels), is.null(pair$target_shares),
    is.null(pair$target_labels), !is_light(pair$a), !is_light(pair$b)
  )
}

split_products <- function(split) {
  pair <- split$pair
  target <- centred(pair$y, pair$b)
  first <- first_equal_row(pair$x)
  twins <- split(seq_along(first), first)[split$anchors$index]
  entries <- function(twins) {
    rows <- unlist(twins, use.names = FALSE)
    list(row = rep(seq_along(twins), lengths(twins)), column = rows, mass = pair$a[rows])
  }
  list(
    target = target, gram = if (nrow(target) < 2 * ncol(target)) row_products(target),
    anchors = entries(twins), probe_anchors = entries(twins[split$probe$rows]),
    offset_costs = shift_columns(
      -row_products(split$anchors$offsets, target), rowSums(target^2) / 2
    )
  )
}

try_plan <- function(plan, split) {
  found <- .Call(
    ffi_circular_neighbours, c(split$products, list(plan = plan$values, row_mass = plan$row_mass)),
    NULL
  )
  anchors <- split$products$probe_anchors
  weights <- anchors$mass / plan$row_mass[anchors$column]
  means <- function(values) {
    sparse_means(anchors$row, anchors$column, weights, values, length(split$probe$rows))
  }
  images <- multiply(means(plan$values), split$pair$y) / drop(means(matrix(plan$row_mass)))
  list(
    predicted = split$pair$labels[found$of_targets][found$of_held_out],
    probe = images + split$anchors$offsets[split$probe$rows, , drop = FALSE]
  )
}

agreement <- function(predicted, labels, weights) {
  known <- !is.na(labels)
  weights <- normalise(weights[known])
  labels <- labels[known]
  predicted <- predicted[known]
  if (is.factor(labels)) {
    return(sum(weights[which(predicted == labels)]))
  }
  variance <- sum(weights * (labels - sum(weights * labels))^2)
  score <- 1 - sum(weights * (predicted - labels)^2) / or_one(variance)
  if (is.na(score)) -Inf else score
}
