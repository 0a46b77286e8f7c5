#' Set the number of threads
#'
#' By default otadapt uses every core, within the limits of the environment variables
#' `OMP_NUM_THREADS` and `OMP_THREAD_LIMIT`. Small jobs use fewer threads. Forked processes, such as
#' those of [parallel::mclapply()], use one, and so does a job while other work holds the cores.
#' Results do not depend on the thread count.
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

# For tests, `level` forces a vector width, from 1 for the baseline to `$levels` for the widest, and
# `fail_in` makes that allocation of working memory fail, counting from now.
machine <- function(threads = NULL, level = NULL, fail_in = NULL) {
  .Call(ffi_machine, list(threads = threads, level = level, fail_in = fail_in), NULL)
}

# R CMD check allows two cores, and sets these variables for examples, tests and vignettes.
default_threads <- function() {
  limited <- !tolower(Sys.getenv("_R_CHECK_LIMIT_CORES_")) %in% c("", "false")
  if (limited || nzchar(Sys.getenv("_R_CHECK_PACKAGE_NAME_"))) 2L else 1024L
}
