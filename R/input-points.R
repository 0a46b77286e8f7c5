# Reads users' matrices and data frames as numeric points.

# A double matrix, in which a vector is one column. Its values are not yet checked.
as_numeric_matrix <- function(x, arg, call, allow_empty = FALSE) {
  if (is.data.frame(x)) {
    check_plain_numbers(x, arg, call)
    x <- frame_matrix(x)
  } else if (inherits(x, "Matrix")) {
    check_dense_copy(x, arg, call)
    x <- as.matrix(x)
  }
  if (!is_plain_number(x) || length(dim(x)) > 2L) {
    fail("{.arg {arg}} must be a numeric matrix or data frame, not {describe(x)}.", call)
  }
  x <- without_class(x)
  if (!is.matrix(x)) x <- matrix(x, dimnames = if (!is.null(names(x))) list(names(x), NULL))
  if (length(x) == 0L && !allow_empty) {
    fail("{.arg {arg}} has no {if (nrow(x) == 0L) 'rows' else 'columns'}.", call)
  }
  if (!is.double(x)) storage.mode(x) <- "double"
  x
}

check_dense_copy <- function(x, arg, call, way_out = "Use fewer rows.") {
  # The arithmetic that follows makes a few more.
  bytes <- 3 * matrix_bytes(nrow(x), ncol(x))
  check_memory(bytes, sprintf("Working on a dense copy of `%s`", arg), way_out, call)
}

is_plain_number <- function(x) is.numeric(x) || is.logical(x)

are_plain_numbers <- function(columns) {
  plain <- vapply(columns, is.numeric, NA, USE.NAMES = FALSE)
  replace(plain, !plain, vapply(unclass(columns)[!plain], is.logical, NA))
}

check_plain_numbers <- function(columns, arg, call) {
  wrong <- which(!are_plain_numbers(columns))
  if (length(wrong) > 0L) {
    kind <- class(.subset2(columns, wrong[1L]))[1L]
    named <- some(names(columns)[wrong])
    fail("Column {named} of {.arg {arg}} must be numeric, not {.cls {kind}}.", call)
  }
}

columns_matrix <- function(columns, rows, names) {
  columns <- unclass(columns)
  classed <- vapply(columns, is.object, NA, USE.NAMES = FALSE)
  columns[classed] <- lapply(columns[classed], without_class)
  values <- as.double(unlist(columns, use.names = FALSE))
  attributes(values) <- list(dim = c(rows, length(names)), dimnames = list(NULL, names))
  values
}

# as.matrix() is slow on many columns, and is needed only to name those of a matrix column.
frame_matrix <- function(x) {
  if (nrow(x) == 0L || any(lengths(unclass(x)) != nrow(x))) {
    x <- as.data.frame(x)
    x[] <- lapply(x, without_class)
    return(data.matrix(as.matrix(x)))
  }
  values <- columns_matrix(x, nrow(x), names(x))
  if (.row_names_info(x) > 0L) rownames(values) <- rownames(x)
  values
}

# Squares of anything larger overflow.
largest_coordinate <- 1e152

check_finite <- function(x, arg, call, advice = NULL, range = value_range(x)) {
  size <- if (range$finite) max(range$max, -range$min) else Inf
  if (!is.finite(size)) {
    rows <- incomplete_rows(x)
    columns <- which(colSums(!is.finite(x[rows, , drop = FALSE])) > 0)
    fail(c(
      paste(
        "{.arg {arg}} has missing or infinite values in row {some(unname(rows))}",
        "(column {some(names(columns) %||% columns)})."
      ),
      i = advice
    ), call)
  }
  if (size > largest_coordinate / sqrt(ncol(x))) {
    fail("{.arg {arg}} has values near {signif(size, 2)}, too large to square. Rescale it.", call)
  }
  x
}

check_points <- function(x, arg, call) check_finite(as_numeric_matrix(x, arg, call), arg, call)

has_names <- function(names) !is.null(names) && !anyNA(names) && all(nzchar(names))

# The places of the `wanted` columns among those `found`.
match_columns <- function(wanted, found, arg, call, advice = NULL) {
  place <- match(wanted, found)
  if (anyNA(place)) {
    absent <- wanted[is.na(place)]
    alike <- found[tolower(found) %in% tolower(absent)]
    fail(c(
      "{.arg {arg}} has no column {some(absent)}.",
      i = if (length(alike) > 0L) "It has {some(alike)}; names must match in letter case too.",
      i = advice
    ), call)
  }
  repeated <- intersect(found[duplicated(found)], wanted)
  if (length(repeated) > 0L) fail("{.arg {arg}} has more than one column {some(repeated)}.", call)
  place
}

# Lines up the columns of `y` with those of `x`: by name if both have names, else by position.
align_columns <- function(y, names, count, arg, call) {
  if (has_names(names) && has_names(colnames(y)) && !identical(names, colnames(y))) {
    return(y[, match_columns(names, colnames(y), arg, call), drop = FALSE])
  }
  if (ncol(y) != count) fail("{.arg {arg}} must have {count} column{?s}, not {ncol(y)}.", call)
  y
}

check_point_pair <- function(x, y, call) {
  x <- check_points(x, "x", call)
  list(x = x, y = check_points_like(y, x, "y", call))
}

# Points with the columns of the matrix `x`.
check_points_like <- function(y, x, arg, call) {
  has_extras <- is.data.frame(y) && ncol(y) > ncol(x) && has_names(colnames(x))
  if (has_extras && all(colnames(x) %in% names(y))) {
    y <- as.data.frame(y)[match_columns(colnames(x), names(y), arg, call)]
  }
  y <- as_numeric_matrix(as_row_if_vector(y, ncol(x)), arg, call)
  check_finite(align_columns(y, colnames(x), ncol(x), arg, call), arg, call)
}

# `x[1, ]` drops to a vector, which is one row unless the data have a single column.
as_row_if_vector <- function(x, columns) {
  if (is.atomic(x) && !is.null(x) && is.null(dim(x)) && columns > 1L) {
    x <- t(without_class(x))
  }
  x
}
