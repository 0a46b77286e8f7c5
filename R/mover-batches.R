# The corrections of several batches, from their rows alone. They grow with the evidence:
#
# 1. Each column is shifted and scaled, as if all batches held the same populations.
# 2. If the batches then still differ, transport finds the populations that they share, and the
#    shifts and scales are estimated again under equal shares of those.
# 3. An affine map, or a curve for each column, may replace a batch's shift and scale.
# 4. What differences remain within populations are removed by a local map.

# Populations are found on about this many rows in all, and on at least so many of each batch.
mixture_rows <- c(all = 6000L, each = 200L)
# The rounds of the mixture's first fit, which only mends the scales, and of its second.
mixture_rounds <- c(4L, 8L)
# Local effects whose variance is this share of that within populations.
poor_amplitude <- 0.5
# Any batch can be moved so that a population or two lie on another's, so matches of a smaller share
# of the rows than this, just under half, are no evidence for the move.
chance_matches <- 0.45
# Shapes that bring the local effects below this share of the trusted size confirm the matches.
telling_shape <- 0.6
# Batches overlap as given if their means vary by less than this share of the variance within them.
overlapping_variance <- 0.5
# A shift or scale averages the errors of several matches, so it is trusted this many times as far.
pooled_trust <- 2

# Gives for each of the `samples` the parts of a correction mover. `reference` is the number of the
# batch that stays, if any. `each(jobs, work, shared)` runs the work on single batches.
fit_batch_corrections <- function(samples, support, reference = NULL, each = lapply) {
  meeting <- meet_batches(samples, support, reference)
  populations <- find_populations(samples, support, meeting$scalings)
  if (!is.null(populations)) {
    samples <- with_gates(samples, populations)
    meeting <- meet_batches(samples, support, reference, each)
  }
  parts <- scaling_parts(meeting$scalings)
  moments <- Map(rescale_moments, meeting$moments, meeting$scalings)
  shapes <- batch_shapes(samples, parts, meeting, reference, each)
  shaped <- which(lengths(shapes) > 0L)
  reshaped <- moments
  for (b in shaped) reshaped[[b]]$mean <- moments[[b]]$mean + shapes[[b]]$changes
  trust <- min(1, populations$trust)
  scatter <- function(moments) batch_scatter(moments, populations$space)
  if (trust == 1 || scatter(reshaped) < telling_shape * trust * scatter(moments)) {
    for (b in shaped) parts[[b]]$shape <- shapes[[b]]$shape
    moments <- reshaped
    trust <- 1
  } else {
    scalings <- lapply(meeting$scalings, partial_scaling, min(1, pooled_trust * trust))
    parts <- scaling_parts(scalings)
    moments <- Map(rescale_moments, meeting$moments, scalings)
  }
  displacements <- if (!is.null(populations)) {
    local_displacements(moments, meeting$silent, populations, support, reference)
  }
  for (b in setdiff(seq_along(displacements), reference)) {
    parts[[b]]$local <- list(
      gate = samples[[b]]$gate, displacements = trust * displacements[[b]], trust = trust
    )
  }
  parts
}

scaling_parts <- function(scalings) {
  lapply(scalings, function(scaling) list(scaling = scaling_mover(scaling)))
}

# The sum of squares between batches within populations, in the units of the embedding.
batch_scatter <- function(moments, space) {
  pooled <- pooled_means(moments)
  sum(vapply(moments, function(batch) {
    sum(batch$count * map_columns(batch$mean - pooled, NULL, space$multiplier, NULL)^2)
  }, numeric(1L)))
}

meet_batches <- function(samples, support, reference, each = lapply) {
  moments <- each(samples, batch_moments, NULL)
  largest <- which.max(vapply(samples, function(sample) sum(sample$weights), numeric(1L)))
  dependence <- sample_dependence(samples[[largest]], moments[[largest]])
  columns <- column_traits(samples, support, dependence)
  silent <- lapply(samples, function(sample) sample$survey$silent)
  scalings <- meeting_scalings(moments, silent, columns, reference)
  list(moments = moments, silent = silent, columns = columns, scalings = scalings)
}

batch_moments <- function(sample, shared) population_moments(sample)

with_gates <- function(samples, populations) {
  Map(function(sample, gate) {
    sample[c("gate", "class_shares")] <- list(gate, populations$class_shares)
    sample
  }, samples, populations$gates)
}

# What fit_populations() gives, with its `space` and any `trust`; NULL if one population is enough.
find_populations <- function(samples, support, scalings) {
  sizes <- vapply(samples, function(sample) nrow(sample$x), integer(1L))
  # A batch far larger than all the others adds little to a comparison with them.
  most <- min(mixture_rows[["all"]] %/% length(sizes), 5 * sort(sizes, decreasing = TRUE)[2L])
  most <- max(mixture_rows[["each"]], most)
  anchors <- anchor_counts(pmin(sizes, most), min(embedding_axes, ncol(samples[[1L]]$x)))
  if (anchors[1L] < mixture$least_useful) {
    return(NULL)
  }
  samples <- lapply(samples, thinned_sample, most)
  space <- embedding_space(samples, scalings, support)
  matched <- lapply(scalings, embedding_under, space)
  zs <- embedded_rows(matched, samples)
  classes <- lapply(samples, sample_codes)
  unlabelled <- all(unlist(classes) == 0L)
  alike <- unlabelled &&
    (!batches_differ(zs, anchors[2L]) || alike_but_for_shape(samples, support, scalings, space))
  if (alike) {
    return(NULL)
  }
  # Gaps between populations would make the columns that part them look noisy.
  samples <- Map(function(sample, z) {
    sample$gaps <- log_gaps(sample$x, sample$order, few_clusters(z)$cluster)
    sample
  }, samples, zs)
  fit <- function(embeddings, count, rounds, ...) {
    found <- fit_populations(embedded_rows(embeddings, samples), classes, count, rounds, ...)
    found$gates <- Map(function(gate, embedding) {
      slim_gate(c(gate, list(embedding = embedding)))
    }, found$gates, embeddings)
    found
  }
  delayedAssign("given", given_embeddings(samples, support))
  first <- first_fit(
    function(embeddings) fit(embeddings, anchors[1L], mixture_rounds[1L]),
    registered_embeddings(samples, scalings, support), matched,
    if (unlabelled && overlap(embedded_rows(given, samples))) given
  )
  scalings <- meet_batches(with_gates(samples, first), support, NULL)$scalings
  space <- embedding_space(samples, scalings, support)
  second <- fit(lapply(scalings, embedding_under, space), anchors[2L], mixture_rounds[2L], first)
  c(second, list(space = space, trust = first$trust))
}

# The mixture has local optima, so `fit` is tried from up to three embeddings. If the best has large
# local effects or matches few rows, it can't tell right matches from wrong, and batches that
# overlap as `given` are best matched where they lie. The `trust` falls as the effects grow.
first_fit <- function(fit, registered, matched, given) {
  is_sure <- function(found, amplitude) {
    found$amplitude <= amplitude && (matched_share(found) >= chance_matches || is.null(given))
  }
  fits <- list(fit(registered))
  # Known classes keep any start from mixing them up, so the second is then always worth its time.
  if (is_sure(fits[[1L]], poor_amplitude) && is.null(fits[[1L]]$class_shares)) {
    return(fits[[1L]])
  }
  # Where translations explain little, the batches may rather be alike but for their scales.
  fits <- c(fits, list(fit(matched)), if (!is.null(given)) list(fit(given)))
  best <- fits[[which.min(vapply(fits, mixture_cost, numeric(1L)))]]
  if (is.null(given) || is_sure(best, most_amplitude)) {
    return(best)
  }
  # Where matches are few, the shifts that made them are as much a guess as the local effects.
  guessed <- if (matched_share(best) < chance_matches) fits[[3L]]$shift_variance
  c(fits[[3L]], list(trust = most_amplitude / sum(best$amplitude, guessed)))
}

overlap <- function(zs) {
  scatter <- function(z) sum(diag(centred_scatter(z)))
  scatter(do.call(rbind, zs)) < (1 + overlapping_variance) * sum(vapply(zs, scatter, numeric(1L)))
}
