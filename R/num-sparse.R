# Sparse rows: a table that is stored as the Matrix package's compressed columns of its transpose,
# which is how containers of cells hold it, and the form in which a row is quick to project.
sparse_rows <- function(transposed) {
  for (class in c("CsparseMatrix", "generalMatrix", "dMatrix")) {
    transposed <- methods::as(transposed, class)
  }
  structure(list(transposed = transposed), class = "ot_sparse_rows")
}

is_sparse <- function(x) inherits(x, "ot_sparse_rows")

#' @export
dim.ot_sparse_rows <- function(x) rev(dim(x$transposed))

#' @export
dimnames.ot_sparse_rows <- function(x) rev(dimnames(x$transposed))

dense_rows <- function(x, columns = NULL) {
  if (!is_sparse(x)) {
    return(x)
  }
  t(as.matrix(if (is.null(columns)) x$transposed else x$transposed[columns, , drop = FALSE]))
}

# crossprod(sparse, dense) + addend, which has a number for each column of the result.
sparse_crossprod <- function(sparse, dense, addend = numeric(ncol(dense))) {
  .Call(ffi_sparse_crossprod, list(
    starts = sparse@p, rows = sparse@i, values = sparse@x, turned = t(dense), addend = addend
  ), progress_bar("Projecting rows"))
}

# The leading principal components of the softly scaled columns of a sample, which has a column for
# each of its rows. A row x has the components (x - centre) diag(1 / spread) axes.
sparse_components <- function(sample, count) {
  centre <- Matrix::rowMeans(sample)
  spread <- sqrt(pmax(Matrix::rowMeans(sample^2) - centre^2, 0))
  spread <- spread + quiet_column_floor * or_one(stats::median(spread[spread > 0]))
  reduction <- list(centre = unname(centre), spread = unname(spread))
  by_feature <- Matrix::t(sample)
  scores <- function(axes) project_sparse(sample, c(reduction, list(axes = axes)))
  basis <- start_axes(nrow(sample), min(count + spare_components, dim(sample)))
  for (step in seq_len(subspace_steps)) {
    # The scores are centred, so the columns need not be.
    basis <- orthonormal(sparse_crossprod(by_feature, scores(basis)) / reduction$spread)
  }
  found <- scores(basis)
  turn <- eigen(multiply(found, found, cross = TRUE), symmetric = TRUE)$vectors
  c(reduction, list(axes = multiply(basis, turn[, seq_len(min(count, ncol(turn))), drop = FALSE])))
}

# Added to each column's spread, in median spreads: a quiet gene is noise, and not a small unit.
quiet_column_floor <- 6

# Subspace iteration converges on its last axes slowly, so it carries a few more than it needs.
spare_components <- 14L

# After this many, components that stand out of the noise no longer change.
subspace_steps <- 5L

# `places` are those of the reduction's columns among the rows of `transposed`.
project_sparse <- function(transposed, reduction, places = seq_len(nrow(transposed))) {
  slopes <- reduction$axes / reduction$spread
  all_slopes <- matrix(0, nrow(transposed), ncol(slopes))
  all_slopes[places, ] <- slopes
  sparse_crossprod(transposed, all_slopes, -drop(reduction$centre %*% slopes))
}
