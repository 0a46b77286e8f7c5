# What the two methods that learn a map with ot_map() have in common.

learned_map <- function(kernel, title, grid) {
  list(
    title = title,
    dense = TRUE,
    # The kernel regression takes time in the cube of the rows.
    most_rows = if (kernel == "rbf") 4000,
    parameters = map_parameters(kernel),
    defaults = function(pair, settings, call) {
      points <- c(pair[c("x", "y")], same_columns = TRUE)
      c(map_defaults(points, pair$a, kernel, settings, call), list(given = settings))
    },
    grid = grid,
    fit = function(pair, settings, call) {
      forward <- map_pair(pair, kernel, settings, call)
      backward <- if (!isTRUE(pair$one_way)) {
        points <- list(x = pair$y, y = pair$x, same_columns = TRUE)
        given <- fill_in(settings$given, settings["lambda_plan"])
        defaults <- map_defaults(points, pair$b, kernel, given, call)
        map_pair(reversed(pair), kernel, fill_in(given, defaults), call)
      }
      plan <- forward$plan
      if (is.factor(pair$labels)) plan$labels <- pair$labels
      new_adaptation(
        forward$mover, backward$mover, move(forward$mover, pair$x), plan,
        forces_shares = TRUE
      )
    }
  )
}

map_pair <- function(pair, kernel, settings, call) {
  check_class_masses(pair, call)
  pair <- with_cost(pair, call)
  warn_if_short(fit_map(
    c(pair[c("x", "y")], same_columns = TRUE), new_problem(pair$cost, pair$a, pair$b),
    c(settings, kernel = kernel), pair$init, adaptation_control(settings), call
  ))
}

reversed <- function(pair) {
  known <- forbids_pairs(pair)
  list(
    x = pair$y, y = pair$x, a = pair$b, b = pair$a, metric = pair$metric, cost_scale = "none",
    labels = if (known) pair$target_labels, target_labels = if (known) pair$labels
  )
}
