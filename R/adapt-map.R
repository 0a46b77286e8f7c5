#' Estimate a transport map
#'
#' Learns a plan \eqn{P} together with a map \eqn{T} that follows it, and that moves any new row
#' (Perrot et al. 2016). With \eqn{d_s} and \eqn{d_t} for the numbers of columns, it minimises
#' \deqn{\frac{1}{d_t} \sum_i a_i \|T(x_i) - (P Y)_i / a_i\|^2 +
#'   \lambda_{plan} \frac{\langle P, C \rangle}{\max C} + \lambda_{map} \frac{R(T)}{d_s d_t}.}{
#'   sum_i a_i |T(x_i) - (P Y)_i / a_i|^2 / dt + lambda_plan <P, C> / max(C) +
#'   lambda_map R(T) / (ds dt).}
#'
#' A linear map is \eqn{T(x) = x L + bias}, with \eqn{R = \|L - I\|^2}{R = |L - I|^2}, or
#' \eqn{\|L\|^2}{|L|^2} if the domains have different columns. An RBF map is
#' \eqn{T(x) = k(x, X) L + bias}, with \eqn{R = tr(L^T K L)}{R = tr(L' K L)} and
#' \eqn{k(x, x') = \exp(-\|x - x'\|^2 / (2 \sigma^2))}{k(x, x') = exp(-|x - x'|^2 / (2 sigma^2))}.
#' The bias is never penalised.
#'
#' The best map for a plan is a ridge regression, so the problem is a convex quadratic one in the
#' plan alone. The conditional gradient method of [ot_solve()] solves that, and its gap is the gap
#' of the joint problem. A small `lambda_plan` spreads the plan out, and takes many iterations.
#'
#' @param x,y The source and target: numeric matrices or data frames. Unless `cost` is given, they
#'   must have the same columns.
#' @param kernel `"linear"` or `"rbf"`.
#' @param bias `TRUE` or `FALSE`: whether the map has a constant term.
#' @param lambda_plan A number of at least 0. By default, a unit of squared distance weighs four
#'   times as much in the transport cost as in the fit.
#' @param lambda_map A number of at least 0. The default follows the units and falls with the number
#'   of rows: \eqn{0.1 d_s / n}, times the total variance of `x` for a linear map. One so small
#'   that rounding would swamp it is raised for the fit, and the objective and the gap then judge
#'   that map by the problem as asked.
#' @param sigma A positive number: the width of the RBF kernel. By default, the median distance
#'   between source rows.
#' @param ... Must be empty.
#' @param a,b Non-negative numeric weights for the rows of `x` and `y`, uniform by default.
#' @param cost A numeric matrix or a lazy cost, squared Euclidean by default. `Inf` forbids a pair.
#' @inheritParams ot_solve
#' @return An `ot_map`. It has the `$objective`, `$gap`, `$converged`, `$iterations` and `$trace` of
#'   an [ot_plan], the `$plan` itself, and the parameters that were used.
#'
#'   `predict()` gives a numeric matrix of mapped rows, with `NA` for incomplete ones. `coef()`
#'   gives \eqn{L}, followed by a row for the bias if there is one.
#' @references Perrot, Courty, Flamary and Habrard (2016). Mapping estimation for discrete optimal
#'   transport. *Advances in Neural Information Processing Systems* 29.
#' @examples
#' set.seed(1)
#' x <- matrix(rnorm(200), ncol = 2)
#' y <- x %*% rbind(c(2, 0.5), c(0.5, 1)) + 3
#' map <- ot_map(x, y[sample(100), ])
#' coef(map)
#' predict(map, c(1, 0))
#' plot(map)
#' @export
ot_map <- function(x, y, kernel = c("linear", "rbf"), bias = TRUE, lambda_plan = NULL,
                   lambda_map = NULL, sigma = NULL, ..., a = NULL, b = NULL, cost = NULL,
                   init = NULL, control = ot_control()) {
  call <- environment()
  check_dots_empty(..., call = call)
  if (missing(kernel)) kernel <- "linear"
  kernel <- check_choice(kernel, c("linear", "rbf"), "kernel", call)
  if (kernel == "linear" && !is.null(sigma)) {
    fail("{.arg sigma} has no effect unless {.arg kernel} is {.val rbf}.", call)
  }
  given <- list(bias = bias, lambda_plan = lambda_plan, lambda_map = lambda_map, sigma = sigma)
  settings <- resolve_settings(given, map_parameters(kernel), call)
  points <- check_map_points(x, y, cost, call)
  problem <- new_problem(
    points$cost,
    check_weights(a, nrow(points$x), "a", call), check_weights(b, nrow(points$y), "b", call)
  )
  control <- check_made_by(control, "ot_control", "ot_control", "control", call)
  init <- check_init(if (inherits(init, "ot_map")) init$plan else init, dim(problem$cost), call)
  check_descent_memory(
    dim(problem$cost), "Use fewer rows; {.fn predict} then takes any number.", call
  )
  problem$cost <- cheapest_form(problem$cost, call)
  settings <- fill_in(settings, map_defaults(points, problem$a, kernel, settings, call))
  settings <- c(list(kernel = kernel), settings)
  solved <- solve_map(points, problem, settings, init, control, call)
  report <- c("version", "objective", "gap", "converged", "iterations", "trace", "marginal_error")
  structure(
    c(unclass(solved$plan)[report], settings, list(
      plan = solved$plan, mover = map_mover(solved$map, points$x), x = points$x, y = points$y
    )),
    class = "ot_map"
  )
}

#' @export
migrate.ot_map <- function(x, call) {
  replace(x, c("version", "plan"), list(format_version, upgrade(x$plan, call)))
}

check_map_points <- function(x, y, cost, call) {
  if (is.null(cost)) {
    points <- check_point_pair(x, y, call)
    return(c(points, list(cost = lazy_cost(points$x, points$y), same_columns = TRUE)))
  }
  x <- check_points(x, "x", call)
  y <- check_points(y, "y", call)
  if (!inherits(cost, "ot_lazy_cost")) cost <- check_cost_matrix(cost, call)
  if (nrow(cost) != nrow(x) || ncol(cost) != nrow(y)) {
    fail("{.arg cost} must be {nrow(x)} x {nrow(y)}, not {nrow(cost)} x {ncol(cost)}.", call)
  }
  named <- has_names(colnames(x)) && has_names(colnames(y))
  same <- ncol(x) == ncol(y) && (!named || setequal(colnames(x), colnames(y)))
  if (same) y <- align_columns(y, colnames(x), ncol(x), "y", call)
  list(x = x, y = y, cost = cost, same_columns = same)
}

#' @rdname ot_map
#' @param object An `ot_map`.
#' @param newdata Source rows, as a matrix, a data frame, or a vector for one row. By default, the
#'   rows of `x`.
#' @export
predict.ot_map <- function(object, newdata, ...) {
  call <- environment()
  check_dots_empty(..., call = call)
  object <- upgrade(object, call)
  if (missing(newdata)) newdata <- object$x
  fitted <- new_domain(object$x, schema = new_schema(object$x, NULL, NULL, call))
  rows <- read_rows(read_table(newdata, "newdata", call, fitted$schema), fitted, call = call)
  mapped <- over_batches(rows, function(batch) function(x) move(object$mover, x))
  colnames(mapped) <- colnames(object$y)
  if (is.matrix(newdata)) rownames(mapped) <- rownames(newdata)
  mapped
}

#' @rdname ot_map
#' @export
coef.ot_map <- function(object, ...) {
  call <- environment()
  check_dots_empty(..., call = call)
  object <- upgrade(object, call)
  mover <- object$mover
  if (object$kernel == "rbf") {
    slopes <- mover$coefficients
    bias <- mover$bias
  } else {
    check_memory(
      matrix_bytes(ncol(object$x), ncol(object$y)), "The matrix of coefficients",
      "{.fn predict} works without it.", call
    )
    slopes <- Reduce(multiply, mover$factors)
    diag(slopes) <- diag(slopes) + mover$own
    bias <- mover$to - drop(mover$from %*% slopes)
    rownames(slopes) <- colnames(object$x)
  }
  colnames(slopes) <- colnames(object$y)
  if (object$bias) rbind(slopes, bias = bias) else slopes
}

#' @export
print.ot_map <- function(x, ...) {
  x <- upgrade(x)
  print_fields(sprintf("<ot_map> %s, from %d to %d columns", x$kernel, ncol(x$x), ncol(x$y)), c(
    Rows = sprintf("%d source, %d target", nrow(x$x), nrow(x$y)),
    Settings = describe_settings(unclass(x)[intersect(names(map_parameters("rbf")), names(x))]),
    report_fields(x)
  ))
  invisible(x)
}
