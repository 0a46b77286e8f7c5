# The codes of the tile kernel's functions. The cosine is half a squared distance on the sphere.
metrics <- c(sqeuclidean = 0L, euclidean = 1L, manhattan = 2L, cosine = 0L)

# Rows of zeros get an axis of their own.
on_sphere <- function(x) {
  size <- rowSums(abs(x))
  x <- cbind(x / (size + (size == 0)), size == 0)
  x / sqrt(rowSums(x^2))
}

# The `metric` between each row of `x` and each of `y`, over `divisor`, as compiled code reads it.
point_pairs <- function(x, y, metric = "sqeuclidean", divisor = 1) {
  if (metric == "cosine") {
    x <- on_sphere(x)
    y <- on_sphere(y)
    divisor <- 2 * divisor
  }
  list(x = x, y = y, metric = metric, pair_function = metrics[[metric]], factor = 1 / divisor)
}

# The `k` rows of `reference` nearest to each row of `rows`: `$index` and `$cost`, nearest first.
nearest <- function(reference, rows, metric = "sqeuclidean", k = 1L) {
  .Call(
    ffi_nearest, list(cost = point_pairs(reference, rows, metric), k = k),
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

neighbour_edges <- function(points, k) {
  neighbours <- own_neighbours(points, k)
  from <- pmin(c(row(neighbours)), c(neighbours))
  to <- pmax(c(row(neighbours)), c(neighbours))
  mutual <- rowSums(neighbours[c(neighbours), , drop = FALSE] == c(row(neighbours))) > 0
  first <- !mutual | c(row(neighbours) < neighbours)
  list(from = from[first], to = to[first], weight = rep(1, sum(first)))
}

# For each row of `index`, the mean of the rows of `values` that it names. A row whose
# distances overflowed has no neighbours, and gets NaN.
neighbour_means <- function(index, values, weights = rep(1, length(index))) {
  if (anyNA(index)) {
    weights[is.na(index)] <- NaN
    index[is.na(index)] <- 1L
  }
  sparse_means(c(row(index)), c(index), c(weights), values, nrow(index))
}
