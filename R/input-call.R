# Sorts out the two ways to call ot_adapt() and ot_tune(). A leading formula moves the other
# unnamed arguments along by one place.
match_inputs <- function(frame, written, dots, call) {
  slots <- intersect(c("source", "target", "labels", "method", "grid"), names(frame))
  given <- slots[!vapply(slots, function(slot) eval(call("missing", as.name(slot)), frame), NA)]
  inputs <- mget(given, frame)
  inputs$formula <- frame$formula
  unnamed <- setdiff(given, slots[pmatch(names(written), slots)])
  if (length(unnamed) > 0L && inherits(inputs[[unnamed[1L]]], "formula")) {
    loose <- !nzchar(rlang::names2(dots))
    values <- c(inputs[unnamed], dots[loose])
    dots <- dots[!loose]
    inputs[unnamed] <- NULL
    free <- setdiff(c("formula", slots), c("labels", names(inputs)))
    if (length(values) > length(free)) fail("There are too many unnamed arguments.", call)
    inputs[free[seq_along(values)]] <- values
  }
  if (!is.null(inputs$formula) && !inherits(inputs$formula, "formula")) {
    fail("{.arg formula} must be a formula, not {describe(inputs$formula)}.", call)
  }
  for (domain in c("source", "target")) {
    if (is.null(inputs[[domain]])) fail("{.arg {domain}} is missing.", call)
  }
  c(inputs, list(dots = dots))
}

# The call as written, with any `...` of the caller filled in.
written_call <- function(call, env) match.call(function(...) NULL, call, envir = env)
