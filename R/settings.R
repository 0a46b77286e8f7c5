# The options of ot_adapt() and the parameters of its methods. A `setting` is a default and the
# function that checks a user's value, which is called as check(value, ..., arg =, call =).

setting <- function(default, check = NULL, ...) {
  list(default = default, check = check, limits = list(...))
}

choice_setting <- function(...) setting(..1[1L], check_choice, choices = c(...))

scale_setting <- function(default) {
  choice_setting(unique(c(default, "none", "pooled", "domain", "overall")))
}

# The options that say how to read the data; those that need the data are checked with it.
data_options <- function() {
  list(
    source_weights = setting(NULL),
    target_weights = setting(NULL),
    target_labels = setting(NULL),
    target_shares = setting(NULL),
    outcome = choice_setting("auto", "class", "numeric"),
    na.action = setting("fail", check_na_action)
  )
}

fit_options <- function() {
  list(
    scale = scale_setting("pooled"),
    metric = choice_setting(names(metrics)),
    cost_scale = choice_setting("spread", "max", "none"),
    learner = setting(NULL, check_learner),
    control = setting(ot_control(), check_made_by, class = "ot_control", maker = "ot_control")
  )
}

check_na_action <- function(x, arg, call) {
  actions <- c(na.fail = "fail", na.omit = "omit", na.exclude = "omit")
  for (name in names(actions)) {
    if (identical(x, name) || identical(x, getExportedValue("stats", name))) {
      return(actions[[name]])
    }
  }
  fail("{.arg {arg}} must be {.code na.fail}, {.code na.omit} or {.code na.exclude}.", call)
}

resolve_settings <- function(given, settings, call) {
  values <- lapply(settings, `[[`, "default")
  for (name in intersect(names(given), names(settings))) {
    value <- given[[name]]
    rule <- settings[[name]]
    if (is.null(value)) next
    if (!is.null(rule$check)) {
      value <- do.call(rule$check, c(list(value, arg = name, call = call), rule$limits), TRUE)
    }
    values[[name]] <- value
  }
  values
}

check_setting_names <- function(given, known, method, call) {
  names <- rlang::names2(given)
  if (!all(nzchar(names))) fail("Every argument after {.arg method} must be named.", call)
  if (anyDuplicated(names)) fail("{some(names[duplicated(names)])} is given twice.", call)
  unknown <- setdiff(names, known)
  if (length(unknown) > 0L) {
    whose <- if (is.null(method)) "" else paste(" for method", some(method))
    distance <- utils::adist(unknown[1L], known)
    fail(c(
      "Unknown argument{whose}: {some(unknown)}.",
      i = if (min(distance) <= 2) "Did you mean {.arg {known[which.min(distance)]}}?",
      i = if (min(distance) > 2) "It takes {.arg {known}}."
    ), call)
  }
}

fill_in <- function(settings, defaults) {
  unset <- setdiff(names(defaults), names(settings)[lengths(settings) > 0L])
  settings[unset] <- defaults[unset]
  settings
}
