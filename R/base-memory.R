# The memory budget, within which every large allocation is checked beforehand.

memory_budget <- function(call = NULL) {
  chosen <- getOption("otadapt.memory_budget")
  if (!is.null(chosen)) {
    return(check_number(chosen, "otadapt.memory_budget", call, above = 0, infinite = TRUE))
  }
  allowance$bytes / 2
}

matrix_bytes <- function(n, m) 8 * n * m

format_bytes <- function(bytes) {
  format(structure(bytes, class = "object_size"), units = "auto", standard = "SI")
}

check_memory <- function(bytes, what, way_out, call) {
  budget <- memory_budget(call)
  if (bytes > budget) {
    fail(c(
      "{what} needs {format_bytes(bytes)} of memory, and the budget is {format_bytes(budget)}.",
      i = way_out,
      i = "Or raise the budget with {.code options(otadapt.memory_budget = )}, in bytes."
    ), call, "memory")
  }
}
