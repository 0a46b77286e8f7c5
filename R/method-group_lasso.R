method_group_lasso <- function() {
  list(
    title = "entropic transport with a group lasso on classes",
    options = cost_options,
    dense = TRUE,
    parameters = penalised_parameters(entropy = 0.05),
    # A group's norm falls as the root of the number of rows that share its mass.
    defaults = function(pair, settings, call) {
      labels <- class_labels(pair, "group_lasso", call)
      list(eta = 0.1 * sqrt(sum(!is.na(labels)) / nlevels(labels)))
    },
    # Circular validation favours a strong class penalty, right or wrong, so the grid holds none.
    grid = function(settings) {
      list(entropy = c(0.5, 0.2, 0.05), eta = settings$eta * c(0.1, 0.3, 1))
    },
    solve = function(pair, settings, start, call) {
      penalty <- pen_group_lasso(pair$source$labels, settings$eta)
      solve_by_plan(pair, settings, start, call, penalty)
    }
  )
}
