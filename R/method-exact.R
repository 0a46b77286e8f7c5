method_exact <- function() {
  list(
    title = "exact transport",
    parameters = plan_parameters(),
    fit = function(pair, settings, call) {
      # Alone, an exact plan is the same in any unit of cost.
      if (is.null(settings$penalty) && pair$cost_scale == "spread") pair$cost_scale <- "none"
      adapt_by_plan(pair, settings, call)
    }
  )
}
