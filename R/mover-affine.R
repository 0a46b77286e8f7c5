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

# For one square factor, or for the identity plus two thin ones, by Woodbury's formula.
#' @export
reverse.ot_affine_mover <- function(mover) {
  first <- mover$factors[[1L]]
  if (mover$own == 0) {
    return(affine_mover(mover$to, mover$from, 0, list(solve(first, tol = 0))))
  }
  second <- mover$factors[[2L]]
  core <- diag(nrow(second)) + second %*% first
  affine_mover(mover$to, mover$from, 1, list(first, -solve(core, second)))
}

# The transport map between Gaussians with the moments of two lists of `x` and `weights`. Its ridge
# is small next to each column's own variance.
fit_affine <- function(from, to) {
  shapes <- lapply(list(from, to), function(sample) {
    mean <- column_moments(sample$x, sample$weights)$mean
    rows <- shift_columns(sample$x, -mean)
    list(mean = mean, covariance = multiply(rows * sample$weights, rows, cross = TRUE))
  })
  variances <- diag(shapes[[1L]]$covariance) + diag(shapes[[2L]]$covariance)
  ridge <- diag(1e-6 * variances + 1e-20 * or_one(max(variances)), length(variances))
  roots <- lapply(shapes, function(shape) list(root = chol(shape$covariance + ridge)))
  affine_mover(
    shapes[[1L]]$mean, shapes[[2L]]$mean, 0, list(gaussian_matrix(roots[[1L]], roots[[2L]]))
  )
}
