#' Set the number of threads
#'
#' By default otadapt uses every core that the process may: within its processor affinity, a
#' container's CPU quota, and the environment variables `OMP_NUM_THREADS` and `OMP_THREAD_LIMIT` as
#' they stand when the package is loaded. Small jobs use fewer threads. Forked processes, such as
#' those of [parallel::mclapply()], use one. The workers of a socket cluster, such as future's,
#' start with one. Results do not depend on the thread count.
#'
#' @section Memory:
#' A call that would need more than the memory budget is refused before it allocates anything. The
#' budget is half of the least of the machine's memory, a container's limit and the process's
#' address space. `options(otadapt.memory_budget = bytes)` sets another.
#'
#' @param n A whole number of at least 1, or `NULL` to change nothing. More threads than those
#'   limits allow are not used.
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
  n <- check_number(n, "n", environment(), min = 1, whole = TRUE)
  machine(threads = min(n, allowance$threads))
  invisible(before)
}

# For tests, `level` forces a vector width, from 1 for the baseline to `$levels` for the widest, and
# `fail_in` makes that allocation of working memory fail, counting from now. `$work` counts the
# arithmetic done so far.
machine <- function(threads = NULL, level = NULL, fail_in = NULL) {
  .Call(ffi_machine, list(threads = threads, level = level, fail_in = fail_in), NULL)
}

# The `threads` and the `bytes` that this process may use.
allowance <- new.env(parent = emptyenv())

take_allowance <- function(container = container_limits()) {
  system <- machine()
  asked <- as_numbers(sub(",.*", "", Sys.getenv(c("OMP_NUM_THREADS", "OMP_THREAD_LIMIT"))))
  allowance$threads <- min(system$processors, ceiling(container$cores), asked[which(asked >= 1)])
  allowance$bytes <- min(system$memory, container$bytes)
  machine(threads = min(allowance$threads, default_threads()))
}

# A cluster's other workers have the other cores. R CMD check allows two, and sets these variables
# for examples, tests and vignettes.
default_threads <- function(command = commandArgs()) {
  if (any(grepl("workRSOCK", command, fixed = TRUE, useBytes = TRUE))) {
    return(1L)
  }
  limited <- !tolower(Sys.getenv("_R_CHECK_LIMIT_CORES_")) %in% c("", "false")
  if (limited || nzchar(Sys.getenv("_R_CHECK_PACKAGE_NAME_"))) 2L else Inf
}

as_numbers <- function(text) suppressWarnings(as.numeric(text))

# Linux limits a container, or a scheduler's job, through its control groups and those above them.
# Versions 1 and 2 have different files, and write "no limit" as a word or as -1.
container_limits <- function(groups = "/proc/self/cgroup", root = "/sys/fs/cgroup") {
  lines <- function(file) if (file.access(file, 4L) == 0L) readLines(file, warn = FALSE)
  fields <- strsplit(as.character(lines(groups)), ":", fixed = TRUE)
  folders <- unlist(lapply(fields, function(field) {
    steps <- strsplit(field[3L], "/", fixed = TRUE)[[1L]]
    Reduce(file.path, steps, file.path(root, field[2L]), accumulate = TRUE)
  }))
  least <- function(files, limit = identity) {
    limits <- unlist(lapply(folders, function(folder) {
      text <- as.character(unlist(lapply(file.path(folder, files), lines)))
      limit(as_numbers(unlist(strsplit(text, " ", fixed = TRUE))))
    }))
    min(limits[which(limits > 0)], Inf)
  }
  list(
    cores = least(c("cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"), function(x) x[1L] / x[2L]),
    bytes = least(c("memory.max", "memory.limit_in_bytes"))
  )
}
