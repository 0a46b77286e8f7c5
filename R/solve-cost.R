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

named_cost_matrix <- function(cost, call) {
  values <- cost_matrix(cost, call)
  dimnames(values) <- dimnames(cost)
  values
}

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
