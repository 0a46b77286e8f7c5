# Checks of single arguments. Each returns the value in the type that the package works with.

check_dots_empty <- function(..., call) {
  if (...length() == 0L) {
    return(invisible())
  }
  named <- setdiff(...names(), "")
  if (length(named) > 0L) fail("Unknown argument: {some(named)}.", call)
  fail("There are more unnamed arguments than this function takes.", call)
}

describe <- function(x) {
  if (is.atomic(x) && length(x) == 1L) {
    return(some(as.vector(x)))
  }
  if (is.null(x)) "NULL" else sprintf("a <%s> of length %d", class(x)[1L], length(x))
}

# Numbers with a class are read by their value. The bits of an integer64 are not a double's, and
# only its own package can convert them.
without_class <- function(x) {
  if (!is.object(x) || !is.numeric(x)) {
    return(x)
  }
  if (inherits(x, "integer64")) rlang::check_installed("bit64", "to read 64-bit integers.")
  values <- if (inherits(x, "haven_labelled")) without_missing_codes(x) else as.double(x)
  shape <- intersect(c("dim", "dimnames", "names"), names(attributes(x)))
  attributes(values) <- attributes(x)[shape]
  values
}

without_missing_codes <- function(labelled) {
  values <- as.vector(unclass(labelled))
  range <- attr(labelled, "na_range")
  coded <- values %in% attr(labelled, "na_values")
  if (!is.null(range)) coded <- coded | (values >= range[1L] & values <= range[2L])
  replace(values, which(coded), NA)
}

check_number <- function(x, arg, call, min = -Inf, max = Inf, above = -Inf, whole = FALSE,
                         infinite = FALSE) {
  if (missing(x)) fail("{.arg {arg}} is missing, and has no default.", call)
  x <- without_class(x)
  valid <- is.numeric(x) && length(x) == 1L && !is.na(x) &&
    all(x >= min, x <= max, x > above, infinite | is.finite(x), !whole | x == round(x))
  if (!valid) {
    wanted <- paste0(
      if (whole) "a whole number" else "a number",
      if (above > -Inf) paste(" above", above),
      if (min > -Inf) paste(" of at least", min),
      if (max < Inf) paste(" and at most", max)
    )
    fail("{.arg {arg}} must be {wanted}, not {describe(x)}.", call)
  }
  as.double(x)
}

check_flag <- function(x, arg, call) {
  if (!isTRUE(x) && !isFALSE(x)) {
    fail("{.arg {arg}} must be TRUE or FALSE, not {describe(x)}.", call)
  }
  isTRUE(x)
}

check_function <- function(x, arg, call) {
  if (!is.function(x)) fail("{.arg {arg}} must be a function, not {describe(x)}.", call)
  x
}

check_choice <- function(x, choices, arg, call) {
  if (!is.character(x) || length(x) != 1L || !x %in% choices) {
    fail("{.arg {arg}} must be one of {some(choices, 20L)}, not {describe(x)}.", call)
  }
  x
}

check_made_by <- function(x, class, maker, arg, call) {
  if (!inherits(x, class)) {
    fail("{.arg {arg}} must be made by {.fn {maker}}, not {describe(x)}.", call)
  }
  x
}

check_weights <- function(weights, count, arg, call) {
  if (is.null(weights)) {
    return(rep(1 / count, count))
  }
  weights <- without_class(weights)
  if (!is.numeric(weights) || length(weights) != count) {
    fail("{.arg {arg}} must be {count} number{?s}, not {describe(weights)}.", call)
  }
  bad <- which(!is.finite(weights) | weights < 0)
  if (length(bad) > 0L) {
    fail("{.arg {arg}} is negative, missing or infinite at position {some(bad)}.", call)
  }
  if (all(weights == 0)) fail("{.arg {arg}} is zero everywhere.", call)
  as.double(weights)
}

normalise <- function(weights) {
  weights <- weights / max(weights)
  weights / sum(weights)
}
