method_none <- function() {
  list(
    title = "no transport",
    cost_free = TRUE,
    parameters = list(),
    fit = function(pair, settings, call) new_adaptation(identity_mover(), identity_mover(), pair$x)
  )
}
