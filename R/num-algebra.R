# x %*% y, or crossprod(x, y), for double matrices. A row's result does not depend on the others.
multiply <- function(x, y, cross = FALSE) {
  .Call(ffi_multiply, list(x = x, y = y, turn_x = cross, turn_y = FALSE), NULL)
}

# tcrossprod(x, y).
row_products <- function(x, y = x) {
  .Call(ffi_multiply, list(x = x, y = y, turn_x = FALSE, turn_y = TRUE), NULL)
}

# A scale to divide by: data without any spread get 1.
or_one <- function(value) if (isTRUE(value > 0)) value else 1

# Below this share of the largest, an eigenvalue of a Gram matrix is rounding error.
least_eigenvalue <- 1e-13

gram_spectrum <- function(gram) {
  spectrum <- eigen(gram, symmetric = TRUE)
  kept <- spectrum$values > max(least_eigenvalue * spectrum$values[1L], 0)
  list(values = spectrum$values[kept], vectors = spectrum$vectors[, kept, drop = FALSE])
}

# The left singular vectors of `x` that are not lost in rounding, and their squared singular values,
# from whichever of the two Gram matrices is smaller.
left_singular <- function(x) {
  if (ncol(x) > nrow(x)) {
    return(gram_spectrum(row_products(x)))
  }
  spectrum <- gram_spectrum(multiply(x, x, TRUE))
  spectrum$vectors <- multiply(
    x, spectrum$vectors / by_column(sqrt(spectrum$values), spectrum$vectors)
  )
  spectrum
}

# With far more columns than rows, the rows of the `blocks` need only as many coordinates as there
# are rows. The result has those `$blocks`, and `$widen()` to give any rows their columns back.
row_span <- function(blocks) {
  counts <- vapply(blocks, nrow, integer(1L))
  if (ncol(blocks[[1L]]) <= 2 * sum(counts)) {
    return(list(blocks = blocks, widen = identity))
  }
  places <- split(seq_len(sum(counts)), rep(seq_along(blocks), counts))
  # eigen() reads only the lower triangle.
  gram <- matrix(0, sum(counts), sum(counts))
  for (i in seq_along(blocks)) {
    for (j in seq_len(i)) gram[places[[i]], places[[j]]] <- row_products(blocks[[i]], blocks[[j]])
  }
  spectrum <- gram_spectrum(gram)
  # Rows of zeros still need one coordinate.
  if (length(spectrum$values) == 0L) spectrum <- list(values = 1, vectors = matrix(0, nrow(gram)))
  sizes <- sqrt(spectrum$values)
  parts <- lapply(places, function(rows) spectrum$vectors[rows, , drop = FALSE])
  list(
    blocks = stats::setNames(lapply(parts, map_columns, NULL, sizes, NULL), names(blocks)),
    widen = function(rows) {
      rows <- map_columns(rows, NULL, 1 / sizes, NULL)
      Reduce(`+`, Map(function(part, x) multiply(row_products(rows, part), x), parts, blocks))
    }
  )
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

# Shifted copies of one fixed, irregular vector.
start_axes <- function(width, count) {
  `dim<-`(rep_len(sin(seq_len(width + 1L)^2), width * count), c(width, count))
}

# A basis that nearly spans the leading right singular vectors of the stacked `blocks`, by
# subspace iteration.
leading_axes <- function(blocks, count, steps) {
  axes <- start_axes(ncol(blocks[[1L]]), count)
  for (step in seq_len(steps)) {
    images <- lapply(blocks, function(x) multiply(x, multiply(x, axes), cross = TRUE))
    axes <- orthonormal(Reduce(`+`, images))
  }
  axes
}

# Row r of the `count` results averages the rows of `values` that the entries (r, column, mass)
# name. It is NaN if there are none.
sparse_means <- function(row, column, mass, values, count) {
  .Call(
    ffi_sparse_means, list(row = row, column = column, mass = mass, values = values, count = count),
    NULL
  )
}
