# The `k` rows of `reference` nearest to each row of `rows`: `$index` and `$cost`, nearest first.
nearest <- function(reference, rows, metric = "sqeuclidean", k = 1L) {
  .Call(
    ffi_nearest, list(cost = lazy_cost(reference, rows, metric), k = k),
    progress_bar("Finding neighbours")
  )
}

# For the result of nearest(): weights that fall as this `power` of the distance, from 1 at the
# nearest. A neighbour at distance zero takes all the weight.
neighbour_weights <- function(found, power) {
  ((found$cost[, 1L] + 1e-24) / (found$cost + 1e-24))^(power / 2)
}

# The `k` nearest other rows of each row. Among equal rows, a row need not find itself first.
own_neighbours <- function(points, k) {
  count <- nrow(points)
  k <- as.integer(min(k, count - 1L))
  found <- t(nearest(points, points, k = k + 1L)$index)
  itself <- found == col(found)
  itself[k + 1L, colSums(itself) == 0] <- TRUE
  matrix(found[!itself], count, k, byrow = TRUE)
}
