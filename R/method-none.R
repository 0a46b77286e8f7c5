method_none <- function() {
  list(
    # The baseline is run in loops beside the methods, with their options.
    ignores = cost_options,
    title = "no transport",
    parameters = list(),
    solve = function(pair, settings, start, call) mover_solution(identity_mover(), identity_mover())
  )
}
