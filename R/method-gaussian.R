method_gaussian <- function() {
  list(
    title = "the transport map between two Gaussians",
    parameters = list(shrinkage = setting(NULL, check_number, min = 0, max = 1)),
    grid = function(settings) list(shrinkage = c(1, 0.5, 0.2, 0.05, 0.01, 0.001)),
    solve = solve_gaussian
  )
}

# With far more columns than rows, the work is done in the span of the rows. Outside it both
# covariances are multiples of the identity, and the map only rescales.
solve_gaussian <- function(pair, settings, start, call) {
  domains <- pair[c("source", "target")]
  weights <- lapply(domains, `[[`, "weights")
  means <- lapply(domains, function(domain) column_moments(domain$x, domain$weights)$mean)
  span <- row_span(Map(function(domain, mean) shift_columns(domain$x, -mean), domains, means))
  dim <- ncol(pair$source$x)
  rank <- ncol(span$blocks$source)
  shapes <- Map(shrunk_covariance, span$blocks, weights, MoreArgs = list(dim, settings$shrinkage))
  # A domain without spread gives no scale to match.
  if (shapes$source$floor == 0 || shapes$target$floor == 0) {
    return(mover_solution(
      shift_mover(means$source, means$target), shift_mover(means$target, means$source),
      forces_shares = TRUE
    ))
  }
  maps <- lapply(c(source = "source", target = "target"), function(to) {
    from <- shapes[[other_side(to)]]
    own <- if (rank < dim) sqrt(shapes[[to]]$floor / from$floor) else 0
    list(own = own, matrix = gaussian_matrix(from, shapes[[to]]) - diag(own, rank))
  })
  new_solution(
    "ot_gaussian_solution",
    means = means, maps = maps, basis = if (rank < dim) span$widen(diag(rank)), forces_shares = TRUE
  )
}

#' @export
solution_mover.ot_gaussian_solution <- function(solution, pair, to, moved = NULL) {
  map <- solution$maps[[to]]
  basis <- solution$basis
  factors <- if (is.null(basis)) list(map$matrix) else list(t(basis), map$matrix, basis)
  affine_mover(solution$means[[other_side(to)]], solution$means[[to]], map$own, factors)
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
