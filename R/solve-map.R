# The joint estimation of a plan and a map, whose objective ?ot_map gives.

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

# `points` are `x`, `y` and `same_columns`. The result has the `$plan`, and the `$map`, from which
# map_mover() makes a mover.
solve_map <- function(points, problem, settings, init, control, call) {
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
  regression <- list(lambda = settings$lambda_map / ncol(x), factor = 1 / (ncol(y) * weight))
  found <- .Call(ffi_solve_map, c(descent_arguments(problem, init, control, call), regression, list(
    x = centred_x, y = images$blocks[[1L]],
    offset = if (toward_identity) problem$a * images$blocks[[2L]],
    sigma = if (linear) 0 else settings$sigma, bias = settings$bias
  )), progress_bar("Estimating the map"))
  plan <- descent_plan(found$plan, problem, call)
  advice <- NULL
  if (found$lambda > regression$lambda) {
    if (plan$converged) advice <- lambda_advice(found$lambda * ncol(x))
    plan <- under_smaller_lambda(plan, found, regression, problem, control, call)
  }
  list(
    plan = warn_if_short(in_units(plan, weight), advice),
    map = list(
      kernel = settings$kernel, coefficients = images$widen(found$coefficients),
      primal = found$primal, centres = centres, toward_identity = toward_identity,
      sigma = settings$sigma, bias_weights = if (settings$bias && !linear) problem$a
    )
  )
}

# Where rounding would swamp lambda, the map is fitted with a larger one. This judges that map by
# the problem as it was asked. With theta for the ratio of the two, every map's objective is then at
# least theta times the fitted problem's, plus 1 - theta times its transport cost.
under_smaller_lambda <- function(plan, found, regression, problem, control, call) {
  theta <- regression$lambda / found$lambda
  squared_error <- sum((rowSums((found$lambda * found$coefficients)^2) / problem$a)[problem$a > 0])
  map_penalty <- plan$objective - plan$transport_cost - regression$factor * squared_error
  least_cost <- solve_exact(problem, NULL, NULL, call)$objective
  bound <- theta * (plan$objective - plan$gap) + (1 - theta) * least_cost
  plan$objective <- plan$objective - (1 - theta) * map_penalty
  plan$gap <- max(plan$objective - bound, 0)
  plan$converged <- plan$gap <= (control$tol_gap %||% default_gap(problem)) * abs(plan$objective) +
    rounding_share * cost_range(problem$cost)$max
  plan
}

# A gap below this share of the largest cost is that of the raised lambda alone.
rounding_share <- 1e-9

lambda_advice <- function(least) {
  sprintf("A `lambda_map` below %.2g is lost in rounding, so the map was fitted with that.", least)
}

in_units <- function(plan, factor) {
  scaled <- c("objective", "gap")
  plan[scaled] <- lapply(plan[scaled], `*`, factor)
  plan$trace[scaled] <- lapply(plan$trace[scaled], `*`, factor)
  plan
}
