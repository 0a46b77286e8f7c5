# Labels are a factor, for classes, or a double vector. NA marks an unlabelled row.

# A factor for text, and otherwise plain numbers or logicals.
check_label_vector <- function(labels, count, arg, call) {
  if (is.data.frame(labels) && ncol(labels) == 1L) labels <- labels[[1L]]
  if (inherits(labels, "Surv")) {
    fail(c(
      "{.arg {arg}} holds survival times, which can't be labels.",
      i = "Correct the predictors without it, and fit your survival model to those."
    ), call)
  }
  if (!(is_category(labels) || is_plain_number(labels)) || NCOL(labels) != 1L) {
    fail("{.arg {arg}} must be a vector of classes or numbers, not {describe(labels)}.", call)
  }
  if (length(labels) != count) {
    fail("{.arg {arg}} must have {count} value{?s}, one for each row, not {length(labels)}.", call)
  }
  labels <- named_values(labels)
  if (is_category(labels)) {
    return(as_categories(labels, sprintf("`%s`", arg), call))
  }
  if (any(is.infinite(labels))) {
    fail("{.arg {arg}} is infinite at position {some(which(is.infinite(labels)))}.", call)
  }
  # A copy, since a data.table's column may later be edited in place.
  c(as.vector(labels))
}

# Codes that all have value labels, as SPSS and Stata files give them, are a factor of those. So are
# 64-bit integers that a double would round.
named_values <- function(values) {
  if (inherits(values, "haven_labelled")) {
    codes <- without_missing_codes(values)
    names <- attr(values, "labels", exact = TRUE)
    names <- names[names %in% codes[!is.na(codes)]]
    named <- length(names) > 0L && all(codes %in% names | is.na(codes))
    return(if (named) factor(codes, names, names(names)) else codes)
  }
  plain <- suppressWarnings(without_class(values))
  rounded <- inherits(values, "integer64") && any(abs(plain) >= 2^53, na.rm = TRUE)
  if (rounded) as.character(values) else plain
}

is_whole <- function(values) all(values == round(values), na.rm = TRUE)

# Whole numbers are classes if n of them take at most min(20, max(3, n / 2)) distinct values. More
# are ages or counts, and so are a few rows that all differ.
looks_like_classes <- function(labels) {
  values <- unique(labels[!is.na(labels)])
  is_whole(values) && length(values) <= min(20, max(3, sum(!is.na(labels)) / 2))
}

as_classes <- function(labels) if (is.factor(labels)) labels else factor(labels)

check_labels <- function(labels, count, outcome, arg, call) {
  if (outcome == "numeric" && inherits(labels, "haven_labelled")) labels <- without_class(labels)
  labels <- check_label_vector(labels, count, arg, call)
  if (all(is.na(labels))) fail("{.arg {arg}} is missing in every row.", call)
  if (outcome == "numeric" && is.factor(labels)) {
    fail("{.arg {arg}} must be numbers when {.arg outcome} is {.val numeric}.", call)
  }
  classes <- switch(outcome,
    auto = !is.numeric(labels) || looks_like_classes(labels),
    outcome == "class"
  )
  if (classes) as_classes(labels) else as.double(labels)
}

# NA for a class whose name is not a number.
level_numbers <- function(labels) suppressWarnings(as.double(levels(labels)))

# The label's column would let the cost see the answer in the source, and nothing in the target.
check_labels_apart <- function(labels, x, schema, call) {
  known <- which(!is.na(labels))
  codes <- as.double(labels)[known]
  if (ncol(x) == 1L || length(known) < 6L || all(codes == codes[1L])) {
    return(invisible())
  }
  first_row <- x[known[1L], seq_len(measured_count(schema))]
  copies_of <- function(values) {
    alike <- which(first_row == values[1L])
    if (length(alike) > 0L) alike[colSums(x[known, alike, drop = FALSE] != values) %in% 0]
  }
  found <- c(copies_of(codes), if (is.factor(labels)) copies_of(level_numbers(labels)[codes]))
  found <- colnames(x)[found] %||% found
  for (term in if (is.factor(labels)) schema$terms) {
    place <- match(as.character(labels[known]), term$levels)
    if (!anyNA(place) && all(x[, colnames(x) == term$name][cbind(known, place)] %in% 1)) {
      found <- c(found, term$name)
    }
  }
  if (length(found) > 0L) {
    fail(c(
      "Column {some(unique(found))} of {.arg source} holds the labels themselves.",
      i = "Remove it from the predictors."
    ), call)
  }
}

# The target's known labels, in the coding of the source's. Classes that the source lacks follow its
# own levels.
check_target_labels <- function(known, labels, count, call) {
  if (is.null(known)) {
    return(NULL)
  }
  if (is.null(labels)) fail("{.arg target_labels} needs {.arg labels} for the source too.", call)
  if (all(is.na(check_label_vector(known, count, "target_labels", call)))) {
    return(NULL)
  }
  outcome <- if (is.factor(labels)) "class" else "numeric"
  known <- check_labels(known, count, outcome, "target_labels", call)
  if (!is.factor(labels)) {
    return(known)
  }
  # Numbers are the same class however they are written.
  same_number <- match(level_numbers(known), level_numbers(labels), incomparables = NA)
  respelt <- !is.na(same_number) & !levels(known) %in% levels(labels)
  levels(known)[respelt] <- levels(labels)[same_number[respelt]]
  check_same_coding(known, levels(labels), "`target_labels`", call, recoded_share = 1)
  added <- levels(droplevels(known[is.na(match_categories(known, levels(labels)))]))
  check_new_classes(added, call)
  levels <- c(levels(labels), added)
  factor_from_codes(match_categories(known, levels), levels)
}

# Codes such as "unknown" or -1 would otherwise become a class.
check_new_classes <- function(added, call) {
  unknown <- added[tolower(trimmed(added)) %in% c("na", "n/a", "nan", "?", "-", "-1", "unknown")]
  if (length(unknown) > 0L) {
    fail(c(
      "{.arg target_labels} has class {some(unknown)}, which the source lacks.",
      i = "Only {.code NA} means unknown. If it is a class, add it to the levels of {.arg labels}."
    ), call)
  }
}

# Numbers in the order of the levels, "estimate" or NULL.
check_target_shares <- function(shares, labels, weights, call) {
  if (is.null(shares)) {
    return(NULL)
  }
  if (!is.factor(labels)) fail("{.arg target_shares} needs {.arg labels} that are classes.", call)
  if (is.character(shares)) {
    return(check_choice(shares, "estimate", "target_shares", call))
  }
  if (is.matrix(shares)) shares <- drop(shares)
  present <- class_totals(labels, weights) > 0
  classes <- names(shares) %||% levels(labels)[present | length(shares) == nlevels(labels)]
  shares <- check_weights(shares, length(classes), "target_shares", call)
  absent <- setdiff(classes[shares > 0], levels(labels)[present])
  if (length(absent) > 0L) {
    fail("{.arg target_shares} has class {some(absent)}, which the source lacks.", call)
  }
  if (anyDuplicated(classes)) fail("{.arg target_shares} names a class twice.", call)
  shares <- normalise(shares)[match(levels(labels), classes)]
  replace(shares, is.na(shares), 0)
}
