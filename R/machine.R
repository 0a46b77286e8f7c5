#' Set the number of threads
#'
#' By default otadapt uses every core, within the limits of the environment variables
#' `OMP_NUM_THREADS` and `OMP_THREAD_LIMIT`. Small jobs use fewer threads, and forked processes,
#' such as those of [parallel::mclapply()], use one. Results do not depend on the thread count.
#'
#' @section Memory:
#' A call that would need more than the memory budget is refused before it allocates anything. The
#' budget is half of the machine's memory, or half of the process's address space if that is
#' limited to less (8 GB where neither is known). `options(otadapt.memory_budget = bytes)` sets
#' another.
#'
#' @param n A whole number of at least 1, or `NULL` to change nothing. More threads than the machine
#'   allows are not used.
#' @return The thread count before the call, as an integer; invisibly if `n` is given.
#' @examples
#' old <- ot_threads(1)
#' ot_threads()
#' ot_threads(old)
#' @export
ot_threads <- function(n = NULL) {
  before <- machine()$threads
  if (is.null(n)) {
    return(before)
  }
  machine(threads = min(check_number(n, "n", environment(), min = 1, whole = TRUE), 1024))
  invisible(before)
}

# `level` forces a vector width: 1 is the baseline, and `$levels` the widest.
machine <- function(threads = NULL, level = NULL) {
  .Call(ffi_machine, list(threads = threads, level = level), NULL)
}

# R CMD check allows two cores, and sets these variables for examples, tests and vignettes.
default_threads <- function() {
  limited <- !tolower(Sys.getenv("_R_CHECK_LIMIT_CORES_")) %in% c("", "false")
  if (limited || nzchar(Sys.getenv("_R_CHECK_PACKAGE_NAME_"))) 2L else 1024L
}

memory_budget <- function(call = NULL) {
  chosen <- getOption("otadapt.memory_budget")
  if (!is.null(chosen)) {
    return(check_number(chosen, "otadapt.memory_budget", call, above = 0, infinite = TRUE))
  }
  limit <- machine()$memory
  if (limit > 0) limit / 2 else 8e9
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
