#' The Wasserstein distance between two samples
#'
#' The exact `p`-Wasserstein distance: the least value of
#' \eqn{(\sum_{ij} P_{ij} \|x_i - y_j\|^p)^{1/p}}{(sum P_ij |x_i - y_j|^p)^(1/p)} over plans \eqn{P}
#' with row sums `a` and column sums `b`, under the Euclidean norm.
#'
#' @inheritParams ot_cost
#' @param p A number of at least 1. Values other than 1 and 2 need the whole cost matrix in memory,
#'   unless the points lie on a line, where any `p` takes only a sort.
#' @param a,b Non-negative numeric weights for the rows of `x` and `y`, uniform by default. Each is
#'   normalised to sum to 1.
#' @return A number, in the units of the data.
#' @examples
#' ot_distance(c(0, 1), c(3, 4))
#' ot_distance(iris[1:50, 1:4], iris[51:100, 1:4], p = 1)
#' @export
ot_distance <- function(x, y, p = 2, a = NULL, b = NULL) {
  call <- environment()
  p <- check_number(p, "p", call, min = 1)
  points <- check_point_pair(x, y, call)
  a <- check_weights(a, nrow(points$x), "a", call)
  b <- check_weights(b, nrow(points$y), "b", call)
  wasserstein(points$x, points$y, p, a, b, call)
}

wasserstein <- function(x, y, p, a, b, call) {
  # A power of two near the extent of the data keeps their squares in range, and rounds nothing.
  ends <- c(value_range(x)[c("min", "max")], value_range(y)[c("min", "max")], recursive = TRUE)
  unit <- 2^ceiling(log2(max(ends) - min(ends)))
  if (unit > 0 && abs(log2(unit)) > 200) {
    return(unit * wasserstein(x / unit, y / unit, p, a, b, call))
  }
  cost <- lazy_cost(x, y, if (p == 2) "sqeuclidean" else "euclidean")
  least_cost <- function(cost) solve_problem(new_problem(cost, a, b), NULL, NULL, call)
  if (p == 1 || p == 2) {
    return(least_cost(cheapest_form(cost, call))$transport_cost^(1 / p))
  }
  if (is_on_line(cost)) {
    moves <- least_cost(cost)$support
    lengths <- abs(x[moves$source] - y[moves$target])
    return(max(lengths) * sum(moves$mass * (lengths / or_one(max(lengths)))^p)^(1 / p))
  }
  distances <- cost_matrix(cost, call)
  # High powers underflow, so measure from the longest move of the last plan until that settles.
  longest <- max(distances)
  while (longest > 0) {
    plan <- least_cost(pmin((distances / longest)^p, 1e100))
    if (plan$transport_cost > 1e-100) {
      return(longest * plan$transport_cost^(1 / p))
    }
    used <- max(distances[cbind(plan$support$source, plan$support$target)])
    longest <- if (used < longest) used else longest * 1e-50^(1 / p)
  }
  0
}

# The 2-Wasserstein distance on at most `most` rows of each side.
sample_distance <- function(x, a, y, b, most, call) {
  source <- thin(x, a, most)
  target <- thin(y, b, most)
  wasserstein(
    x[source$rows, , drop = FALSE], y[target$rows, , drop = FALSE], 2, source$weights,
    target$weights, call
  )
}
