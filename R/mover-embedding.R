# The space in which batches are compared: columns in units of their typical gaps, cut to the
# leading principal axes within batches. A batch's embedding is a linear mover into it.

embedding_axes <- 20L

# For `samples` under their `scalings`. Fixed columns have no batch effect to show.
embedding_space <- function(samples, scalings, support) {
  log_scales <- lapply(scalings, `[[`, "log_scale")
  multiplier <- gap_multipliers(lapply(samples, `[[`, "gaps"), log_scales) *
    !has_flag(support, "fixed")
  axes <- if (length(multiplier) > embedding_axes) {
    blocks <- Map(function(sample, log_scale) {
      map_columns(sample$x, sample$moments$mean, multiplier * exp(log_scale), NULL)
    }, samples, log_scales)
    leading_axes(blocks, embedding_axes, 3L)
  }
  origin <- image_of(scalings[[1L]], samples[[1L]]$moments$mean)
  list(origin = origin, multiplier = multiplier, axes = axes)
}

embedding_under <- function(scaling, space) {
  scale <- exp(scaling$log_scale)
  from <- (space$origin - scaling$shift) / scale
  if (is.null(space$axes)) {
    return(scale_mover(from, scale * space$multiplier, 0 * from))
  }
  affine_mover(from, numeric(ncol(space$axes)), 0, list(space$axes * (scale * space$multiplier)))
}

embedded_rows <- function(embeddings, samples) Map(move, embeddings, lapply(samples, `[[`, "x"))

given_embeddings <- function(samples, support) {
  unchanged <- rep(list(no_scaling(ncol(samples[[1L]]$x))), length(samples))
  lapply(unchanged, embedding_under, embedding_space(samples, unchanged, support))
}

sample_codes <- function(sample) sample$classes %||% integer(nrow(sample$x))

# Embeddings that register the batches, each with one gain and a translation. `scalings` would match
# their moments.
registered_embeddings <- function(samples, scalings, support) {
  about_mean <- function(sample, log_scale) {
    mean <- sample$moments$mean
    scaling_through(log_scale + 0 * mean, mean, mean)
  }
  typical <- vapply(scalings, function(scaling) stats::median(scaling$log_scale), numeric(1L))
  space <- embedding_space(samples, Map(about_mean, samples, typical), support)
  zs <- embedded_rows(list(embedding_under(no_scaling(length(space$origin)), space)), samples)
  # The widest batch is the likeliest to hold every population, so it goes first.
  order <- order(-vapply(zs, function(z) {
    sum(diag(centred_scatter(z))) * min(1, registration$rows / nrow(z))
  }, numeric(1L)))
  gains <- noise_gains(samples, zs, space, order[1L])
  embeddings <- lapply(Map(about_mean, samples, gains), embedding_under, space)
  zs <- embedded_rows(embeddings, samples)
  shifts <- register_batches(zs[order], lapply(samples, sample_codes)[order])[order(order)]
  Map(function(embedding, shift) {
    embedding$to <- embedding$to + shift
    embedding
  }, embeddings, shifts)
}

# The log of the one factor that gives each batch the noise of the `first`. Noise is the variance
# off the main axes, which does not depend on the populations' shares.
noise_gains <- function(samples, zs, space, first) {
  if (ncol(zs[[1L]]) <= registration$axes) {
    return(numeric(length(zs)))
  }
  axes <- main_axes(zs)
  noise <- mapply(function(sample, z) {
    count <- nrow(z)
    variance <- column_moments(sample$x, rep(1 / count, count))$variance
    main <- sum(diag(centred_scatter(multiply(z, axes)))) / count
    total <- sum(variance * space$multiplier^2)
    if (count > 2L * registration$axes && total - main > 1e-6 * total) total - main else NA
  }, samples, zs)
  gains <- log(noise[first] / noise) / 2
  replace(gains, is.na(gains), 0)
}
