method_exact <- function() {
  list(
    title = "exact transport",
    options = cost_options,
    parameters = plan_parameters(),
    solve = function(pair, settings, start, call) {
      # Alone, an exact plan is the same in any unit of cost.
      unit_free <- is.null(settings$penalty) && settings$cost_scale == "spread"
      if (unit_free) settings$cost_scale <- "none"
      solve_by_plan(pair, settings, start, call)
    }
  )
}
