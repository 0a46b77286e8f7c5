# The settings that all methods share, and which of them act.

scale_setting <- function(default) {
  choice_setting(unique(c(default, "none", "pooled", "domain", "overall")))
}

settings_of <- function(method) {
  settings <- list(
    scale = scale_setting("pooled"),
    metric = choice_setting(names(metrics)),
    cost_scale = choice_setting("spread", "max", "none"),
    learner = setting(NULL, check_learner),
    control = setting(ot_control(), check_made_by, class = "ot_control", maker = "ot_control")
  )
  replace(settings, names(method$parameters), method$parameters)
}

data_defaults <- function(method, pair, settings, call) {
  if (!is.null(method$defaults)) method$defaults(pair, settings, call)
}

cost_options <- c("metric", "cost_scale", "control")

optional_options <- c(cost_options, "source_batch", "keep", "pairs")

uses_cost <- function(method) "cost_scale" %in% method$options

# The options that would have no effect on a fit with these `labels`.
idle_options <- function(method, settings, labels) {
  own <- isTRUE(method$own_learner) && is.null(settings$learner)
  by_neighbour <- !is.null(labels) && !own &&
    identical(chosen_learner(settings$learner, labels), "1nn")
  c(
    setdiff(optional_options, c(method$options, if (by_neighbour) "metric")),
    if (is.null(labels)) c("learner", "outcome")
  )
}

# Each option that is `given` must act under at least one of the `methods`.
check_options_act <- function(given, methods, settings, labels, call) {
  if (!any(names(given) %in% c(optional_options, "learner", "outcome"))) {
    return(invisible())
  }
  idle <- Reduce(intersect, lapply(methods, idle_options, settings, labels))
  if (length(methods) == 1L) idle <- setdiff(idle, methods[[1L]]$ignores)
  idle <- intersect(names(Filter(Negate(is.null), given)), idle)
  if (any(idle %in% optional_options)) {
    names <- vapply(methods, `[[`, character(1L), "name")
    fail("{.arg {idle}} {?has/have} no effect under method {some(unname(names))}.", call)
  }
  if (length(idle) > 0L) fail("{.arg {idle}} {?has/have} no effect without {.arg labels}.", call)
}
