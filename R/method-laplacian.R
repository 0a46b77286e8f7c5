method_laplacian <- function() {
  list(
    title = "transport that keeps neighbours together",
    options = cost_options,
    dense = TRUE,
    parameters = c(penalised_parameters(entropy = 0.05), list(
      alpha = setting(0.5, check_number, min = 0, max = 1),
      k = setting(8, check_number, min = 1, whole = TRUE)
    )),
    # The penalty is about k / n times a squared length.
    defaults = function(pair, settings, call) {
      squared_length <- cost_spread(pair, lazy_cost(pair$source$x, pair$target$x), call)
      rows <- sqrt(prod(pair_size(pair)))
      list(eta = 0.2 * rows / settings$k / or_one(squared_length))
    },
    grid = function(settings) list(entropy = c(0.5, 0.2, 0.05), eta = settings$eta * c(0.3, 1, 3)),
    solve = function(pair, settings, start, call) {
      penalty <- pen_laplacian(
        pair$source$x, pair$target$x, settings$eta, settings$alpha, settings$k,
        labels = if (is.factor(pair$source$labels)) pair$source$labels
      )
      solve_by_plan(pair, settings, start, call, penalty)
    }
  )
}
