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
