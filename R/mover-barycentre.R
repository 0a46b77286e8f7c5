# Shifts and scales that bring any number of batches together. Each batch in turn is matched to all
# the others, so batches that share no population are linked through those that do.

# The rounds stop once no batch moves by more than this, in logs and in standard deviations.
meeting_tolerance <- 0.005
most_meeting_rounds <- 10L

# `moments` has the population moments of each batch, and `silent` flags its columns of zeros. The
# result has a scaling for each. They keep the `reference` batch, or the overall mean and scale.
meeting_scalings <- function(moments, silent, columns, reference = NULL) {
  counts <- lapply(moments, `[[`, "count")
  total <- add_up(counts)
  sizes <- vapply(counts, sum, numeric(1L))
  others <- lapply(counts, function(count) pmax(total - count, least_count))
  shares <- Map(matched_shares, counts, others)
  own <- Map(mixed_moments, moments, shares)
  centres <- lapply(moments, function(batch) drop(batch$count %*% batch$mean) / sum(batch$count))
  reach <- 1 - sizes / sum(sizes)

  estimate <- function(scalings, reach, ..., most_size = Inf) {
    moved <- Map(rescale_moments, moments, scalings)
    sums <- Reduce(add_lists, Map(moment_sums, moved, silent))
    lapply(seq_along(moments), function(b) {
      goal <- mixed_moments(other_moments(sums, moved[[b]], silent[[b]], others[[b]]), shares[[b]])
      columns$fixed <- columns$fixed | silent[[b]]
      goal$size <- min(goal$size, most_size)
      estimate_scaling(own[[b]], goal, columns, reach[b], ...)
    })
  }
  none <- no_scaling(length(centres[[1L]]))
  scalings <- rep(list(none), length(moments))
  unit <- inverse_spread(add_up(lapply(own, `[[`, "within")) / length(own))
  weights <- Map(function(size, out) size * !out, sizes, silent)
  # The meeting point is found without shrinkage, and each batch's way there with it.
  # One batch and its reference need no meeting point.
  rounds <- if (length(moments) == 2L && !is.null(reference)) 0L else most_meeting_rounds
  for (round in seq_len(rounds)) {
    before <- scalings
    found <- estimate(scalings, reach, shrink = function(estimates, ...) estimates)
    scalings <- centre_scalings(Map(partway, scalings, found, reach, centres), centres, weights)
    change <- max(mapply(scaling_change, before, scalings, centres, list(unit)))
    if (change < meeting_tolerance) break
  }
  if (is.null(reference)) {
    return(centre_scalings(estimate(scalings, reach), centres, weights))
  }
  scalings <- lapply(scalings, relative_scaling, scalings[[reference]])
  replace(estimate(scalings, reach^0, most_size = sizes[reference]), reference, list(none))
}

# A batch says nothing about its silent columns. A mean of its own takes one row from the variance.
moment_sums <- function(moments, silent) {
  counts <- outer(moments$count, !silent)
  list(
    counts = counts, means = counts * moments$mean, squares = counts * moments$variance,
    dof = counts * (1 - 1 / max(sum(moments$count), 1))
  )
}

# The pooled moments without one batch. Where no other has rows, its own stand in.
other_moments <- function(sums, moments, silent, count) {
  rest <- Map(`-`, sums, moment_sums(moments, silent))
  own <- 1e-6
  list(
    count = count, mean = (rest$means + own * moments$mean) / (rest$counts + own),
    variance = abs(rest$squares + own * moments$variance) / (rest$dof + own)
  )
}

partway <- function(from, to, step, centre) {
  mix <- function(first, second) first + step * (second - first)
  scaling_through(
    mix(from$log_scale, to$log_scale), centre, mix(image_of(from, centre), image_of(to, centre)),
    from$shift != 0 | to$shift != 0
  )
}

# Takes out what the scalings do on average. `weights` has each batch's weight in each column.
centre_scalings <- function(scalings, centres, weights) {
  total <- pmax(add_up(weights), least_count)
  average <- function(values) add_up(Map(`*`, values, weights)) / total
  drift <- scaling_through(
    average(lapply(scalings, `[[`, "log_scale")), average(centres),
    average(Map(image_of, scalings, centres)),
    Reduce(`|`, lapply(scalings, function(scaling) scaling$shift != 0))
  )
  Map(function(scaling, weight) {
    lapply(relative_scaling(scaling, drift), `*`, weight > 0)
  }, scalings, weights)
}

scaling_change <- function(before, after, centre, unit) {
  steps <- (image_of(after, centre) - image_of(before, centre)) * unit
  mean(abs(steps) + abs(after$log_scale - before$log_scale))
}
