# (x - from) (own I + the product of `factors`) + to.
affine_mover <- function(from, to, own, factors) {
  structure(list(from = from, to = to, own = own, factors = factors), class = "ot_affine_mover")
}

#' @export
move.ot_affine_mover <- function(mover, rows) {
  rows <- shift_columns(rows, -mover$from)
  moved <- shift_columns(Reduce(multiply, mover$factors, rows), mover$to)
  if (mover$own == 0) moved else moved + mover$own * rows
}

shift_mover <- function(from, to) {
  affine_mover(from, to, 1, list(matrix(0, length(from), 1L), matrix(0, 1L, length(to))))
}

# The symmetric A with A S A = T. For Cholesky factors S = R'R and T = Q'Q it is R^-1 U Q, where U
# is the orthogonal factor of R Q'. Unlike the usual square roots, this squares no condition number.
gaussian_matrix <- function(from, to) {
  parts <- svd(tcrossprod(from$root, to$root))
  backsolve(from$root, tcrossprod(parts$u, parts$v) %*% to$root)
}
