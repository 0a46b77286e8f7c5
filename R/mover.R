# A mover is plain data that takes scaled rows of one domain into the other. Each row's result
# depends on that row alone.

move <- function(mover, rows) UseMethod("move")

identity_mover <- function() structure(list(), class = "ot_identity_mover")

#' @export
move.ot_identity_mover <- function(mover, rows) rows

# The `mover` under a plan, and the fitted rows as `moved` by it. With `moved = FALSE` those may be
# left out.
plan_mover <- function(plan, pair, to, moved = TRUE) {
  forward <- to == "target"
  from <- if (forward) pair$x else pair$y
  onto <- if (forward) pair$y else pair$x
  if (!is.null(plan$gibbs) && !forbids_pairs(pair)) {
    mover <- entropic_mover(onto, plan$gibbs[[to]], plan$entropy, pair$metric, pair$divisor)
    return(list(mover = mover, moved = if (moved) entropic_images(mover, from, pair[["cost"]])))
  }
  barycentres <- plan_barycentres(plan, pair, to, onto)
  weights <- (if (forward) pair$a else pair$b) * !is.nan(barycentres[, 1L])
  mover <- displacement_mover(from, barycentres, weights, pair$metric)
  # Rows without mass are moved like new ones.
  if (moved && any(weights == 0)) {
    barycentres[weights == 0, ] <- move(mover, from[weights == 0, , drop = FALSE])
  }
  list(mover = mover, moved = barycentres)
}

# Averages the rows of `values`, which belong to the domain `to`, for each row of the other.
plan_barycentres <- function(plan, pair, to, values) {
  forward <- to == "target"
  if (!is.null(plan$gibbs)) {
    return(entropic_means(pair_lazy_cost(pair, forward), plan$entropy, plan$gibbs[[to]], values))
  }
  if (!is.null(plan$values)) {
    mass <- if (forward) plan$row_mass else plan$column_mass
    return(multiply(plan$values, values, cross = !forward) / mass)
  }
  support <- plan$support
  sparse_means(
    support[[if (forward) "source" else "target"]], support[[to]], support$mass, values,
    dim(plan)[if (forward) 1L else 2L]
  )
}

entropic_means <- function(cost, entropy, potential, values, normalise = TRUE) {
  .Call(ffi_entropic_means, list(
    cost = cost, entropy = entropy, f = potential$offset, shift = potential$shift, values = values,
    normalise = normalise
  ), progress_bar("Moving rows"))
}

# The entropic map: the barycentre of the row that the plan would have for any point.
entropic_mover <- function(points, potential, entropy, metric, divisor) {
  structure(
    c(list(points = points, entropy = entropy, metric = metric, divisor = divisor), potential),
    class = "ot_entropic_mover"
  )
}

#' @export
move.ot_entropic_mover <- function(mover, rows) entropic_images(mover, rows)

# `cost` is that from the rows to the mover's points, if it is at hand.
entropic_images <- function(mover, rows, cost = NULL) {
  stored <- is.matrix(cost) && has_dear_entries(rows)
  cost <- if (stored) t(cost) else lazy_cost(mover$points, rows, mover$metric, mover$divisor)
  entropic_means(cost, mover$entropy, mover, mover$points)
}

# A row moves as its nearest fitted row of some weight did. Equal fitted rows may have gone to
# different places, and offer the mean of those.
displacement_mover <- function(points, barycentres, weights, metric) {
  kept <- which(weights > 0)
  mover <- list(
    points = take_rows(points, kept), images = take_rows(barycentres, kept), metric = metric
  )
  first <- first_equal_row(mover$points)
  if (anyDuplicated(first)) {
    distinct <- which(first == seq_along(first))
    mover$points <- mover$points[distinct, , drop = FALSE]
    mover$images <- sparse_means(
      match(first, distinct), seq_along(first), weights[kept], mover$images, length(distinct)
    )
  }
  structure(mover, class = "ot_displacement_mover")
}

#' @export
move.ot_displacement_mover <- function(mover, rows) {
  displace(mover, displacement_anchors(mover, rows))
}

# Each row's nearest fitted row, and its offset from that.
displacement_anchors <- function(mover, rows) {
  # Under the cosine, rows of one direction are tied, and a fitted row would not find itself.
  metric <- if (mover$metric == "manhattan") "manhattan" else "sqeuclidean"
  index <- nearest(mover$points, rows, metric)$index[, 1L]
  list(index = index, offsets = rows - mover$points[index, , drop = FALSE], points = mover$points)
}

displace <- function(mover, anchors) mover$images[anchors$index, , drop = FALSE] + anchors$offsets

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

# With `weights`, a bias sends the weighted mean of the fitted rows' images to `centre`.
kernel_mover <- function(points, coefficients, sigma, weights, centre) {
  mover <- structure(
    list(points = points, coefficients = coefficients, sigma = sigma, bias = 0 * centre),
    class = "ot_kernel_mover"
  )
  if (!is.null(weights)) mover$bias <- centre - column_moments(move(mover, points), weights)$mean
  mover
}

#' @export
move.ot_kernel_mover <- function(mover, rows) {
  zeros <- numeric(nrow(mover$points))
  shift_columns(entropic_means(
    lazy_cost(mover$points, rows), 2 * mover$sigma^2, list(offset = zeros, shift = zeros),
    mover$coefficients,
    normalise = FALSE
  ), mover$bias)
}
