#' Distances between samples
#'
#' The distance between two clouds of points, or between all pairs of a list of them. By default it
#' is the exact `p`-Wasserstein distance
#' \deqn{W_p = \left(\min_P \sum_{ij} P_{ij} \|x_i - y_j\|^p\right)^{1/p},}{
#'   W_p = (min sum P_ij |x_i - y_j|^p)^(1/p),}
#' over plans \eqn{P} with row sums `a` and column sums `b`, under the Euclidean norm. Columns count
#' in the units that they come in, so scale them first if those differ.
#'
#' With `entropy > 0` it is the `p`-th root of the Sinkhorn divergence
#' \deqn{OT(x, y) - OT(x, x) / 2 - OT(y, y) / 2,}
#' where \eqn{OT} is the least value of
#' \eqn{\sum_{ij} P_{ij} \|x_i - y_j\|^p + \mathrm{entropy} \, KL(P \mid a b^T)}{
#' sum P_ij |x_i - y_j|^p + entropy KL(P | a b')}, the objective of [ot_solve()]. It is 0 between
#' equal clouds, and tends to \eqn{W_p} as the entropy falls. In many dimensions, two samples of one
#' distribution are far apart in \eqn{W_p}, and closer in the divergence. It need not obey the
#' triangle inequality.
#'
#' With `slices` it is the sliced distance
#' \deqn{\left(\frac{1}{L} \sum_l W_p(x \theta_l, y \theta_l)^p\right)^{1/p},}{
#'   (mean of W_p(x theta_l, y theta_l)^p)^(1/p),}
#' for \eqn{L} random unit vectors \eqn{\theta_l}{theta_l}. Each is uniform on the sphere, and they
#' are drawn in orthogonal groups, which lowers the variance. They follow [set.seed()], and all
#' pairs of a list share them. Its time grows only in proportion to the rows. It is smaller than
#' \eqn{W_p}: for `p = 2`, a shift by \eqn{v} in \eqn{d} columns is at
#' \eqn{\|v\| / \sqrt{d}}{|v| / sqrt(d)}.
#'
#' The pairs of a list are solved side by side, on [ot_threads()] threads.
#'
#' @param x,y Numeric matrices or data frames with a row for each point, or numeric vectors of
#'   points on a line. Columns are matched by name if both have names. Or `x` is a list of two or
#'   more such clouds, and `y` is left out.
#' @param p A number of at least 1; with `entropy`, 1 or 2. For the exact distance, other values
#'   than those need the whole cost matrix in memory, and solve one pair at a time, unless the
#'   points lie on a line.
#' @param a,b Non-negative numeric weights for the rows of `x` and `y`, uniform by default. Each is
#'   normalised to sum to 1. For a list of clouds, `a` is a list of their weights, in the same
#'   order.
#' @param entropy A number of at least 0, in the units of the data to the power `p`.
#' @param slices `NULL`, or a whole number of directions.
#' @return A number, in the units of the data. For a list, a [stats::dist()] object labelled with
#'   its names, which [stats::hclust()] and [stats::cmdscale()] accept.
#' @seealso [ot_barycentre()] to average clouds.
#' @examples
#' ot_distance(c(0, 1), c(3, 4))
#' species <- split(iris[1:4], iris$Species)
#' ot_distance(species$setosa, species$virginica, p = 1)
#' ot_distance(species$setosa, species$virginica, entropy = 0.1)
#'
#' ot_distance(species)
#' set.seed(1)
#' plot(hclust(ot_distance(species, slices = 100)))
#' @export
ot_distance <- function(x, y = NULL, p = 2, a = NULL, b = NULL, entropy = 0, slices = NULL) {
  call <- environment()
  measure <- check_measure(p, entropy, slices, call)
  if (!is_cloud_list(x)) {
    if (is.null(y)) fail("{.arg y} is missing, and {.arg x} is not a list of clouds.", call)
    points <- check_point_pair(x, y, call)
    clouds <- list(new_cloud(points$x, a, "a", call), new_cloud(points$y, b, "b", call))
    return(pair_distances(clouds, measure, call))
  }
  if (!is.null(y) || !is.null(b)) {
    fail("{.arg x} is a list of clouds, so {.arg y} and {.arg b} must be left out.", call)
  }
  if (length(x) < 2L) fail("{.arg x} must hold at least 2 clouds, not {length(x)}.", call)
  check_pair_memory(length(x), call)
  structure(
    pair_distances(check_clouds(x, a, "x", call), measure, call),
    Size = length(x), Labels = names(x), Diag = FALSE, Upper = FALSE, method = measure$name,
    class = "dist"
  )
}

check_measure <- function(p, entropy, slices, call) {
  p <- check_number(p, "p", call, min = 1)
  entropy <- check_number(entropy, "entropy", call, min = 0)
  name <- if (entropy > 0) "sinkhorn" else "wasserstein"
  if (!is.null(slices)) {
    slices <- check_number(slices, "slices", call, min = 1, max = 1e9, whole = TRUE)
    if (entropy > 0) fail("Give {.arg entropy} or {.arg slices}, not both.", call)
    name <- "sliced"
  }
  if (entropy > 0 && !p %in% 1:2) fail("With {.arg entropy}, {.arg p} must be 1 or 2.", call)
  list(name = name, p = p, entropy = entropy, slices = slices)
}

# The distances between all pairs, in the order of a `dist`.
pair_distances <- function(clouds, measure, call) {
  unit <- safe_unit(lapply(clouds, `[[`, "x"))
  clouds <- in_unit(clouds, unit)
  pairs <- all_pairs(length(clouds))
  p <- measure$p
  unit * switch(measure$name,
    wasserstein = exact_distances(clouds, pairs, p, call),
    sinkhorn = divergences(clouds, pairs, p, measure$entropy / unit^(p - 1) / unit, call)^(1 / p),
    sliced = {
      directions <- random_directions(ncol(clouds[[1L]]$x), measure$slices, call)
      sliced_distances(clouds, pairs, p, directions, call)
    }
  )
}

exact_distances <- function(clouds, pairs, p, call) {
  several <- length(clouds) > 2L
  if (several && ncol(clouds[[1L]]$x) == 1L) {
    return(sliced_distances(clouds, pairs, p, matrix(1), call))
  }
  if (several && p %in% 1:2) {
    return(pair_optima(clouds, pairs, p, 0, call)^(1 / p))
  }
  in_turn(pairs, function(first, second) {
    x <- clouds[[first]]
    y <- clouds[[second]]
    wasserstein_in_range(x$x, y$x, p, x$weights, y$weights, call)
  })
}

wasserstein <- function(x, y, p, a, b, call) {
  unit <- safe_unit(list(x, y))
  if (unit == 1) {
    return(wasserstein_in_range(x, y, p, a, b, call))
  }
  unit * wasserstein_in_range(x / unit, y / unit, p, a, b, call)
}

# For points whose squares neither overflow nor vanish.
wasserstein_in_range <- function(x, y, p, a, b, call) {
  cost <- lazy_cost(x, y, power_metric(p))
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
