# Options, and the parameters of methods. A `setting` is a default and the function that checks a
# user's value, which is called as check(value, ..., arg =, call =).

setting <- function(default, check = NULL, ...) {
  list(default = default, check = check, limits = list(...))
}

choice_setting <- function(...) setting(..1[1L], check_choice, choices = c(...))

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
