# Arithmetic on columns. A scaling is a `centre` and a `spread` for each column, or NULL for none.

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

shift_columns <- function(x, shift) map_columns(x, NULL, NULL, shift)

# `$min` and `$max` of a double array, and whether all of it is `$finite`.
value_range <- function(x) .Call(ffi_value_range, list(x = x), NULL)

# A column that varies only by rounding is constant, and gets the `fallback` spread.
new_scaling <- function(centre, variance, fallback = 1) {
  spread <- sqrt(variance)
  list(centre = centre, spread = ifelse(spread <= 1e-14 * abs(centre), fallback, spread))
}

domain_scaling <- function(moments, weights, fallback = 1) {
  new_scaling(moments$mean, moments$variance / max(1 - sum(weights^2), 1e-12), fallback)
}
