# Turns users' tables into numeric matrices.
#
# A `schema` lists the predictors. The matrix holds the plain numeric columns first (`numbers`, of
# given `widths`), then numeric terms of the formula, then an indicator for each level of a factor.
# `matrix` says whether the table was one, `fills` whether missing cells are filled in, by the
# `filler`, and `batch_column` where its batches are named. It may also have an `assay`, and a
# `reduction`.

new_schema <- function(source, terms, env, call, arg = "source") {
  if (!is.data.frame(source) && length(terms$calls) == 0L) {
    numbers <- terms$columns %||% if (has_names(colnames(source))) colnames(source)
    count <- if (is.null(numbers)) ncol(source) else length(numbers)
    return(list(numbers = numbers, widths = rep(1L, count), matrix = TRUE))
  }
  source <- as_frame(dense_values(source, arg, call))
  names <- terms$columns %||% names(source)
  columns <- unclass(source)[match_columns(names, names(source), arg, call)]
  numeric <- are_plain_numbers(columns)
  schema <- list(
    numbers = names[numeric], widths = unname(lengths(columns[numeric])) %/% nrow(source),
    matrix = FALSE
  )
  others <- c(lapply(names[!numeric], as.name), terms$calls)
  if (length(others) > 0L) {
    schema$inputs <- intersect(unlist(lapply(others, all.vars)), names(source))
    named <- setdiff(unlist(lapply(others, all.names)), schema$inputs)
    schema$env <- if (length(terms$calls) > 0L) slim_environment(named, env) else baseenv()
    terms <- lapply(others, new_term, source, schema, arg, call)
    schema$terms <- terms[order(vapply(terms, function(term) is.null(term$width), NA))]
  }
  schema
}

# Whether each predictor is one plain numeric column.
has_only_numbers <- function(schema) length(schema$terms) == 0L && all(schema$widths == 1L)

# The same predictors, as another table holds them.
schema_like <- function(schema, data) {
  if (is.null(schema$numbers) && has_names(colnames(data)) && !anyDuplicated(colnames(data))) {
    schema$numbers <- colnames(data)
  }
  schema$matrix <- is.null(schema$numbers) || (has_only_numbers(schema) && !is.data.frame(data))
  schema[c("filler", "batch_column")] <- NULL
  schema
}

# A factor's unused levels are `declared`: they get no column, but another table may have them.
new_term <- function(expr, source, schema, arg, call) {
  name <- if (is.name(expr)) as.character(expr) else deparse1(expr)
  if (!any(all.vars(expr) %in% schema$inputs)) {
    fail("The term {.code {name}} uses no column of {.arg {arg}}.", call)
  }
  value <- evaluate_term(expr, source, schema$inputs, schema$env, arg, call)
  if (is_plain_number(value)) {
    return(list(name = name, expr = stats::makepredictcall(value, expr), width = NCOL(value)))
  }
  value <- check_category(value, sprintf("Column %s of `%s`", some(name), arg), call)
  used <- sort(levels(droplevels(value)), method = "radix")
  list(name = name, expr = expr, levels = used, declared = setdiff(levels(value), used))
}

# A factor with more levels than this, all of them numbers, was read from a file as text.
most_numbered_levels <- 20L

# No message shows a cell, since the column may identify people.
check_category <- function(column, what, call) {
  drop_it <- "Drop it, for instance with a formula such as {.code y ~ . - id}."
  if (!is_category(column) || !is.null(dim(column))) {
    fail(c("{what} is a {.cls {class(column)[1]}}, not numeric or factor.", i = drop_it), call)
  }
  values <- unique(as.character(column[!is.na(column)]))
  number <- "^\\s*[-+<>]?[0-9.,' ]*[0-9][.,]?([eE][-+]?[0-9]+)?\\s*%?\\s*$"
  numbers <- sum(grepl(number, values, useBytes = TRUE)) > length(values) / 2
  if (numbers && (is.character(column) || length(values) > most_numbered_levels)) {
    fail(c(
      "{what} holds numbers as text.",
      i = "Convert it to numbers (check the decimal mark), or to a factor if they are groups.",
      i = "If it is an ID, drop it."
    ), call)
  }
  if (length(values) > max(length(column) / 2, if (is.factor(column)) 5L else 2L)) {
    fail(c("{what} looks like an ID: it has {length(values)} values.", i = drop_it), call)
  }
  as_categories(column, what, call)
}

predictor_names <- function(schema) {
  c(schema$numbers, vapply(schema$terms, `[[`, character(1L), "name"))
}

# The columns that ot_transform() moves, and those that a user's learner sees.
moved_count <- function(schema) ncol(schema$reduction$axes) %||% sum(schema$widths)

measured_count <- function(schema) {
  moved_count(schema) + sum(unlist(lapply(schema$terms, `[[`, "width")))
}

# Where the plain numeric columns are in `data`.
number_places <- function(schema, data, arg, call) {
  found <- colnames(data)
  if (!is.null(schema$numbers) && !is.null(found) && !identical(found, schema$numbers)) {
    advice <- if (arg == "target" && any(found %in% schema$numbers)) {
      '{.code columns = "shared"} uses only the columns that both domains have.'
    }
    return(match_columns(schema$numbers, found, arg, call, advice))
  }
  count <- length(schema$widths)
  if (ncol(data) != count) {
    fail("{.arg {arg}} must have {count} column{?s}, like the source, not {ncol(data)}.", call)
  }
  seq_len(count)
}

dense_values <- function(data, arg, call) {
  if (is_sparse(data)) check_dense_copy(data, arg, call)
  dense_rows(data)
}

encode_numbers <- function(schema, data, arg, call) {
  data <- dense_values(data, arg, call)
  places <- number_places(schema, data, arg, call)
  if (is.matrix(data) && all(schema$widths == 1L)) {
    return(if (identical(places, seq_len(ncol(data)))) data else data[, places, drop = FALSE])
  }
  columns <- unclass(as_frame(data))[places]
  check_plain_numbers(columns, arg, call)
  wrong <- lengths(columns) != schema$widths * as.double(nrow(data))
  if (any(wrong)) {
    fail("Column {some(names(columns)[wrong])} of {.arg {arg}} has the wrong width.", call)
  }
  columns_matrix(columns, nrow(data), rep(names(columns), schema$widths))
}

# A level that the source lacks is equally far from all that it has.
encode_term <- function(term, schema, data, arg, call) {
  value <- evaluate_term(term$expr, data, schema$inputs, schema$env, arg, call)
  if (!is.null(term$width)) {
    return(columns_matrix(list(value), nrow(data), rep(term$name, term$width)))
  }
  what <- sprintf("Column %s of `%s`", some(term$name), arg)
  value <- as_categories(if (is_category(value)) value else as.character(value), what, call)
  check_same_coding(value, c(term$levels, term$declared), what, call)
  places <- match_categories(value, term$levels)
  indicators <- class_indicators(factor_from_codes(places, term$levels))
  indicators[is.na(value), ] <- NA
  `colnames<-`(indicators, rep(term$name, length(term$levels)))
}

encode <- function(schema, data, arg, call) {
  if (!is.null(schema$reduction)) {
    return(encode_components(schema, data, arg, call))
  }
  data <- dense_values(data, arg, call)
  values <- encode_numbers(schema, data, arg, call)
  if (length(schema$terms) == 0L) {
    return(values)
  }
  do.call(
    cbind, c(list(values), lapply(schema$terms, encode_term, schema, as_frame(data), arg, call))
  )
}
