# x %*% y, or crossprod(x, y), for double matrices. A row's result does not depend on the others.
multiply <- function(x, y, cross = FALSE) {
  .Call(ffi_multiply, list(x = x, y = y, cross = cross), NULL)
}

shift_columns <- function(x, shift) map_columns(x, NULL, rep(1, ncol(x)), shift)

# The symmetric matrix with the eigenvectors of `spectrum` and these eigenvalues.
from_spectrum <- function(spectrum, values) spectrum$vectors %*% (values * t(spectrum$vectors))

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
