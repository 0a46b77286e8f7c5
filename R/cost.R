#' Costs between two sets of rows
#'
#' Computes the cost of moving each row of `x` to each row of `y`.
#'
#' | `metric` | Cost |
#' |---|---|
#' | `"sqeuclidean"` | \eqn{\sum_k (x_k - y_k)^2} |
#' | `"euclidean"` | its square root |
#' | `"manhattan"` | \eqn{\sum_k \mathrm{abs}(x_k - y_k)} |
#' | `"cosine"` | one minus the cosine of the angle; a row of zeros is at 1 from all other rows |
#'
#' Coordinates are subtracted before they are squared, so a large offset costs no accuracy and equal
#' rows are at exactly 0.
#'
#' @param x,y Numeric matrices or data frames with a row for each point, or numeric vectors of
#'   points on a line. Columns are matched by name if both have names.
#' @param metric A string, from the table below.
#' @param lazy `TRUE` or `FALSE`. A lazy cost keeps the points and computes entries when a solver
#'   needs them, so that memory grows with the number of rows and not with its square.
#' @return A numeric matrix with a row for each row of `x` and a column for each row of `y`. With
#'   `lazy = TRUE`, an `ot_lazy_cost`, which [ot_solve()], [dim()] and [as.matrix()] accept.
#' @examples
#' ot_cost(c(0, 1), c(0, 2, 5))
#' ot_cost(iris[1:3, 1:4], iris[51:52, 1:4], metric = "manhattan")
#' ot_cost(iris[1:4], iris[1:4], lazy = TRUE)
#' @export
ot_cost <- function(x, y, metric = "sqeuclidean", lazy = FALSE) {
  call <- environment()
  metric <- check_choice(metric, names(metrics), "metric", call)
  lazy <- check_flag(lazy, "lazy", call)
  points <- check_point_pair(x, y, call)
  cost <- lazy_cost(points$x, points$y, metric)
  if (lazy) cost else named_cost_matrix(cost, call)
}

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

named_cost_matrix <- function(cost, call) {
  values <- cost_matrix(cost, call)
  dimnames(values) <- dimnames(cost)
  values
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

# The `k` rows of `reference` nearest to each row of `rows`: `$index` and `$cost`, nearest first.
nearest <- function(reference, rows, metric = "sqeuclidean", k = 1L) {
  .Call(
    ffi_nearest, list(cost = lazy_cost(reference, rows, metric), k = k),
    progress_bar("Finding neighbours")
  )
}

#' @export
dim.ot_lazy_cost <- function(x) c(nrow(x$x), nrow(x$y))

#' @export
dimnames.ot_lazy_cost <- function(x) {
  names <- list(rownames(x$x), rownames(x$y))
  if (any(lengths(names) > 0L)) names
}

#' @export
as.matrix.ot_lazy_cost <- function(x, ...) {
  check_dots_empty(..., call = environment())
  named_cost_matrix(x, environment())
}

#' @export
print.ot_lazy_cost <- function(x, ...) {
  writeLines(sprintf("<ot_lazy_cost> %d x %d, %s", nrow(x), ncol(x), x$metric))
  invisible(x)
}
