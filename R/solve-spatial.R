# Large lazy problems in few dimensions are solved with neighbouring points side by side. Then the
# simplex walks through nearby memory, and the mass of an entropic plan comes in blocks.

# Smaller problems are solved before sorting has paid for itself.
least_spatial_pairs <- 1e6

is_spatial_size <- function(size, columns) {
  columns <= few_columns && prod(size) > least_spatial_pairs
}

is_spatial <- function(problem) {
  cost <- problem$cost
  is_lazy(cost) && is_spatial_size(dim(cost), ncol(base_cost(cost)$x)) &&
    !needs_only_sorting(problem)
}

spatial_order <- function(points) .Call(ffi_spatial_order, list(x = points), NULL)

# The order in which an entropic map can skip the points that are far from a row.
neighbourly_order <- function(points) {
  spatial <- ncol(points) <= few_columns && nrow(points)^2 > least_spatial_pairs
  if (spatial) spatial_order(points) else seq_len(nrow(points))
}

part_of_problem <- function(problem, rows, columns) {
  problem$cost <- part_of_cost(problem$cost, rows, columns)
  replace(problem, c("a", "b"), list(problem$a[rows], problem$b[columns]))
}

# Runs `routine`, a call of the compiled solver, on the sorted problem, and sorts its result back.
in_spatial_order <- function(problem, start, routine) {
  if (!is_spatial(problem)) {
    return(routine(problem, start))
  }
  rows <- spatial_order(base_cost(problem$cost)$x)
  columns <- spatial_order(base_cost(problem$cost)$y)
  if (!is.null(start)) start <- renumbered(start, rows, columns)
  renumbered(routine(part_of_problem(problem, rows, columns), start), order(rows), order(columns))
}

# Row k of the result is row `rows[k]` of `values`, and likewise for columns.
renumbered <- function(values, rows, columns) {
  renumber <- function(values, order, vectors, index) {
    vectors <- grepl(vectors, names(values))
    values[vectors] <- lapply(values[vectors], `[`, order)
    if (!is.null(values[[index]])) values[[index]] <- order(order)[values[[index]]]
    values
  }
  renumber(renumber(values, rows, "^(f|row_.*)$", "source"), columns, "^(g|column_.*)$", "target")
}
