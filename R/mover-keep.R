# Covariates whose effect a correction must keep. The effect is estimated within batches, taken out
# of each row before it is corrected, and put back after. New rows need not bring their covariates:
# how a row's differ from its batch's mean is predicted from the row itself, by the best linear
# predictor.

# `xs`, `covariates` and `weights` have an entry for each batch. `$shared` has the `reader` and
# `writer`, whose product is the effect within a batch; the `slopes`; the columns that are `exact`
# functions of the covariates; and each batch's mean `covariates` and `readings`. With sparse
# columns there are also their `$relative` slopes, and all rows' `$covariates` to match.
fit_kept_effects <- function(xs, covariates, weights, support) {
  weights <- lapply(weights, `/`, sum(unlist(weights)))
  sizes <- vapply(weights, sum, numeric(1L))
  moments <- function(blocks) Map(column_moments, blocks, lapply(weights, normalise))
  average <- function(parts, name) add_up(Map(`*`, lapply(parts, `[[`, name), sizes))
  x_moments <- moments(xs)
  own <- moments(covariates)
  within <- Map(function(batch, own) shift_columns(batch, -own$mean), covariates, own)
  # In these coordinates the covariates are uncorrelated within batches, with variance 1.
  scatter <- add_up(Map(function(k, w) multiply(k * w, k, TRUE), within, weights))
  whiten <- inverse_root(scatter, 0)
  slopes <- multiply(whiten, add_up(Map(function(k, w, x, moments) {
    multiply(k * w, shift_columns(x, -moments$mean), TRUE)
  }, within, weights, xs, x_moments)), TRUE)

  variance <- average(x_moments, "variance")
  noise <- variance - colSums(slopes^2)
  exact <- noise < 1e-9 * variance
  precision <- inverse_spread(pmax(noise, 1e-9 * variance))^2
  # A direction with no evident effect would read only noise, and shield it from correction.
  residuals <- Map(function(k, w, x, moments) {
    rows <- thin(x, w, ceiling(residual_rows * sum(w)))$rows
    fitted <- multiply(multiply(take_rows(k, rows), whiten), slopes)
    map_columns(take_rows(x, rows) - fitted, moments$mean, sqrt(precision), NULL)
  }, within, weights, xs, x_moments)
  scaled <- function(rows) map_columns(rows, NULL, sqrt(precision), NULL)
  weighed <- scaled(over_correlation(scaled(slopes), do.call(rbind, residuals)))
  spectrum <- eigen(row_products(weighed, slopes), TRUE)
  dof <- max(sum(precision > 0), 1L)
  rows <- 1 / sum(unlist(weights)^2)
  evident <- effect_probability(rows * spectrum$values / dof, min(dof, embedding_axes)) > 0.5
  writer <- crossprod(spectrum$vectors[, evident, drop = FALSE], slopes)
  # An effect that is weak beside the noise is read only in part, so the noise is still rescaled.
  reader <- crossprod(weighed, spectrum$vectors[, evident, drop = FALSE])
  reader <- reader / by_column(1 + spectrum$values[evident], reader)
  # Sparse columns are only multiplied, which keeps a relative effect. They need no taking out, but
  # their means must be compared at equal covariates.
  sparse <- has_flag(support, "sparse")
  only <- function(slopes, multiplier) map_columns(slopes, NULL, as.double(multiplier), NULL)
  centre <- average(own, "mean")
  whitened <- function(covariates) multiply(shift_columns(covariates, -centre), whiten)
  list(
    shared = list(
      reader = reader, writer = only(writer, !sparse), slopes = only(slopes, !sparse),
      exact = exact,
      covariates = lapply(own, function(batch) whitened(t(batch$mean))),
      readings = lapply(x_moments, function(batch) drop(batch$mean %*% reader))
    ),
    relative = if (any(sparse)) only(slopes, sparse * inverse_spread(average(x_moments, "mean")^2)),
    covariates = if (any(sparse)) lapply(covariates, whitened)
  )
}

# The residuals' correlations are those of a few factors, which so many rows show well.
residual_rows <- 1000
most_residual_factors <- 8L

# `rows` times the inverse of the correlation matrix of the standardised `residuals`. Without it, a
# factor that all columns share, such as size, would be read as the covariates' effect.
over_correlation <- function(rows, residuals) {
  count <- min(most_residual_factors, ncol(residuals) - 1L, nrow(residuals) %/% 10L)
  if (count == 0L) {
    return(rows)
  }
  found <- principal_components(residuals, count)
  total <- sum(residuals^2) / nrow(residuals)
  rest <- max((total - sum(found$variances)) / (ncol(rows) - length(found$variances)), 1e-4)
  shares <- 1 - rest / pmax(found$variances, rest)
  along <- map_columns(multiply(rows, found$axes), NULL, shares, NULL)
  (rows - row_products(along, found$axes)) / rest
}

# What the correction of batch `b` needs of the shared effects.
kept_part <- function(kept, b) {
  if (!is.null(kept)) {
    c(kept[c("reader", "writer", "exact")], list(
      reading = kept$readings[[b]], offset = drop(kept$covariates[[b]] %*% kept$slopes)
    ))
  }
}

# A linear effect can predict a negative mean for a sparse column.
least_kept_factor <- 0.05

# The populations' `moments`, as they would be at the overall mean of the `covariates`.
at_mean_covariates <- function(moments, covariates, relative) {
  factors <- pmax(1 + multiply(covariates, relative), least_kept_factor)
  moments$mean <- moments$mean / factors
  moments$variance <- moments$variance / factors
  moments
}

# The effect of the rows' covariates, beyond that of their batch's mean.
kept_effect <- function(kept, rows) {
  if (ncol(kept$reader) == 0L) {
    return(0)
  }
  multiply(shift_columns(multiply(rows, kept$reader), -kept$reading), kept$writer)
}

without_kept <- function(kept, rows, effect = kept_effect(kept, rows)) {
  if (is.null(kept)) {
    return(rows)
  }
  map_columns(rows - effect, kept$offset, as.double(!kept$exact), NULL)
}

with_kept <- function(kept, rows, effect) {
  if (is.null(kept)) rows else shift_columns(rows, kept$offset) + effect
}
