method_sinkhorn <- function() {
  list(
    title = "entropic transport",
    options = cost_options,
    parameters = c(plan_parameters(), list(
      entropy = setting(0.05, check_number, above = 0),
      marginal_penalty = setting(NULL, check_marginal_penalty)
    )),
    grid = function(settings) list(entropy = c(2, 1, 0.5, 0.2, 0.1, 0.05, 0.02)),
    solve = solve_by_plan
  )
}
