# A cost is a matrix, a lazy cost between points, or either of those with forbidden classes.

# The codes of the tile kernel's functions. The cosine is half a squared distance on the sphere.
metrics <- c(sqeuclidean = 0L, euclidean = 1L, manhattan = 2L, cosine = 0L)

lazy_cost <- function(x, y, metric = "sqeuclidean", divisor = 1) {
  if (metric == "cosine") {
    x <- on_sphere(x)
    y <- on_sphere(y)
    divisor <- 2 * divisor
  }
  structure(
    list(x = x, y = y, metric = metric, pair_function = metrics[[metric]], factor = 1 / divisor),
    class = "ot_lazy_cost"
  )
}

# Rows of zeros get an axis of their own.
on_sphere <- function(x) {
  size <- rowSums(abs(x))
  x <- cbind(x / (size + (size == 0)), size == 0)
  x / sqrt(rowSums(x^2))
}

cost_matrix <- function(cost, call) {
  if (is.matrix(cost)) {
    return(cost)
  }
  check_memory(
    matrix_bytes(nrow(cost), ncol(cost)),
    sprintf("A %d x %d cost matrix", nrow(cost), ncol(cost)),
    "Use {.code ot_cost(lazy = TRUE)}, which stores only the points.", call
  )
  .Call(ffi_cost_matrix, list(cost = cost), progress_bar("Computing costs"))
}

cost_range <- function(cost) {
  .Call(ffi_cost_range, list(cost = cost), progress_bar("Computing costs"))
}

# Solvers read a cost many times. Storing it pays when entries are dear and the matrix is modest.
cheapest_form <- function(cost, call) {
  stored <- inherits(cost, "ot_lazy_cost") && ncol(cost$x) > 12L &&
    matrix_bytes(nrow(cost), ncol(cost)) <= min(2e9, memory_budget(call) / 2)
  if (stored) cost_matrix(cost, call) else cost
}

# Whether a copy of a stored cost is much quicker than computing it again from these points.
has_dear_entries <- function(points) ncol(points) > 100L

part_of_cost <- function(cost, rows, columns) {
  if (identical(rows, seq_len(nrow(cost))) && identical(columns, seq_len(ncol(cost)))) {
    return(cost)
  }
  if (is.matrix(cost)) {
    return(cost[rows, columns, drop = FALSE])
  }
  cost$x <- cost$x[rows, , drop = FALSE]
  cost$y <- cost$y[columns, , drop = FALSE]
  cost
}

scaled_cost <- function(cost, divisor) {
  if (!is.matrix(cost)) {
    cost$factor <- cost$factor / divisor
  } else if (divisor != 1) {
    cost <- map_columns(cost, NULL, rep(1 / divisor, ncol(cost)), NULL)
  }
  cost
}

# Forbids the pairs whose class codes are both known (above 0) and differ.
class_cost <- function(base, row_class, column_class) {
  structure(
    list(base = base, row_class = row_class, column_class = column_class),
    class = "ot_class_cost"
  )
}

#' @export
dim.ot_class_cost <- function(x) dim(x$base)
