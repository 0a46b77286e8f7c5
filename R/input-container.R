# Users hold their data in many classes. One pair of generics takes a table out of such a container,
# and puts new values back.

# `$values`, with a row for each sample: a matrix, a data frame or sparse rows. A container of
# assays adds `$samples`, a data frame of what else is known about them, and the `$assay` that was
# read.
read_container <- function(x, assay, arg, call) UseMethod("read_container")

#' @export
read_container.default <- function(x, assay, arg, call) {
  list(values = as_numeric_matrix(x, arg, call, allow_empty = TRUE))
}

#' @export
read_container.data.frame <- function(x, assay, arg, call) list(values = x)

#' @export
read_container.sparseMatrix <- function(x, assay, arg, call) {
  list(values = sparse_rows(Matrix::t(x)))
}

# The container `x`, holding `values` in place of those that were read from it.
restore_container <- function(x, values, assay) UseMethod("restore_container")

#' @export
restore_container.default <- function(x, values, assay) {
  if (is.null(dim(x))) {
    return(stats::setNames(c(values), names(x)))
  }
  # A class such as a time series still fits the new values; one that encodes them does not.
  if (is.matrix(x) && !inherits(x, c("integer64", "haven_labelled"))) {
    attributes(values) <- attributes(x)
  }
  values
}

# `:=` edits columns in place, so none may be shared with the user's table. Its key would claim an
# order that the new values do not have.
#' @export
restore_container.data.table <- function(x, values, assay) {
  attr(values, "sorted") <- attr(values, "index") <- NULL
  data.table::copy(values)
}

# A table is what read_container() gives, with the `$container` that it came from.
# A vector is one row if the `schema` has several columns.
read_table <- function(x, arg, call, schema = NULL, assay = NULL) {
  row <- as_row_if_vector(x, length(schema$widths))
  table <- read_container(row, assay %||% schema$assay, arg, call)
  if (nrow(table$values) == 0L && arg != "newdata") fail("{.arg {arg}} has no rows.", call)
  if (ncol(table$values) == 0L) fail("{.arg {arg}} has no columns.", call)
  c(table, list(container = x, arg = arg))
}

restore_table <- function(table, values) restore_container(table$container, values, table$assay)

check_assay_acts <- function(assay, tables, call) {
  if (!is.null(assay) && all(vapply(tables, function(table) is.null(table$assay), NA))) {
    fail("{.arg assay} has no effect on data that hold no assays.", call)
  }
}

as_frame <- function(x) if (is.data.frame(x)) x else as.data.frame(x)

names_column <- function(name, table) {
  rlang::is_string(name) && name %in% c(names(table$samples), colnames(table$values))
}

# A list of those columns, from the sample data if they are there.
table_columns <- function(table, names, call) {
  lapply(stats::setNames(nm = names), function(name) {
    from <- if (name %in% names(table$samples)) table$samples else table$values
    place <- match_columns(name, colnames(from), table$arg, call)
    if (is_sparse(from)) {
      return(c(dense_rows(from, place)))
    }
    if (is.data.frame(from)) .subset2(from, place) else from[, place]
  })
}

# An argument that is a column's name, or else the values themselves.
column_or_values <- function(given, table, call) {
  if (names_column(given, table)) table_columns(table, given, call)[[1L]] else given
}
