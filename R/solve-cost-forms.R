# A cost is a matrix, an `ot_lazy_cost` between points, or an `ot_class_cost`, which is either of
# those with the pairs of different classes forbidden.

lazy_cost <- function(x, y, metric = "sqeuclidean", divisor = 1) {
  `class<-`(point_pairs(x, y, metric, divisor), "ot_lazy_cost")
}

# Forbids the pairs whose class codes are both known (above 0) and differ.
class_cost <- function(base, row_class, column_class) {
  structure(
    list(base = base, row_class = row_class, column_class = column_class),
    class = "ot_class_cost"
  )
}

#' @export
dim.ot_lazy_cost <- function(x) c(nrow(x$x), nrow(x$y))

#' @export
dim.ot_class_cost <- function(x) dim(x$base)

# The cost without its forbidden classes.
base_cost <- function(cost) if (inherits(cost, "ot_class_cost")) cost$base else cost

# Whether entries are computed from the points `base_cost(cost)$x` and `$y`.
is_lazy <- function(cost) inherits(base_cost(cost), "ot_lazy_cost")

part_of_cost <- function(cost, rows, columns) {
  if (identical(rows, seq_len(nrow(cost))) && identical(columns, seq_len(ncol(cost)))) {
    return(cost)
  }
  UseMethod("part_of_cost")
}

#' @export
part_of_cost.default <- function(cost, rows, columns) cost[rows, columns, drop = FALSE]

#' @export
part_of_cost.ot_lazy_cost <- function(cost, rows, columns) {
  replace(cost, c("x", "y"), list(cost$x[rows, , drop = FALSE], cost$y[columns, , drop = FALSE]))
}

#' @export
part_of_cost.ot_class_cost <- function(cost, rows, columns) {
  class_cost(
    part_of_cost(cost$base, rows, columns), cost$row_class[rows], cost$column_class[columns]
  )
}

transposed_cost <- function(cost) UseMethod("transposed_cost")

#' @export
transposed_cost.default <- function(cost) t(cost)

#' @export
transposed_cost.ot_lazy_cost <- function(cost) replace(cost, c("x", "y"), list(cost$y, cost$x))

#' @export
transposed_cost.ot_class_cost <- function(cost) {
  class_cost(transposed_cost(cost$base), cost$column_class, cost$row_class)
}

scaled_cost <- function(cost, divisor) UseMethod("scaled_cost")

#' @export
scaled_cost.default <- function(cost, divisor) {
  if (divisor == 1) cost else map_columns(cost, NULL, rep(1 / divisor, ncol(cost)), NULL)
}

#' @export
scaled_cost.ot_lazy_cost <- function(cost, divisor) replace(cost, "factor", cost$factor / divisor)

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

# Up to this many columns, computing an entry is as quick as fetching it, and near points can be
# kept side by side.
few_columns <- 12L

# Beyond this, filling a matrix takes longer than the passes over it save.
most_stored_bytes <- 2e9

# Solvers read a cost many times. Storing it pays when entries are dear and the matrix is modest.
pays_to_store <- function(size, columns, call) {
  columns > few_columns &&
    matrix_bytes(size[1L], size[2L]) <= min(most_stored_bytes, memory_budget(call) / 2)
}

cheapest_form <- function(cost, call) {
  stored <- inherits(cost, "ot_lazy_cost") && pays_to_store(dim(cost), ncol(cost$x), call)
  if (stored) cost_matrix(cost, call) else cost
}

# Whether a copy of a stored cost is much quicker than computing it again from these points.
has_dear_entries <- function(points) ncol(points) > 100L
