method_discriminant <- function() {
  method <- class_method("transport of classes in a learned metric", "discriminant")
  method$parameters <- c(method$parameters, transport_settings())
  method$grid <- function(settings) {
    list(shrinkage = c(2, 0.3, 0.1), marginal_penalty = c(0.05, 0.2, 1))
  }
  method
}

transport_settings <- function() {
  list(
    entropy = setting(tuned$entropy, check_number, above = 0),
    marginal_penalty = setting(tuned$marginal_penalty, check_number, above = 0, infinite = TRUE),
    shrinkage = setting(tuned$shrinkage, check_number, above = 0)
  )
}

# `$soft` labels every row of the task's sample, novel or not, and `$plan()` makes their plan.
explain_discriminant <- function(task) {
  classifier <- task$trained$classifier
  settings <- fill_in(task$settings, lapply(transport_settings(), `[[`, "default"))
  settings$mean_share <- tuned$mean_share * (1 - classifier$vote_share)
  shares <- task$shares %||% classifier$shares
  pull <- if (is.null(task$shares)) settings$marginal_penalty / settings$entropy else Inf
  assign <- function(cost, target) assign_classes(cost, target, shares, pull, task$call)
  found <- transport_classes(transport_pair(task), shares, assign, settings)
  # No label is surer than the source's own, when they are held out.
  ratio <- shares / classifier$shares + 1e-12
  reliability <- reweight_classes(t(smoothed(classifier$confusion)), ratio)
  soft <- with_known_classes(multiply(found$soft, reliability), task$sample$labels)
  list(list(
    name = "discriminant", soft = soft,
    prob = take_rows(soft, match(task$probe$rows, task$sample$rows)),
    plan = function() {
      in_order <- order(task$sample$rows)
      assign(found$cost[, in_order, drop = FALSE], slice_domain(task$sample, in_order))$plan
    }
  ))
}

# Each domain is standardised on its own, and so is each of the source's sites.
transport_pair <- function(task) {
  target <- task$sample
  rows <- own_embedding(task$trained$embedding, target)$rows
  target$x <- toward_sphere(centred(rows, target$weights))
  source <- without_site_effects(task$source, task$trained$site_effects)
  source$x <- cbind(source$x, matrix(0, nrow(source$x), ncol(rows) - ncol(source$x)))
  list(source = source, target = target)
}

# Alternates between a metric, learned from the source's labels and more and more from the target's
# soft ones, and relaxed transport from the classes to the target rows in that metric.
transport_classes <- function(pair, prior_shares, assign, settings) {
  target <- pair$target
  soft <- matrix(prior_shares, nrow(target$x), length(prior_shares), byrow = TRUE)
  counts <- target$weights * effective_rows(target$weights)
  for (round in seq_len(tuned$rounds)) {
    shares <- mean_row(soft, target$weights)
    afresh <- (round - 1L) %% tuned$refresh == 0L
    if (afresh) source <- recentred_source(pair$source, shares)
    members <- soft * (counts * (round - 1) / (tuned$rounds - 1))
    common <- pmin(prior_shares, shares)
    metric <- learn_metric(source, target$x, members, common, settings$shrinkage)
    points <- toward_sphere(multiply(target$x, metric$whitener))
    if (afresh) graph <- label_graph(points, ncol(soft))
    cost <- settings$mean_share * distances_to_means(metric, target$x) +
      (1 - settings$mean_share) * distances_to_rows(source, metric$whitener, points)
    soft <- assign(cost / settings$entropy, target)$soft
    # Squaring undoes the blur of the smoothing.
    cost <- -2 * t(log(smooth_labels(soft, graph) + 1e-200))
    soft <- assign(cost, target)$soft
  }
  list(soft = soft, cost = cost)
}

# The source is centred under the target's class shares, since a difference in shares would
# otherwise pass for a shift.
recentred_source <- function(source, shares) {
  weights <- share_weights(source$labels, source$weights, shares + 1e-9)
  rows <- centred(source$x, weights)
  rows <- toward_sphere(rows, or_one(total_variance(rows, weights)) / ncol(rows))
  members <- class_indicators(source$labels) * (source$weights * effective_rows(source$weights))
  c(list(x = rows, labels = source$labels), class_moments(list(rows), list(members)))
}

# Whitens the variation within classes, and with it the directions in which a class differs between
# the domains. `members` weighs each of the target's `rows` in each class.
learn_metric <- function(source, rows, members, common_shares, shrinkage) {
  means <- source$means
  totals <- source$totals
  covariance <- source$covariance
  if (any(members > 0)) {
    target <- class_moments(list(rows), list(members))
    totals <- source$totals + target$totals
    share <- target$totals / totals
    drift <- (target$means - source$means) * (target$totals > 0)
    means <- source$means + share * drift
    spread <- source$totals * share / sum(totals) + tuned$drift_weight * common_shares
    covariance <- covariance + sum(target$totals) / sum(totals) * (target$covariance - covariance) +
      multiply(drift * spread, drift, cross = TRUE)
  }
  list(means = means, shares = normalise(totals), whitener = whitener(covariance, shrinkage))
}

# Rows are compared with the class means by direction, within the span of those means.
distances_to_means <- function(metric, rows) {
  means <- multiply(metric$means, metric$whitener)
  centre <- rbind(mean_row(means, metric$shares))
  map <- metric$whitener
  if (nrow(means) <= ncol(means)) {
    span <- orthonormal(t(shift_columns(means, -centre)))
    map <- multiply(map, span)
    centre <- multiply(centre, span)
  }
  place <- function(x) unit_rows(shift_columns(multiply(x, map), -centre), 1)
  in_spreads(cost_matrix(lazy_cost(place(metric$means), place(rows)), NULL))
}

# From each class to each of the `points`: the squared distance of its nearest row.
distances_to_rows <- function(source, whitener, points) {
  in_spreads(.Call(ffi_class_distances, list(
    cost = lazy_cost(toward_sphere(multiply(source$x, whitener)), points), k = 1L,
    members = split(seq_along(source$labels) - 1L, source$labels)
  ), NULL))
}

# In units of its variation that no row or column effect explains, which is all that moves a plan.
in_spreads <- function(cost) {
  contrast <- cost - rowMeans(cost)
  contrast <- shift_columns(contrast, -colMeans(contrast))
  cost / max(sqrt(mean(contrast^2)), 1e-9 * mean(cost), 1e-300)
}
