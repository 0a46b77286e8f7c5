# A method is a function `method_<name>()`, in a file of its own, that returns a list of:
#   title             a few words for print()
#   parameters        its settings, which may also replace the default of an option
#   fit               function(pair, settings, call), which returns what new_adaptation() does. It
#                     may add its own `model`, class `shares` and `notes`
# and optionally:
#   defaults          function(pair, settings, call): the defaults that depend on the data
#   grid              function(settings): values for ot_tune(), given those defaults
#   dense             TRUE if it holds whole plan matrices, so that large data must be sampled
#   most_rows         the most rows a side for a dense method, if it needs a lower limit
#   cost_free         TRUE if it uses no cost between the rows
#   estimates_shares  TRUE if `fit` reads `pair$target_shares` itself
find_method <- function(name, call) {
  method <- if (rlang::is_string(name)) get0(paste0("method_", name), topenv(), inherits = FALSE)
  if (is.null(method)) {
    check_choice(name, known_methods(), "method", call)
  }
  c(method(), name = name)
}

known_methods <- function() sub("^method_", "", ls(topenv(), pattern = "^method_"))

settings_of <- function(method) {
  settings <- fit_options()
  settings[names(method$parameters)] <- method$parameters
  settings
}

complete_settings <- function(method, pair, settings, call) {
  fill_in(settings, if (!is.null(method$defaults)) method$defaults(pair, settings, call))
}

settings_in_use <- function(method, settings, model) {
  if (isTRUE(method$cost_free)) {
    settings[c("cost_scale", if (!inherits(model, "ot_nearest_model")) "metric")] <- NULL
  }
  Filter(rlang::is_scalar_atomic, settings)
}

# What a method returns. `moved` is the source in the target's space, on which the learner trains.
new_adaptation <- function(to_target, to_source, moved, plan = NULL, forces_shares = FALSE) {
  list(
    to = list(target = to_target, source = to_source), moved = moved, plan = plan,
    forces_shares = forces_shares
  )
}
