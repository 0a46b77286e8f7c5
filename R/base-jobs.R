# Applies `work(job, shared)` to each job: here, or on the workers of the user's future::plan().
# Each job has its own seed, so that a learner which draws random numbers gives the same result.
run_jobs <- function(jobs, work, shared, done = function(job) NULL) {
  seeds <- keeping_seed(sample.int(.Machine$integer.max, length(jobs)))
  workers <- if (isNamespaceLoaded("future") && !inherits(future::plan(), "sequential")) {
    future::nbrOfWorkers()
  }
  if (is.null(workers) || length(jobs) == 1L) {
    return(Map(function(job, seed) {
      result <- run_job(job, seed, work, shared, ot_threads())
      done(job)
      result
    }, jobs, seeds))
  }
  rlang::check_installed("future.apply", "to use the workers of `future::plan()`.")
  # Local workers that each took every core would only hold each other up.
  threads <- max(1L, ot_threads() %/% min(workers, length(jobs)))
  old <- options(future.globals.maxSize = getOption("future.globals.maxSize", Inf))
  on.exit(options(old))
  results <- future.apply::future_mapply(
    run_job, jobs, seeds,
    MoreArgs = list(work = work, shared = shared, threads = threads), SIMPLIFY = FALSE,
    future.seed = NULL, future.packages = "otadapt"
  )
  lapply(jobs, done)
  results
}

run_job <- function(job, seed, work, shared, threads) {
  old_threads <- ot_threads(threads)
  on.exit(ot_threads(old_threads))
  with_seed(seed, work(job, shared))
}

# Leaves the user's random numbers as they were.
keeping_seed <- function(code) {
  before <- globalenv()$.Random.seed
  on.exit(set_random_state(before))
  code
}

with_seed <- function(seed, code) {
  keeping_seed({
    set.seed(seed, "Mersenne-Twister", "Inversion", "Rejection")
    code
  })
}

set_random_state <- function(state) {
  if (is.null(state)) {
    rlang::env_unbind(globalenv(), ".Random.seed")
  } else {
    assign(".Random.seed", state, envir = globalenv())
  }
}
