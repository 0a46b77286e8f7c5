# Checks the users' data once, and gives the numeric form that everything else works on:
# `x`, `y` (source and target, in their own units), `a`, `b` (weights) and `labels`.

read_domains <- function(inputs, options, call) {
  source <- as_table(inputs$source, "source", call)
  formula <- inputs$formula
  terms <- NULL
  batch_column <- if (rlang::is_string(options$batch)) {
    intersect(options$batch, colnames(inputs$target))
  }
  predictors <- setdiff(colnames(source), batch_column)
  if (any(batch_column %in% colnames(source))) terms <- list(columns = predictors)
  if (!is.null(formula)) {
    if (!has_names(colnames(source))) fail("A formula needs column names in {.arg source}.", call)
    terms <- expand_formula(formula, colnames(source), call)
    terms$columns <- setdiff(terms$columns, batch_column)
  }
  schema <- new_schema(source, terms, environment(formula), call)
  target <- as_table(inputs$target, "target", call, length(schema$widths))
  x <- encode(schema, source, "source", call)
  labels <- read_labels(inputs, terms$response, source, options$outcome, call)
  if (!is.null(labels)) check_labels_apart(labels, x, schema, call)
  y <- encode(schema, target, "target", call)

  rows <- usable_rows(x, options$na.action, "source", call)
  target_rows <- usable_rows(y, options$na.action, "target", call)
  domains <- list(
    schema = schema,
    x = take_rows(x, rows),
    y = take_rows(y, target_rows),
    a = row_weights(options$source_weights, nrow(x), rows, "source_weights", call),
    b = row_weights(options$target_weights, nrow(y), target_rows, "target_weights", call),
    labels = labels[rows],
    target_labels = check_target_labels(options$target_labels, labels, nrow(y), call)[target_rows],
    source_places = match(seq_len(nrow(x)), rows),
    target_places = match(seq_len(nrow(y)), target_rows)
  )
  if (!is.null(labels) && all(is.na(domains$labels) | domains$a == 0)) {
    fail("No usable row of {.arg source} has a label.", call)
  }
  if (!is.null(options$batch)) {
    batch <- read_batch(options$batch, target, "target", call)[target_rows]
    absent <- target_rows[is.na(batch)]
    if (length(absent) > 0L) fail("{.arg batch} is missing in row {some(absent)}.", call)
    domains[c("batch", "batch_column")] <- list(droplevels(batch), batch_column)
  }
  domains$target_shares <- check_target_shares(
    options$target_shares, domains$labels, domains$a, call
  )
  domains
}

read_labels <- function(inputs, response, source, outcome, call) {
  if (is.null(response)) {
    labels <- inputs$labels
    return(if (!is.null(labels)) check_labels(labels, nrow(source), outcome, "labels", call))
  }
  if (!is.null(inputs$labels)) {
    fail("Give the labels in the formula or as {.arg labels}, not both.", call)
  }
  if (is.name(response)) match_columns(as.character(response), colnames(source), "source", call)
  labels <- evaluate_term(
    response, as_frame(source), colnames(source), environment(inputs$formula), "source", call
  )
  check_labels(labels, nrow(source), outcome, deparse1(response), call)
}

usable_rows <- function(x, na_action, arg, call) {
  rows <- seq_len(nrow(x))
  if (na_action == "omit" && anyNA(x)) {
    rows <- which(stats::complete.cases(x))
    if (length(rows) == 0L) fail("Every row of {.arg {arg}} has a missing value.", call)
    x[-rows, ] <- 0
  }
  advice <- if (anyNA(x)) "{.code na.action = na.omit} leaves out rows with missing values."
  check_finite(x, arg, call, advice)
  rows
}

row_weights <- function(weights, count, rows, arg, call) {
  weights <- check_weights(weights, count, arg, call)[rows]
  if (all(weights == 0)) fail("{.arg {arg}} is zero in every complete row.", call)
  normalise(weights)
}
