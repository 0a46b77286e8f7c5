# The mover for the `map` that solve_map() found from the rows `x`.
map_mover <- function(map, x) {
  centres <- map$centres
  if (map$kernel == "rbf") {
    return(kernel_mover(x, map$coefficients, map$sigma, map$bias_weights, centres$y))
  }
  # With more columns than rows, L stays in two thin factors.
  factors <- if (map$primal) {
    list(map$coefficients)
  } else if (ncol(x) > nrow(x)) {
    list(t(shift_columns(x, -centres$x)), map$coefficients)
  } else {
    list(multiply(shift_columns(x, -centres$x), map$coefficients, cross = TRUE))
  }
  affine_mover(centres$x, centres$y, as.double(map$toward_identity), factors)
}
