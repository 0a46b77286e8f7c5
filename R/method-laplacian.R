method_laplacian <- function() {
  list(
    title = "transport that keeps neighbours together",
    dense = TRUE,
    parameters = c(penalised_parameters(entropy = 0.05), list(
      alpha = setting(0.5, check_number, min = 0, max = 1),
      k = setting(8, check_number, min = 1, whole = TRUE)
    )),
    # The penalty is about k / n times a squared length.
    defaults = function(pair, settings, call) {
      squared_length <- cost_spread(pair, lazy_cost(pair$x, pair$y), call)
      rows <- sqrt(nrow(pair$x) * as.double(nrow(pair$y)))
      list(eta = 0.2 * rows / settings$k / or_one(squared_length))
    },
    grid = function(settings) list(entropy = c(0.5, 0.2, 0.05), eta = settings$eta * c(0.3, 1, 3)),
    fit = function(pair, settings, call) {
      penalty <- pen_laplacian(
        pair$x, pair$y, settings$eta, settings$alpha, settings$k,
        labels = if (is.factor(pair$labels)) pair$labels
      )
      adapt_by_plan(pair, settings, call, penalty)
    }
  )
}
