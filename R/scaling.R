# Column scaling. A scaling is a `centre` and a `spread` for each column.

by_column <- function(values, x) rep.int(values, rep.int(nrow(x), length(values)))

apply_scaling <- function(x, scaling) {
  if (is.null(scaling)) x else (x - by_column(scaling$centre, x)) / by_column(scaling$spread, x)
}

undo_scaling <- function(x, scaling) {
  if (is.null(scaling)) x else x * by_column(scaling$spread, x) + by_column(scaling$centre, x)
}

# For weights that sum to 1. Measuring from one of the rows makes a constant column exactly zero.
column_moments <- function(x, weights) {
  origin <- x[which.max(weights), ]
  x <- x - by_column(origin, x)
  mean <- drop(crossprod(weights, x))
  list(mean = origin + mean, variance = pmax(drop(crossprod(weights, x * x)) - mean^2, 0))
}

# A column that varies only by rounding is constant, and keeps its units.
new_scaling <- function(centre, variance, fallback = 1) {
  spread <- sqrt(variance)
  constant <- spread <= 1e-14 * abs(centre)
  list(centre = unname(centre), spread = unname(ifelse(constant, fallback, spread)))
}

unbiased <- function(variance, weights) variance / max(1 - sum(weights^2), 1e-12)

domain_scaling <- function(x, weights) {
  moments <- column_moments(x, weights)
  new_scaling(moments$mean, unbiased(moments$variance, weights))
}
