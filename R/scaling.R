# Column scaling. A scaling is a `centre` and a `spread` for each column, or NULL for none.

by_column <- function(values, x) rep.int(values, rep.int(nrow(x), length(values)))

# x * multiplier + addend, column by column, after taking off `origin`.
map_columns <- function(x, origin, multiplier, addend) {
  .Call(
    ffi_map_columns, list(x = x, origin = origin, multiplier = multiplier, addend = addend), NULL
  )
}

apply_scaling <- function(x, scaling) {
  if (is.null(scaling)) x else map_columns(x, scaling$centre, 1 / scaling$spread, NULL)
}

undo_scaling <- function(x, scaling) {
  if (is.null(scaling)) x else map_columns(x, NULL, scaling$spread, scaling$centre)
}

# `$mean`, `$variance` and `$kurtosis`, for weights that sum to 1. A constant column has exactly no
# variance.
column_moments <- function(x, weights) {
  .Call(ffi_column_moments, list(x = x, weights = weights), NULL)
}

total_variance <- function(x, weights) sum(column_moments(x, weights)$variance)

centred <- function(x, weights) shift_columns(x, -column_moments(x, weights)$mean)

# A column that varies only by rounding is constant, and gets the `fallback` spread.
new_scaling <- function(centre, variance, fallback = 1) {
  spread <- sqrt(variance)
  list(centre = centre, spread = ifelse(spread <= 1e-14 * abs(centre), fallback, spread))
}

domain_scaling <- function(moments, weights, fallback = 1) {
  new_scaling(moments$mean, moments$variance / max(1 - sum(weights^2), 1e-12), fallback)
}

# The two domains count equally, so that neither their sizes nor the scale of the weights matter.
pooled_scaling <- function(source, target) {
  centre <- (source$mean + target$mean) / 2
  variance <- (source$variance + target$variance) / 2 + (source$mean - centre)^2
  typical <- if (any(variance > 0)) sqrt(mean(variance)) else 1
  new_scaling(centre, variance, typical)
}

# A scaling for each domain. Indicators of factor levels are left as they are.
fit_scaling <- function(domains, scale) {
  if (scale == "none") {
    return(list())
  }
  source <- column_moments(domains$x, domains$a)
  target <- column_moments(domains$y, domains$b)
  pooled <- pooled_scaling(source, target)
  if (scale == "overall") {
    measured <- seq_len(measured_count(domains$schema))
    pooled$spread[] <- or_one(sqrt(mean(pooled$spread[measured]^2)))
  }
  scalings <- list(source = pooled, target = pooled)
  if (scale == "domain") {
    scalings$source <- domain_scaling(source, domains$a, pooled$spread)
    scalings$target <- domain_scaling(target, domains$b, pooled$spread)
  }
  indicator <- seq_along(source$mean) > measured_count(domains$schema)
  lapply(scalings, function(scaling) {
    list(
      centre = replace(scaling$centre, indicator, 0), spread = replace(scaling$spread, indicator, 1)
    )
  })
}
