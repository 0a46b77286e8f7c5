# Corrections of shape: an affine map that mixes the columns, or a curve for each. One replaces the
# shift and scale if it fits better, in two-fold cross-validation.

shape_limits <- list(
  most_columns = 100L, least_rows = 50, rows_per_column = 4, # Beyond these, noise always wins
  most_rows = 4000L, probe_rows = 400L,
  splits = 3L, rows_for_one_split = 500L # One split of few rows measures the noise poorly
)

shape_fitters <- function() list(affine = fit_affine, curve = fit_curves)

shows_shape <- function(size, width) {
  width <= shape_limits$most_columns &&
    size >= max(shape_limits$least_rows, shape_limits$rows_per_column * width)
}

shaped_columns <- function(columns, size) {
  if (shows_shape(size, length(columns$fixed))) which(!columns$sparse & !columns$fixed)
}

# The rows on which a shape is fitted, with their `shares` of the populations.
shape_sample <- function(sample, most = shape_limits$most_rows) {
  rows <- spaced_sample(sample, most)
  shares <- population_shares(sample, rows) %||% matrix(1, length(rows))
  list(x = pick_rows(sample$x, rows), shares = shares * sample$weights[rows])
}

matched_weights <- function(sample, shares) {
  drop(sample$shares %*% (shares / (colSums(sample$shares) + least_count)))
}

# Whether two shape samples have different covariances within populations. If they do not, a shape
# could only stand in for the local map, and would distort every population to do so.
spreads_differ <- function(from, to, shares, columns) {
  found <- lapply(list(from, to), function(sample) {
    x <- sample$x[, columns, drop = FALSE]
    weights <- normalise(matched_weights(sample, shares) + 1e-300)
    x <- centred(x, weights)
    means <- multiply(sample$shares, x, TRUE) / (colSums(sample$shares) + least_count)
    list(
      covariance = multiply(x * weights, x, TRUE) - multiply(means * shares, means, TRUE),
      chance = sum(weights^2)
    )
  })
  variances <- diag(found[[1L]]$covariance + found[[2L]]$covariance) / 2
  differences <- (found[[1L]]$covariance - found[[2L]]$covariance) *
    tcrossprod(inverse_spread(abs(variances)))
  count <- length(columns)
  # Each entry's error has about this variance, and twice that on the diagonal.
  sum(differences^2) > 2 * (found[[1L]]$chance + found[[2L]]$chance) * count * (count + 1)
}

# Two shape samples are reweighted to these `shares` of the populations. Gives the `kind`, its
# `columns` and its `mover`, or NULL if no shape is better than a shift and a scale.
fit_shape <- function(from, to, shares, columns, kind = NULL) {
  samples <- lapply(list(from, to), function(sample) {
    x <- sample$x[, columns, drop = FALSE]
    list(
      x = x, weights = normalise(matched_weights(sample, shares) + 1e-300),
      order = column_orders(x), group = max.col(sample$shares, "first")
    )
  })
  kind <- kind %||% best_shape(samples)
  if (!is.null(kind)) {
    list(kind = kind, columns = columns, mover = do.call(shape_fitters()[[kind]], samples))
  }
}

best_shape <- function(samples) {
  small <- min(lengths(lapply(samples, `[[`, "weights"))) < shape_limits$rows_for_one_split
  found <- add_up(lapply(seq_len(if (small) shape_limits$splits else 1L), shape_evidence, samples))
  # Both are chi-squares on a few parameters a column, so a small gain may be chance.
  margin <- 1 + 2 * effect_charge / sqrt(ncol(samples[[1L]]$x))
  gains <- found["signal", ] - margin * found["noise", ]
  if (max(gains) > 0) names(which.max(gains))
}

# What each shape adds to a shift and a scale is fitted on each half of the samples. The product of
# the two estimates its true size, and their difference its noise.
shape_evidence <- function(split, samples) {
  first <- lapply(samples, function(sample) {
    order(order(sample$group, sin(split * seq_along(sample$group)^2))) %% 2L == 0L
  })
  halves <- lapply(c(TRUE, FALSE), function(side) {
    Map(function(sample, first) {
      replace(sample, "weights", list(normalise(sample$weights * (first == side) + 1e-300)))
    }, samples, first)
  })
  rows <- spaced_places(nrow(samples[[1L]]$x), shape_limits$probe_rows)
  probe <- pick_rows(samples[[1L]]$x, rows)
  unit <- inverse_spread(column_moments(samples[[2L]]$x, samples[[2L]]$weights)$variance)
  weights <- outer(normalise(samples[[1L]]$weights[rows]), unit^2)
  moved <- function(fitter) lapply(halves, function(half) move(do.call(fitter, half), probe))
  plain <- moved(match_moments)
  vapply(shape_fitters(), function(fitter) {
    extras <- Map(`-`, moved(fitter), plain)
    c(
      signal = sum(weights * extras[[1L]] * extras[[2L]]),
      noise = sum(weights * (extras[[1L]] - extras[[2L]])^2) / 4 + 1e-10
    )
  }, numeric(2L))
}

match_moments <- function(from, to) {
  moments <- lapply(list(from, to), function(sample) column_moments(sample$x, sample$weights))
  scale <- sqrt(moments[[2L]]$variance) * inverse_spread(moments[[1L]]$variance)
  scale_mover(moments[[1L]]$mean, scale, moments[[2L]]$mean)
}

# `scaled` are the rows `given`, after their shift and scale.
reshape_columns <- function(shape, given, scaled) {
  if (length(shape$columns) == ncol(given)) {
    return(move(shape$mover, given))
  }
  scaled[, shape$columns] <- move(shape$mover, given[, shape$columns, drop = FALSE])
  scaled
}
