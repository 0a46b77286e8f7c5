# x %*% y, or crossprod(x, y), for double matrices. A row's result does not depend on the others.
multiply <- function(x, y, cross = FALSE) {
  .Call(ffi_multiply, list(x = x, y = y, cross = cross), NULL)
}

# A scale to divide by: data without any spread get 1.
or_one <- function(value) if (isTRUE(value > 0)) value else 1

shift_columns <- function(x, shift) map_columns(x, NULL, rep(1, ncol(x)), shift)

# The left singular vectors of `x` that are not lost in rounding, and their squared singular values,
# from whichever of the two Gram matrices is smaller.
left_singular <- function(x) {
  wide <- ncol(x) > nrow(x)
  spectrum <- eigen(if (wide) tcrossprod(x) else crossprod(x), symmetric = TRUE)
  kept <- spectrum$values > 1e-13 * spectrum$values[1L] & spectrum$values > 0
  values <- spectrum$values[kept]
  vectors <- spectrum$vectors[, kept, drop = FALSE]
  if (!wide) vectors <- x %*% (vectors / by_column(sqrt(values), vectors))
  list(values = values, vectors = vectors)
}

# The W with W' (x + ridge I) W = I.
inverse_root <- function(x, ridge) {
  .Call(ffi_inverse_root, list(x = x + diag(ridge, nrow(x))), NULL)
}

# Columns that depend on the earlier ones come out as about zero.
orthonormal <- function(x) {
  gram <- multiply(x, x, cross = TRUE)
  multiply(x, inverse_root(gram, 1e-11 * or_one(max(gram))))
}

# A basis that nearly spans the leading right singular vectors of the stacked `blocks`, by
# subspace iteration. It starts from shifted copies of one fixed, irregular vector.
leading_axes <- function(blocks, count, steps) {
  width <- ncol(blocks[[1L]])
  axes <- rep_len(sin(seq_len(width + 1L)^2), width * count)
  dim(axes) <- c(width, count)
  for (step in seq_len(steps)) {
    axes <- orthonormal(
      Reduce(`+`, lapply(blocks, function(x) multiply(x, multiply(x, axes), TRUE)))
    )
  }
  axes
}

# Row r of the `count` results averages the rows of `values` that the entries (r, column, mass)
# name.
sparse_means <- function(row, column, mass, values, count) {
  .Call(
    ffi_sparse_means, list(row = row, column = column, mass = mass, values = values, count = count),
    NULL
  )
}
