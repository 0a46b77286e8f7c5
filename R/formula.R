# Formulas are expanded here because terms() needs memory in the square of the number of columns.

# `$response` is an expression or NULL, `$columns` are plain names and `$calls` other expressions.
expand_formula <- function(formula, available, call) {
  response <- if (length(formula) == 3L) formula[[2L]]
  terms <- formula_terms(formula[[length(formula)]], setdiff(available, all.vars(response)), call)
  plain <- vapply(terms, is.character, logical(1L))
  match_columns(as.character(attr(terms, "dropped")), available, "source", call)
  if (length(terms) == 0L) fail("The formula has no predictors.", call)
  list(response = response, columns = as.character(terms[plain]), calls = terms[!plain])
}

is_call_to <- function(expr, names) is.call(expr) && as.character(expr[[1L]])[1L] %in% names

# A long sum nests deeply on its left, so that side is walked in a loop.
formula_terms <- function(expr, dot, call) {
  steps <- list()
  while (is_call_to(expr, c("+", "-"))) {
    steps[[length(steps) + 1L]] <- list(add = is_call_to(expr, "+"), expr = expr[[length(expr)]])
    expr <- if (length(expr) == 3L) expr[[2L]] else 0
  }
  terms <- single_term(expr, dot, call)
  dropped <- NULL
  for (step in rev(steps)) {
    more <- formula_terms(step$expr, dot, call)
    if (step$add) {
      terms[length(terms) + seq_along(more)] <- more
    } else {
      terms <- terms[!terms %in% more]
      dropped <- c(dropped, Filter(is.character, more))
    }
  }
  structure(unique(terms), dropped = dropped)
}

single_term <- function(expr, dot, call) {
  if (is_call_to(expr, "(")) {
    return(formula_terms(expr[[2L]], dot, call))
  }
  if (is_call_to(expr, c(":", "*", "^", "/", "%in%", "|", "offset"))) {
    fail(c(
      "The formula can't hold {.code {deparse1(expr)}}.",
      i = "List the predictors with {.code +}, and write a product as {.code I(a * b)}."
    ), call)
  }
  if (identical(expr, quote(.))) {
    return(as.list(dot))
  }
  if (is.name(expr)) list(as.character(expr)) else if (is.call(expr)) list(expr) else list()
}

# Only the columns in `inputs` are visible, so that no other column of the data is ever read.
evaluate_term <- function(expr, data, inputs, env, arg, call) {
  inputs <- intersect(all.vars(expr), inputs)
  columns <- stats::setNames(unclass(data)[match_columns(inputs, names(data), arg, call)], inputs)
  value <- rlang::try_fetch(eval(expr, columns, env), error = function(error) {
    reason <- conditionMessage(error)
    fail(c("Can't evaluate {.code {deparse1(expr)}} in {.arg {arg}}.", x = "{reason}"), call)
  })
  if (NROW(value) != nrow(data)) {
    fail("{.code {deparse1(expr)}} must give a value for each row of {.arg {arg}}.", call)
  }
  value
}

# Sorts out the two ways to call ot_adapt() and ot_tune(). A leading formula moves the other
# unnamed arguments along by one place.
match_inputs <- function(frame, written, call) {
  slots <- c("source", "target", "labels", "method")
  given <- slots[!vapply(slots, function(slot) eval(call("missing", as.name(slot)), frame), NA)]
  inputs <- mget(given, frame)
  inputs$formula <- frame$formula
  unnamed <- setdiff(given, slots[pmatch(names(written), slots)])
  if (length(unnamed) > 0L && inherits(inputs[[unnamed[1L]]], "formula")) {
    values <- inputs[unnamed]
    inputs[unnamed] <- NULL
    free <- setdiff(c("formula", "source", "target", "method"), names(inputs))
    if (length(values) > length(free)) fail("There are too many unnamed arguments.", call)
    inputs[free[seq_along(values)]] <- values
  }
  if (!is.null(inputs$formula) && !inherits(inputs$formula, "formula")) {
    fail("{.arg formula} must be a formula, not {describe(inputs$formula)}.", call)
  }
  for (domain in c("source", "target")) {
    if (is.null(inputs[[domain]])) fail("{.arg {domain}} is missing.", call)
  }
  inputs
}

# The call as written, with any `...` of the caller filled in.
written_call <- function(call, env) match.call(function(...) NULL, call, envir = env)
