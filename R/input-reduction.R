# Large sparse data are never made dense. Their schema has a `reduction` to principal components,
# which stand for the columns in the domain's `x`.

# Up to this many cells (64 MB), a dense copy is no burden.
most_densified_cells <- 8e6

# A fit holds about six copies of dense data while it works.
densified_bytes_per_cell <- 48

# The usual number for atlases of cells: beyond it components are mostly sampling noise.
reduced_columns <- 50L

# Rows enough to find those, from all tables together.
reduction_rows <- 10000L

# NULL if the `tables` can be used as they are.
fit_reduction <- function(tables, schema, call) {
  values <- lapply(tables, `[[`, "values")
  width <- length(schema$widths)
  cells <- sum(vapply(values, nrow, numeric(1L))) * width
  most <- min(most_densified_cells, memory_budget(call) / densified_bytes_per_cell)
  large <- cells > most && width > reduced_columns
  if (!large || !has_only_numbers(schema) || !any(vapply(values, is_sparse, NA))) {
    return(NULL)
  }
  samples <- lapply(tables, sparse_sample, schema, reduction_rows %/% length(tables), call)
  sparse_components(Reduce(methods::cbind2, samples), reduced_columns)
}

# Up to `most` rows that do not depend on the table's order, transposed.
sparse_sample <- function(table, schema, most, call) {
  rows <- table$values
  if (is_sparse(rows)) {
    places <- number_places(schema, rows, table$arg, call)
    check_sparse_cells(rows, table$arg, call)
  } else {
    dense <- check_finite(encode_numbers(schema, rows, table$arg, call), table$arg, call)
    rows <- sparse_rows(t(dense))
    places <- seq_len(ncol(rows))
  }
  direction <- list(centre = 0 * places, spread = 1, axes = start_axes(length(places), 1L))
  keys <- project_sparse(rows$transposed, direction, places)
  rows$transposed[, thin(keys, rep(1, nrow(rows)), most)$rows, drop = FALSE][places, , drop = FALSE]
}

check_sparse_cells <- function(rows, arg, call) {
  if (!is.finite(sum(rows$transposed@x))) {
    fail("{.arg {arg}} is large and sparse, so it can't have missing or infinite values.", call)
  }
}

encode_components <- function(schema, data, arg, call) {
  reduction <- schema$reduction
  if (is_sparse(data)) {
    return(project_sparse(data$transposed, reduction, number_places(schema, data, arg, call)))
  }
  multiply(apply_scaling(encode_numbers(schema, data, arg, call), reduction), reduction$axes)
}

# Corrected values are dense, whatever the table is.
check_dense_result <- function(table, schema, call) {
  way_out <- "{.fn ot_embed} gives corrected components at any size."
  if (is.null(table) && !is.null(schema$reduction)) {
    fail(c("A fit on large sparse data needs {.arg newdata} to give values.", i = way_out), call)
  }
  if (is_sparse(table$values)) check_dense_copy(table$values, table$arg, call, way_out)
}

# The columns of `data`, of which `dense` is a copy, moved as far as their components were.
expand_components <- function(schema, data, dense, components, arg, call) {
  reduction <- schema$reduction
  steps <- components - encode_components(schema, data, arg, call)
  values <- encode_numbers(schema, dense, arg, call)
  least <- if (isTRUE(min(values, na.rm = TRUE) >= 0)) 0 else -Inf
  values <- values + row_products(steps, reduction$axes * reduction$spread)
  values[which(values < least)] <- least
  values
}
