# Principal components of centred rows.

# With more columns than this for each component, subspace iteration beats a full decomposition.
columns_per_component <- 8L

# The leading `axes` and the `variances` along them: `count` of each, or as many as the rows span.
# Signs make each axis's largest loading positive.
principal_components <- function(rows, count) {
  basis <- if (min(dim(rows)) > columns_per_component * count) {
    leading_axes(list(rows), 2L * count, 6L)
  } else if (ncol(rows) > nrow(rows)) {
    found <- left_singular(rows)
    multiply(rows, found$vectors / by_column(sqrt(found$values), found$vectors), cross = TRUE)
  } else {
    diag(ncol(rows))
  }
  if (ncol(basis) == 0L) basis <- diag(1, ncol(rows), 1L)
  scores <- multiply(rows, basis)
  spectrum <- eigen(multiply(scores, scores, cross = TRUE) / nrow(rows), symmetric = TRUE)
  kept <- seq_len(min(count, ncol(basis)))
  axes <- multiply(basis, spectrum$vectors[, kept, drop = FALSE])
  signs <- sign(axes[cbind(max.col(t(abs(axes)), "first"), kept)])
  list(axes = map_columns(axes, NULL, signs, NULL), variances = pmax(spectrum$values[kept], 0))
}
