# What the two methods that learn a map, as ot_map() does, have in common.

# The kernel regression takes time in the cube of the rows.
most_kernel_rows <- 4000

learned_map <- function(kernel, title, grid) {
  list(
    title = title,
    options = cost_options,
    dense = TRUE,
    most_rows = if (kernel == "rbf") most_kernel_rows,
    parameters = map_parameters(kernel),
    defaults = function(pair, settings, call) {
      map_defaults(map_points(pair), pair$source$weights, kernel, settings, call)
    },
    grid = grid,
    solve = function(pair, settings, start, call) {
      solved <- solve_pair_map(pair, kernel, settings, start, call)
      new_solution(
        "ot_map_solution",
        maps = list(target = solved$map), plan = solved$plan, forces_shares = TRUE
      )
    },
    solve_back = function(solution, pair, settings, call) {
      pair <- reversed_pair(pair)
      settings <- fill_in(settings, solution$defaults["lambda_plan"])
      defaults <- map_defaults(map_points(pair), pair$source$weights, kernel, settings, call)
      settings <- replace(fill_in(settings, defaults), "cost_scale", "none")
      solution$maps$source <- solve_pair_map(pair, kernel, settings, NULL, call)$map
      solution
    }
  )
}

map_points <- function(pair) list(x = pair$source$x, y = pair$target$x, same_columns = TRUE)

solve_pair_map <- function(pair, kernel, settings, start, call) {
  check_class_masses(pair, call)
  cost <- offered_cost(pair, settings, start, call)
  solve_map(
    map_points(pair), new_problem(cost$values, pair$source$weights, pair$target$weights),
    c(settings, kernel = kernel), start$plan, adaptation_control(settings), call
  )
}

#' @export
solution_mover.ot_map_solution <- function(solution, pair, to, moved = NULL) {
  map_mover(solution$maps[[to]], solved_pair(solution, pair)[[other_side(to)]]$x)
}
