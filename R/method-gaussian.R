method_gaussian <- function() {
  list(
    title = "the transport map between two Gaussians",
    cost_free = TRUE,
    parameters = list(shrinkage = setting(NULL, check_number, min = 0, max = 1)),
    grid = function(settings) list(shrinkage = c(1, 0.5, 0.2, 0.05, 0.01, 0.001)),
    fit = function(pair, settings, call) {
      movers <- gaussian_movers(pair$x, pair$y, pair$a, pair$b, settings$shrinkage)
      new_adaptation(
        movers$target, movers$source, move(movers$target, pair$x), forces_shares = TRUE
      )
    }
  )
}

# With far more columns than rows, the work is done in the span of the rows. Outside it both
# covariances are multiples of the identity, and the map only rescales.
gaussian_movers <- function(x, y, a, b, shrinkage) {
  means <- list(column_moments(x, a)$mean, column_moments(y, b)$mean)
  rows <- list(shift_columns(x, -means[[1L]]), shift_columns(y, -means[[2L]]))
  dim <- ncol(x)
  span <- row_span(rows)
  rows <- span$blocks
  basis <- if (ncol(rows[[1L]]) < dim) span$widen(diag(ncol(rows[[1L]])))
  shapes <- Map(shrunk_covariance, rows, list(a, b), MoreArgs = list(dim, shrinkage))
  one_way <- function(from, to) {
    matrix <- gaussian_matrix(shapes[[from]], shapes[[to]])
    if (is.null(basis)) {
      return(affine_mover(means[[from]], means[[to]], 0, list(matrix)))
    }
    own <- sqrt(shapes[[to]]$floor / shapes[[from]]$floor)
    diag(matrix) <- diag(matrix) - own
    affine_mover(means[[from]], means[[to]], own, list(t(basis), multiply(matrix, basis)))
  }
  # A domain without spread gives no scale to match.
  if (!all(vapply(shapes, `[[`, numeric(1L), "floor") > 0)) {
    shift <- function(from, to) shift_mover(means[[from]], means[[to]])
    return(list(target = shift(1L, 2L), source = shift(2L, 1L)))
  }
  list(target = one_way(1L, 2L), source = one_way(2L, 1L))
}

shift_mover <- function(from, to) {
  affine_mover(from, to, 1, list(matrix(0, length(from), 1L), matrix(0, 1L, length(to))))
}

# `rows` are centred, and may be coordinates in a subspace of `dim` dimensions. `floor` is the
# variance that shrinkage gives to every direction.
shrunk_covariance <- function(rows, weights, dim, shrinkage) {
  covariance <- multiply(rows * weights, rows, cross = TRUE)
  level <- sum(diag(covariance)) / dim
  if (is.null(shrinkage) && level > 0) {
    size <- sum((covariance / level)^2)
    noise <- sum(weights^2) * (sum(weights * (rowSums(rows^2) / level)^2) - size)
    shrinkage <- if (size - dim > noise) noise / (size - dim) else 1
  }
  shrinkage <- max(shrinkage, 1e-9)
  floor <- shrinkage * level
  covariance <- (1 - shrinkage) * covariance + diag(floor, ncol(rows))
  list(root = if (floor > 0) chol(covariance), floor = floor)
}

# The symmetric A with A S A = T. For Cholesky factors S = R'R and T = Q'Q it is R^-1 U Q, where U
# is the orthogonal factor of R Q'. Unlike the usual square roots, this squares no condition number.
gaussian_matrix <- function(from, to) {
  parts <- svd(tcrossprod(from$root, to$root))
  backsolve(from$root, tcrossprod(parts$u, parts$v) %*% to$root)
}
