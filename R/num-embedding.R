# The space in which the label-aware methods compare rows. Narrow data are just standardised. Wide
# data are scaled softly, since a quiet column is then more often noise than a small unit; have
# their outlying values damped; and are cut to their leading principal components.

is_wide <- function(x) ncol(x) > 20L

soft_scaling <- function(x, weights) {
  moments <- column_moments(x, weights)
  spread <- sqrt(moments$variance)
  varying <- spread > 1e-14 * abs(moments$mean)
  typical <- or_one(stats::median(spread[varying]))
  list(
    centre = moments$mean,
    spread = if (is_wide(x)) spread + 6 * typical else ifelse(varying, spread, typical)
  )
}

# Returns the `preparation`, and the `rows` of `x` under it.
fit_preparation <- function(x, weights) {
  preparation <- list(scaling = soft_scaling(x, weights))
  rows <- apply_scaling(x, preparation$scaling)
  if (is_wide(x)) {
    preparation$strong <- leading_axes(list(rows), 6L, 2L)
    preparation$knee <- or_one(sqrt(total_variance(rows, weights) / ncol(x))) / 2
  }
  list(preparation = preparation, rows = damp(preparation, rows))
}

prepare <- function(preparation, rows) damp(preparation, apply_scaling(rows, preparation$scaling))

# Only what the strongest directions leave unexplained is damped, so structure is not bent.
damp <- function(preparation, rows) {
  if (is.null(preparation$strong)) {
    return(rows)
  }
  explained <- multiply(multiply(rows, preparation$strong), t(preparation$strong))
  .Call(ffi_damp, list(x = rows, centre = explained, knee = preparation$knee), NULL)
}

most_components <- 128L

# NULL stands for keeping every column.
principal_axes <- function(blocks, most = most_components) {
  count <- min(most_components, max(20L, most))
  if (ncol(blocks[[1L]]) > count) leading_axes(blocks, count, 3L)
}

project <- function(rows, axes) if (is.null(axes)) rows else multiply(rows, axes)

unit_rows <- function(rows, offset = 0) .Call(ffi_unit_rows, list(x = rows, offset = offset), NULL)

# The matrix that makes a covariance, shrunk by a multiple of its mean eigenvalue, the identity.
whitener <- function(covariance, shrinkage) {
  inverse_root(covariance, shrinkage * max(mean(diag(covariance)), 1e-10))
}
