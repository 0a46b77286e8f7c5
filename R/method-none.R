method_none <- function() {
  list(
    title = "no transport",
    parameters = list(),
    solve = function(pair, settings, start, call) mover_solution(identity_mover(), identity_mover())
  )
}
