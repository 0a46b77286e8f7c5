# Large lazy problems in few dimensions are solved with neighbouring points side by side. Then every
# third point is a fair coarse copy, and the entries of an entropic plan that matter come in blocks.

is_spatial <- function(cost) {
  inherits(cost, "ot_lazy_cost") && ncol(cost$x) <= 12L && prod(dim(cost)) > 1e6
}

spatial_order <- function(points) .Call(ffi_spatial_order, list(x = points), NULL)

part_of_problem <- function(problem, rows, columns) {
  problem$cost <- part_of_cost(problem$cost, rows, columns)
  replace(problem, c("a", "b"), list(problem$a[rows], problem$b[columns]))
}

# Runs `routine`, a call of the compiled solver, on the sorted problem, and sorts its result back.
in_spatial_order <- function(problem, start, routine) {
  if (!is_spatial(problem$cost)) {
    return(routine(problem, start))
  }
  rows <- spatial_order(problem$cost$x)
  columns <- spatial_order(problem$cost$y)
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
