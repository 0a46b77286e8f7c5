# Labels are a factor, for classes, or a double vector. NA marks an unlabelled row.

check_label_vector <- function(labels, count, arg, call) {
  if (is.data.frame(labels) && ncol(labels) == 1L) labels <- labels[[1L]]
  if (!(is_category(labels) || is_plain_number(labels)) || NCOL(labels) != 1L) {
    fail("{.arg {arg}} must be a vector of classes or numbers, not {describe(labels)}.", call)
  }
  if (length(labels) != count) {
    fail("{.arg {arg}} must have {count} value{?s}, one for each row, not {length(labels)}.", call)
  }
  if (is.numeric(labels) && any(is.infinite(labels))) {
    fail("{.arg {arg}} is infinite at position {some(which(is.infinite(labels)))}.", call)
  }
  if (is.factor(labels)) unname(labels) else as.vector(labels)
}

is_whole <- function(values) all(values == round(values), na.rm = TRUE)

# Few whole values are classes. So are many, if they count from the start and most recur.
looks_like_classes <- function(labels) {
  values <- unique(labels[!is.na(labels)])
  count <- length(values)
  numbered <- min(values) %in% -1:1 && max(values) <= 1.25 * count
  recurring <- count <= sum(!is.na(labels)) / 2
  is_whole(values) && (count <= 3L || (recurring && (count <= 20L || numbered)))
}

as_classes <- function(labels) {
  if (is.factor(labels)) {
    named <- which(!is.na(levels(labels)))
    return(factor_from_codes(match(as.integer(labels), named), levels(labels)[named]))
  }
  factor(labels, sort(unique(labels), method = "radix"))
}

check_labels <- function(labels, count, outcome, arg, call) {
  labels <- check_label_vector(labels, count, arg, call)
  if (all(is.na(labels))) fail("{.arg {arg}} is missing in every row.", call)
  if (outcome == "numeric" && !is_plain_number(labels)) {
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

class_indicators <- function(labels) {
  indicators <- matrix(0, length(labels), nlevels(labels), dimnames = list(NULL, levels(labels)))
  known <- which(!is.na(labels))
  indicators[cbind(known, as.integer(labels)[known])] <- 1
  indicators
}

class_totals <- function(labels, weights) vapply(split(weights, labels), sum, numeric(1L))

class_shares <- function(labels, weights) proportions(class_totals(labels, weights))

class_codes <- function(labels) replace(as.integer(labels), is.na(labels), 0L)

# The target's known labels, in the coding of the source's; NULL if none is known.
check_target_labels <- function(known, labels, count, call) {
  if (is.null(known)) {
    return(NULL)
  }
  if (is.null(labels)) fail("{.arg target_labels} needs {.arg labels} for the source too.", call)
  known <- check_label_vector(known, count, "target_labels", call)
  if (all(is.na(known))) {
    return(NULL)
  }
  if (!is.factor(labels)) {
    return(check_labels(known, count, "numeric", "target_labels", call))
  }
  # Numbers are named alike whether they are stored as integers or as doubles.
  codes <- if (is.numeric(known)) {
    match(known, level_numbers(labels), incomparables = NA)
  } else {
    match(as.character(known), levels(labels))
  }
  unseen <- unique(as.character(known[is.na(codes) & !is.na(known)]))
  if (length(unseen) > 0L) {
    fail(c(
      "{.arg target_labels} has class {some(unseen)}, which the source lacks.",
      i = "The source has {some(levels(labels), 10L)}. Only {.code NA} means unknown."
    ), call)
  }
  factor_from_codes(codes, levels(labels))
}

factor_from_codes <- function(codes, levels) {
  attributes(codes) <- list(levels = levels, class = "factor")
  codes
}
