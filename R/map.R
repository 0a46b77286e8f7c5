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
#'   of rows: \eqn{0.1 d_s / n}, times the total variance of `x` for a linear map.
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
  warn_if_short(fit_map(points, problem, c(settings, kernel = kernel), init, control, call))
}

map_parameters <- function(kernel) {
  c(
    list(
      bias = setting(TRUE, check_flag),
      lambda_plan = setting(NULL, check_number, min = 0),
      lambda_map = setting(NULL, check_number, min = 0)
    ),
    if (kernel == "rbf") list(sigma = setting(NULL, check_number, above = 0))
  )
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

map_defaults <- function(points, a, kernel, settings, call) {
  x <- points$x
  unit <- if (kernel == "rbf") 1 else or_one(total_variance(x, a))
  list(
    lambda_plan = if (is.null(settings$lambda_plan)) default_lambda_plan(points),
    lambda_map = 0.1 * ncol(x) * unit * sum(a^2),
    sigma = if (kernel == "rbf") median_distance(x, a, call)
  )
}

median_distance <- function(x, weights, call) {
  sample <- x[thin(x, weights, 300L)$rows, , drop = FALSE]
  distances <- cost_matrix(lazy_cost(sample, sample, "euclidean"), call)
  or_one(stats::median(distances[distances > 0]))
}

# The largest squared distance in the target's space, for which the largest cost stands.
default_lambda_plan <- function(points) {
  from <- if (points$same_columns) points$x else points$y
  4 * or_one(cost_range(lazy_cost(from, points$y))$max) / ncol(points$y)
}

# `points` are `x`, `y` and `same_columns`.
fit_map <- function(points, problem, settings, init, control, call) {
  x <- points$x
  y <- points$y
  linear <- settings$kernel == "linear"
  check_memory(
    matrix_bytes(nrow(x), if (linear && 2 * ncol(x) <= nrow(x)) ncol(x) else nrow(x)) * 2,
    sprintf("A map from %d rows", nrow(x)), "Use fewer rows.", call
  )
  centre <- function(points, weights) {
    if (settings$bias) column_moments(points, weights)$mean else numeric(ncol(points))
  }
  centres <- list(x = centre(x, problem$a), y = centre(y, problem$b))
  centred_x <- shift_columns(x, -centres$x)
  # The driver's cost has weight 1, so the rest of the objective is divided by this.
  weight <- max(settings$lambda_plan, 1e-12 * total_variance(y, problem$b), 1e-100) /
    or_one(cost_range(problem$cost)$max)
  toward_identity <- linear && points$same_columns
  images <- row_span(c(list(shift_columns(y, -centres$y)), if (toward_identity) list(centred_x)))
  found <- .Call(ffi_solve_map, c(descent_arguments(problem, init, control, call), list(
    x = centred_x, y = images$blocks[[1L]],
    offset = if (toward_identity) problem$a * images$blocks[[2L]],
    sigma = if (linear) 0 else settings$sigma, bias = settings$bias,
    lambda = settings$lambda_map / ncol(x), factor = 1 / (ncol(y) * weight)
  )), progress_bar("Estimating the map"))
  found$coefficients <- images$widen(found$coefficients)

  plan <- in_units(descent_plan(found$plan, problem, call), weight)
  mover <- if (linear) {
    linear_mover(found, centred_x, centres, toward_identity)
  } else {
    kernel_mover(x, found$coefficients, settings$sigma, if (settings$bias) problem$a, centres$y)
  }
  structure(
    c(
      unclass(plan)[c(
        "version", "objective", "gap", "converged", "iterations", "trace", "marginal_error"
      )],
      settings[c("kernel", names(map_parameters(settings$kernel)))],
      list(plan = plan, mover = mover, x = x, y = y)
    ),
    class = "ot_map"
  )
}

in_units <- function(plan, factor) {
  scaled <- c("objective", "gap")
  plan[scaled] <- lapply(plan[scaled], `*`, factor)
  plan$trace[scaled] <- lapply(plan$trace[scaled], `*`, factor)
  plan
}

# With more columns than rows, L stays in two thin factors.
linear_mover <- function(found, x, centres, toward_identity) {
  factors <- if (found$primal) {
    list(found$coefficients)
  } else if (ncol(x) > nrow(x)) {
    list(t(x), found$coefficients)
  } else {
    list(multiply(x, found$coefficients, cross = TRUE))
  }
  affine_mover(centres$x, centres$y, as.double(toward_identity), factors)
}
