# Scores one candidate on one split of the source.

# The `pair` to fit on with its `cost`, and what fits are scored against: the `held` rows of the
# source, or else the target's `truth`. Distances are measured between two small probes.
new_split <- function(domains, held_out, truth, candidates, call) {
  source <- domains$source
  if (length(held_out) > 0L) {
    kept <- seq_along(source$rows)[-held_out]
    # Class penalties are quicker on rows that are grouped by class.
    if (is.factor(source$labels)) kept <- kept[order(match(source$labels, source$labels)[kept])]
    source <- slice_domain(source, kept)
  }
  settings <- candidates[[1L]]$settings
  methods <- lapply(unique(vapply(candidates, `[[`, "", "method")), find_method, call)
  trained <- train_source(source, methods[[1L]], settings, call)
  shares <- share_finder(domains$shares, source, methods[[1L]], call)(domains$target)
  pair <- scaled_pair(source, domains$target, settings, trained, shares)
  split <- list(
    pair = pair, target_probe = new_probe(pair$target),
    spread = or_one(sqrt(total_variance(pair$target$x, pair$target$weights))),
    cost = if (any(vapply(methods, uses_cost, NA))) {
      pair_cost(pair, settings$metric, settings$cost_scale, call)
    }
  )
  if (length(held_out) == 0L) {
    return(c(split, list(
      labels = truth, weights = pair$target$weights, probe = new_probe(pair$source)
    )))
  }
  held <- scaled_domain(labelled_part(slice_domain(domains$source, held_out)), pair$scaling$source)
  unmoved <- displacement_mover(pair$source$x, pair$source$x, pair$source$weights, settings$metric)
  split <- c(split, list(
    held = held$x, labels = held$labels, weights = held$weights, probe = new_probe(held),
    anchors = displacement_anchors(unmoved, held$x)
  ))
  dense <- any(vapply(methods, function(method) isTRUE(method$dense), NA))
  if (dense && suits_products(pair, split$cost)) split$products <- split_products(split)
  split
}

# Enough to rank candidates by their distance, and few enough to take no time beside a solve.
probe_rows <- 150L

new_probe <- function(domain) {
  probe <- thin(domain$x, domain$weights, probe_rows)
  c(probe, list(x = take_rows(domain$x, probe$rows)))
}

score_candidate <- function(candidate, split, start) {
  settings <- candidate$settings
  method <- find_method(candidate$method, NULL)
  solution <- solve_pair(split$pair, method, settings, NULL, start, both_ways = FALSE)
  trial <- if (has_products(solution, split, settings)) {
    trial_by_products(solution$plan, split)
  } else {
    trial_by_moving(solution, split, settings)
  }
  list(
    score = agreement(trial$predicted, split$labels, split$weights),
    distance = trial$distance, converged = !isFALSE(solution$plan$converged),
    error = NA_character_, plan = solution$plan
  )
}

# What is `predicted` for the split's labels, and the `distance` between its probes, in spreads.
trial_by_moving <- function(solution, split, settings) {
  pair <- split$pair
  type <- default_type(pair$source$labels)
  delayedAssign("moved", moved_source(solution, pair))
  predicted <- apply_model(pair_model(solution, pair, settings, moved), pair$target$x, type, NULL)
  if (!is.null(split$held)) {
    mover <- solution_mover(solution, pair, "target", moved)
    anchored <- inherits(mover, "ot_displacement_mover") &&
      identical(mover$points, split$anchors$points)
    moved <- if (anchored) displace(mover, split$anchors) else move(mover, split$held)
    labelled <- training_rows(list(replace(pair$target, "labels", list(predicted))))
    reverse <- train_learner(labelled, settings, pair$source$schema, pair$scaling$target)
    predicted <- apply_model(reverse, moved, type, NULL)
  }
  distance <- wasserstein(
    take_rows(moved, split$probe$rows), split$target_probe$x, 2, split$probe$weights,
    split$target_probe$weights, NULL
  )
  list(predicted = predicted, distance = distance / split$spread)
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
