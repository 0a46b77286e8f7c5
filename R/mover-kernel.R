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
