method_lpl1 <- function() {
  list(
    title = "entropic transport with an Lp-L1 penalty on classes",
    options = cost_options,
    dense = TRUE,
    parameters = c(penalised_parameters(entropy = 0.1), list(
      p = setting(0.5, check_number, above = 0, max = 1),
      eps = setting(NULL, check_number, above = 0)
    )),
    # Both follow the mass of one column.
    defaults = function(pair, settings, call) {
      class_labels(pair, "lpl1", call)
      mass <- sum(pair$target$weights^2)
      list(eta = 0.5 * mass^(1 - settings[["p"]]), eps = 0.1 * mass)
    },
    grid = function(settings) list(entropy = c(0.5, 0.2, 0.1), eta = settings$eta * c(0.1, 0.3, 1)),
    solve = function(pair, settings, start, call) {
      penalty <- pen_lpl1(pair$source$labels, settings$eta, settings[["p"]], settings$eps)
      solve_by_plan(pair, settings, start, call, penalty)
    }
  )
}
