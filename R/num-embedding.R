# The steps that take rows to a space in which they can be compared.

# For measuring and drawing. Among many columns a quiet one is more often noise than a small unit.
soft_scaling <- function(x, weights) {
  moments <- column_moments(x, weights)
  spread <- sqrt(moments$variance)
  varying <- spread > 1e-14 * abs(moments$mean)
  typical <- or_one(stats::median(spread[varying]))
  list(
    centre = moments$mean,
    spread = if (ncol(x) > 20L) spread + 6 * typical else ifelse(varying, spread, typical)
  )
}

# A column's range is taken without its `count` lowest and highest cells. Cells that lie over half
# that range outside it are brought in to there.
fence_columns <- function(x, count) {
  .Call(ffi_fence_columns, list(x = x, count = as.integer(count)), NULL)
}

# A preparation is a `scaling`, and perhaps `strong` axes with a `knee`.
prepare <- function(preparation, rows) damp(preparation, apply_scaling(rows, preparation$scaling))

# Only what the strongest directions leave unexplained is damped, so structure is not bent.
damp <- function(preparation, rows) {
  if (is.null(preparation$strong)) {
    return(rows)
  }
  explained <- multiply(multiply(rows, preparation$strong), t(preparation$strong))
  .Call(ffi_damp, list(x = rows, centre = explained, knee = preparation$knee), NULL)
}

# NULL stands for keeping every column.
project <- function(rows, axes) if (is.null(axes)) rows else multiply(rows, axes)

# Each row over the root of its squared length plus `offset`.
unit_rows <- function(rows, offset = 0) .Call(ffi_unit_rows, list(x = rows, offset = offset), NULL)

# The matrix that makes a covariance, shrunk by a multiple of its mean eigenvalue, the identity.
whitener <- function(covariance, shrinkage) {
  inverse_root(covariance, shrinkage * max(mean(diag(covariance)), 1e-10))
}

mean_square <- function(x) {
  moments <- column_moments(x, rep(1 / nrow(x), nrow(x)))
  or_one(mean(moments$variance + moments$mean^2))
}

mean_row <- function(rows, weights) drop(multiply(cbind(weights), rows, cross = TRUE))

# Kish's effective sample size.
effective_rows <- function(weights) sum(weights)^2 / sum(weights^2)

# A `similarity` multiplies rows by its `gain`, and adds its `shift`.
similarity <- function(shift, gain = 1) list(gain = gain, shift = shift)

apply_similarity <- function(rows, similarity) {
  map_columns(rows, NULL, rep(similarity$gain, ncol(rows)), similarity$shift)
}

no_move <- function(domain) similarity(numeric(ncol(domain$x)))

# The same move, for rows that have been multiplied by `map`.
mapped_similarity <- function(move, map) {
  similarity(drop(multiply(rbind(move$shift), map)), move$gain)
}
