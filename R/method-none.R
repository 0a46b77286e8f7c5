method_none <- function() {
  list(
    title = "no transport",
    parameters = list(),
    fit = function(pair, settings, call) new_adaptation(identity_mover(), identity_mover(), pair$x)
  )
}
