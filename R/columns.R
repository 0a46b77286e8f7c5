# Turns users' tables into numeric matrices, and back.
#
# A `schema` lists the predictors. The matrix holds the plain numeric columns first (`numbers`, of
# given `widths`), then numeric terms of the formula, then an indicator for each level of a factor.

as_table <- function(x, arg, call, columns = 1L) {
  if (!is.data.frame(x)) {
    return(as_numeric_matrix(as_row_if_vector(x, columns), arg, call))
  }
  if (nrow(x) == 0L) fail("{.arg {arg}} has no rows.", call)
  x
}

as_frame <- function(x) if (is.data.frame(x)) x else as.data.frame(x)

is_category <- function(column) is.factor(column) || is.character(column)

new_schema <- function(source, terms, env, call) {
  if (ncol(source) == 0L) fail("{.arg source} has no columns.", call)
  if (is.matrix(source) && length(terms$calls) == 0L) {
    numbers <- terms$columns %||% if (has_names(colnames(source))) colnames(source)
    count <- if (is.null(numbers)) ncol(source) else length(numbers)
    return(list(numbers = numbers, widths = rep(1L, count), matrix = TRUE))
  }
  source <- as_frame(source)
  names <- terms$columns %||% names(source)
  columns <- unclass(source)[match_columns(names, names(source), "source", call)]
  numeric <- are_plain_numbers(columns)
  schema <- list(
    numbers = names[numeric], widths = unname(lengths(columns[numeric])) %/% nrow(source),
    matrix = FALSE
  )
  others <- c(lapply(names[!numeric], as.name), terms$calls)
  if (length(others) > 0L) {
    schema$inputs <- intersect(unlist(lapply(others, all.vars)), names(source))
    schema$env <- if (length(terms$calls) > 0L) env else baseenv()
    terms <- lapply(others, new_term, source, schema, call)
    schema$terms <- terms[order(vapply(terms, function(term) is.null(term$width), NA))]
  }
  schema
}

new_term <- function(expr, source, schema, call) {
  value <- evaluate_term(expr, source, schema$inputs, schema$env, "source", call)
  name <- if (is.name(expr)) as.character(expr) else deparse1(expr)
  if (is_plain_number(value)) {
    return(list(name = name, expr = stats::makepredictcall(value, expr), width = NCOL(value)))
  }
  check_category(value, name, call)
  list(name = name, expr = expr, levels = sort(unique(as.character(value)), method = "radix"))
}

check_category <- function(column, name, call) {
  drop_it <- "Drop it, for instance with a formula such as {.code y ~ . - id}."
  if (!is_category(column) || !is.null(dim(column))) {
    fail(c(
      "Column {some(name)} of {.arg source} is a {.cls {class(column)[1]}}, not numeric or factor.",
      i = drop_it
    ), call)
  }
  values <- unique(as.character(column[!is.na(column)]))
  numeric <- grepl("^\\s*[-+<>]?[0-9.,' ]*[0-9][.,]?([eE][-+]?[0-9]+)?\\s*%?\\s*$", values)
  if (sum(numeric) > length(values) / 2 && (is.character(column) || length(values) > 20L)) {
    fail(c(
      "Column {some(name)} of {.arg source} holds numbers as text, such as {some(values, 2L)}.",
      i = "Convert it to numbers (check the decimal mark), or with {.fn factor} if they are groups."
    ), call)
  }
  if (length(values) > max(length(column) / 2, if (is.factor(column)) 5L else 2L)) {
    fail(c(
      "Column {some(name)} of {.arg source} looks like an ID: it has {length(values)} values.",
      i = drop_it
    ), call)
  }
}

predictor_names <- function(schema) {
  c(schema$numbers, vapply(schema$terms, `[[`, character(1L), "name"))
}

# The columns that ot_transform() moves, and those that a user's learner sees.
moved_count <- function(schema) sum(schema$widths)

measured_count <- function(schema) {
  moved_count(schema) + sum(unlist(lapply(schema$terms, `[[`, "width")))
}

# Where the plain numeric columns are in `data`.
number_places <- function(schema, data, arg, call) {
  found <- colnames(data)
  if (!is.null(schema$numbers) && !is.null(found) && !identical(found, schema$numbers)) {
    return(match_columns(schema$numbers, found, arg, call))
  }
  count <- length(schema$widths)
  if (ncol(data) != count) {
    fail("{.arg {arg}} must have {count} column{?s}, like the source, not {ncol(data)}.", call)
  }
  seq_len(count)
}

encode_numbers <- function(schema, data, arg, call) {
  places <- number_places(schema, data, arg, call)
  if (is.matrix(data) && all(schema$widths == 1L)) {
    return(if (identical(places, seq_len(ncol(data)))) data else data[, places, drop = FALSE])
  }
  columns <- unclass(as_frame(data))[places]
  wrong <- !are_plain_numbers(columns)
  if (any(wrong)) {
    fail("Column {some(names(columns)[wrong])} of {.arg {arg}} must be numeric, not text.", call)
  }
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
    return(matrix(as.double(value), nrow(data), dimnames = list(NULL, rep(term$name, term$width))))
  }
  value <- as.character(value)
  check_spelling(value, term$levels, sprintf("Column %s of `%s`", some(term$name), arg), call)
  indicators <- 1 * outer(value, term$levels, "==")
  colnames(indicators) <- rep(term$name, length(term$levels))
  indicators
}

check_spelling <- function(values, levels, place, call) {
  unseen <- setdiff(values, c(levels, NA))
  twin <- match(tolower(trimws(unseen)), tolower(trimws(levels)))
  if (any(!is.na(twin))) {
    fail(paste(
      "{place} has {some(unseen[!is.na(twin)])} where the source has",
      "{some(levels[twin[!is.na(twin)]])}. Spell them alike."
    ), call)
  }
}

encode <- function(schema, data, arg, call) {
  values <- encode_numbers(schema, data, arg, call)
  if (length(schema$terms) == 0L) {
    return(values)
  }
  do.call(
    cbind, c(list(values), lapply(schema$terms, encode_term, schema, as_frame(data), arg, call))
  )
}

split_by_width <- function(values, widths) {
  owner <- rep(seq_along(widths), widths)
  if (length(owner) < ncol(values)) values <- values[, seq_along(owner), drop = FALSE]
  unname(split(values, factor_from_codes(by_column(owner, values), character(length(widths)))))
}

# Puts the leading columns of `values` in the places of the plain numeric columns of `data`.
replace_numbers <- function(schema, data, values, arg, call) {
  places <- number_places(schema, data, arg, call)
  if (is.matrix(data)) {
    if (identical(places, seq_len(ncol(values))) && ncol(values) == ncol(data)) {
      return(`attributes<-`(values, attributes(data)))
    }
    data[, places] <- values[, seq_along(places)]
    return(data)
  }
  columns <- split_by_width(values, schema$widths)
  old <- unclass(data)[places]
  for (k in which(vapply(old, is.matrix, logical(1L)))) {
    columns[[k]] <- matrix(columns[[k]], nrow(data), dimnames = dimnames(old[[k]]))
  }
  # The method for plain data frames takes time in the square of the number of columns.
  if (identical(class(data), "data.frame")) {
    return(`class<-`(replace(unclass(data), places, columns), "data.frame"))
  }
  data[places] <- columns
  # A data.table's key would claim an order that the new values do not have.
  attr(data, "sorted") <- attr(data, "index") <- NULL
  data
}

# The numeric predictors in the form that the source came in.
decode <- function(schema, values) {
  if (schema$matrix) {
    return(`dimnames<-`(values, list(NULL, schema$numbers)))
  }
  widths <- c(schema$widths, unlist(lapply(schema$terms, `[[`, "width")))
  columns <- split_by_width(values, widths)
  columns[widths > 1L] <- lapply(columns[widths > 1L], matrix, nrow = nrow(values))
  structure(
    columns,
    names = predictor_names(schema)[seq_along(widths)], class = "data.frame",
    row.names = c(NA, -nrow(values))
  )
}
