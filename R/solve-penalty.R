#' Penalties on a transport plan
#'
#' A penalty adds \eqn{\eta \, \Omega(P)}{eta Omega(P)} to the objective of [ot_solve()]. The first
#' three are those of Courty et al. (2017). With \eqn{I_c} for the source rows of class \eqn{c}:
#'
#' * `pen_group_lasso()` is \eqn{\sum_j \sum_c \|P_{I_c, j}\|_2}{sum over j, c of |P[I_c, j]|_2}. It
#'   is convex, and leads each target row to draw on few classes and on many rows of each. Without
#'   entropy its corners call for Douglas-Rachford splitting, which is slower, above all under very
#'   uneven weights.
#' * `pen_lpl1()` is \eqn{\sum_j \sum_c (\sum_{i \in I_c} P_{ij} + \mathrm{eps})^p}{sum over j, c of
#'   (sum(P[I_c, j]) + eps)^p}. It leads each target row to draw on one class. It is concave, so the
#'   solver finds a local optimum, by majorisation, and `$gap` is `NA`.
#' * `pen_laplacian()` is
#'   \deqn{(1 - \alpha) \, tr(\hat X^T L_s \hat X) / n^2 + \alpha \, tr(\hat Y^T L_t \hat Y) /
#'     m^2,}{ (1 - alpha) tr(Xh' Ls Xh) / n^2 + alpha tr(Yh' Lt Yh) / m^2,}
#'   where \eqn{\hat X = diag(1/a) P Y}{Xh = diag(1/a) P Y} and
#'   \eqn{\hat Y = diag(1/b) P^T X}{Yh = diag(1/b) P' X} are the barycentres, and
#'   \eqn{L = diag(S 1) - S} is the Laplacian of a graph \eqn{S}. It is convex, and keeps neighbours
#'   together. Rows of zero weight leave the graphs, and `x` and `y` are centred at their weighted
#'   means, which matters only with relaxed marginals.
#' * `pen_custom()` is any differentiable function of the plan.
#'
#' @param labels A vector with the class of each source row, `NA` where unknown. Whole numbers are
#'   classes here. An unlabelled row is in no group. In `pen_laplacian()` the labels are optional,
#'   and remove the source's edges between different classes.
#' @param eta A number of at least 0: the weight of the penalty, in the units of the cost.
#' @param p A number above 0 and at most 1.
#' @param eps A positive number, in units of mass. A column of the plan holds `1 / m` of that.
#' @param x,y The source and target points: numeric matrices or data frames.
#' @param alpha A number from 0 to 1: the share of the target's graph.
#' @param k A whole number. By default an edge of weight 1 joins each point to its `k` nearest
#'   neighbours in its own domain.
#' @param source_graph,target_graph Your own square matrices of non-negative edge weights, dense or
#'   from the Matrix package. Each is averaged with its transpose.
#' @param value,gradient Functions of the plan matrix, which return a number and a matrix of the
#'   plan's size.
#' @param convex `TRUE` if you know the penalty to be convex, which makes `$gap` a proven bound.
#' @return An `ot_penalty`, for the `penalty` argument of [ot_solve()].
#' @inherit ot_adapt references
#' @examples
#' set.seed(1)
#' source <- ot_moons(40)
#' target <- ot_moons(50, angle = 30)
#' cost <- ot_cost(source[1:2], target[1:2])
#'
#' plan <- ot_solve(cost, entropy = 0.1, penalty = pen_group_lasso(source$class, eta = 2))
#' plot(plan)
#' ot_solve(cost, entropy = 0.1, penalty = pen_lpl1(source$class, eta = 0.1))
#' ot_solve(cost, penalty = pen_laplacian(source[1:2], target[1:2], eta = 5))
#'
#' squares <- pen_custom(function(p) sum(p^2) / 2, function(p) p, eta = 100, convex = TRUE)
#' ot_solve(cost, entropy = 0.1, penalty = squares)
#' @name penalties
NULL

new_penalty <- function(kind, eta, call, ...) {
  structure(
    list(kind = kind, eta = check_number(eta, "eta", call, min = 0), ...),
    class = "ot_penalty"
  )
}

check_classes <- function(labels, count, call) {
  labels <- check_label_vector(labels, count, "labels", call)
  if (is.numeric(labels) && !is_whole(labels)) {
    fail("{.arg labels} must be classes, but it holds a continuous outcome.", call)
  }
  if (all(is.na(labels))) fail("{.arg labels} is missing in every row.", call)
  droplevels(as_classes(labels))
}

#' @rdname penalties
#' @export
pen_group_lasso <- function(labels, eta) {
  call <- environment()
  new_penalty("group_lasso", eta, call, labels = check_classes(labels, NROW(labels), call))
}

#' @rdname penalties
#' @export
pen_lpl1 <- function(labels, eta, p = 0.5, eps = 1e-3) {
  call <- environment()
  new_penalty(
    "lpl1", eta, call,
    labels = check_classes(labels, NROW(labels), call),
    p = check_number(p, "p", call, above = 0, max = 1),
    eps = check_number(eps, "eps", call, above = 0)
  )
}

#' @rdname penalties
#' @export
pen_laplacian <- function(x, y, eta, alpha = 0.5, k = 8, labels = NULL, source_graph = NULL,
                          target_graph = NULL) {
  call <- environment()
  x <- check_points(x, "x", call)
  y <- check_points(y, "y", call)
  alpha <- check_number(alpha, "alpha", call, min = 0, max = 1)
  k <- check_number(k, "k", call, min = 1, whole = TRUE)
  if (!is.null(labels)) labels <- check_classes(labels, nrow(x), call)
  new_penalty(
    "laplacian", eta, call,
    x = x, y = y, alpha = alpha, labels = labels,
    source_edges = within_classes(graph_edges(source_graph, x, k, "source_graph", call), labels),
    target_edges = graph_edges(target_graph, y, k, "target_graph", call)
  )
}

#' @rdname penalties
#' @export
pen_custom <- function(value, gradient, eta = 1, convex = FALSE) {
  call <- environment()
  new_penalty(
    "custom", eta, call,
    value = check_function(value, "value", call),
    gradient = check_function(gradient, "gradient", call),
    convex = check_flag(convex, "convex", call)
  )
}

#' @export
print.ot_penalty <- function(x, ...) {
  settings <- unclass(x)[intersect(c("eta", "p", "eps", "alpha"), names(x))]
  writeLines(paste0("<ot_penalty> ", x$kind, ", ", describe_settings(settings)))
  invisible(x)
}

check_penalty <- function(penalty, size, call) {
  if (is.null(penalty)) {
    return(NULL)
  }
  check_made_by(penalty, "ot_penalty", "pen_group_lasso", "penalty", call)
  rows <- c(nrow(penalty[["x"]]), if (!is.null(penalty$labels)) length(penalty$labels), size)[1L]
  columns <- nrow(penalty[["y"]]) %||% size[2L]
  if (rows != size[1L] || columns != size[2L]) {
    fail("{.arg penalty} is for a {rows} x {columns} plan, not {size[1]} x {size[2]}.", call)
  }
  penalty
}

# The penalty as compiled code reads it.
describe_penalty <- function(penalty, problem, call) {
  switch(penalty$kind,
    custom = describe_custom(penalty, call),
    laplacian = list(
      kind = "laplacian",
      source = laplacian_side(
        penalty$source_edges, penalty$y, problem$b,
        penalty$eta * (1 - penalty$alpha) / length(problem$a)^2
      ),
      target = laplacian_side(
        penalty$target_edges, penalty$x, problem$a,
        penalty$eta * penalty$alpha / length(problem$b)^2
      )
    ),
    c(
      unclass(penalty),
      list(class = codes_in_order(penalty$labels), classes = nlevels(penalty$labels))
    )
  )
}

laplacian_side <- function(edges, onto, weights, factor) {
  if (factor > 0) {
    onto <- row_span(list(centred(onto, normalise(weights))))$blocks[[1L]]
    c(edges, list(factor = factor, onto = onto))
  }
}

describe_custom <- function(penalty, call) {
  checked <- function(part, wanted, fits) {
    function(plan) {
      result <- penalty[[part]](plan)
      if (inherits(result, "Matrix")) result <- as.matrix(result)
      if (!is.numeric(result) || !fits(result, plan) || !all(is.finite(result))) {
        fail("The penalty's {.arg {part}} must return {wanted}, not {describe(result)}.", call)
      }
      if (is.double(result)) result else as.double(result)
    }
  }
  list(
    kind = "custom", eta = penalty$eta, convex = penalty$convex,
    value = checked("value", "one finite number", function(result, plan) length(result) == 1L),
    gradient = checked("gradient", "a finite matrix of the plan's size", function(result, plan) {
      identical(dim(result), dim(plan))
    })
  )
}

# Classes numbered as they first appear, with 0 for none. Rows grouped by class are then in order.
codes_in_order <- function(labels) match(labels, unique(labels[!is.na(labels)]), nomatch = 0L)
