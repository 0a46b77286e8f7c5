# Turns numeric matrices back into users' tables.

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
  data
}

# The numeric predictors in the form that their table came in.
decode <- function(schema, values) {
  if (!is.null(schema$reduction)) {
    return(`dimnames<-`(values, list(NULL, paste0("PC", seq_len(ncol(values))))))
  }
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

# The cells that were filled in are missing again. `values` has a row for each of the user's.
without_filled_cells <- function(values, domain) {
  if (!is.null(domain$missing)) {
    cells <- which(domain$missing, arr.ind = TRUE)
    values[cbind(domain$rows[cells[, 1L]], cells[, 2L])] <- NA
  }
  values
}

# The user's container with these `values` for its plain numeric columns.
restore_values <- function(table, schema, values, call) {
  dense <- dense_rows(table$values)
  if (!is.null(schema$reduction)) {
    values <- expand_components(schema, table$values, dense, values, table$arg, call)
  }
  restore_table(table, replace_numbers(schema, dense, values, table$arg, call))
}
