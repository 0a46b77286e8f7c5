# Applies `work(job, shared)` to each job: here, or on the workers of the user's future::plan().
# `done(job)` is called as each one ends. Each job has its own seed, so that a learner which draws
# random numbers gives the same result.
run_jobs <- function(jobs, work, shared, done = function(job) NULL) {
  seeds <- keeping_seed(sample.int(.Machine$integer.max, length(jobs)))
  workers <- if (isNamespaceLoaded("future") && !inherits(future::plan(), "sequential")) {
    future::nbrOfWorkers()
  }
  if (!is.null(workers) && length(jobs) > 1L) {
    return(keeping_seed(run_on_workers(jobs, seeds, work, shared, done, workers)))
  }
  Map(function(job, seed) {
    result <- run_job(job, seed, work, shared, ot_threads())
    done(job)
    result
  }, jobs, seeds)
}

# Every future is sent what the jobs share, so many jobs go in this many groups for each worker.
groups_per_worker <- 8L

run_on_workers <- function(jobs, seeds, work, shared, done, workers) {
  # Local workers that each took every core would only hold each other up.
  threads <- max(1L, ot_threads() %/% min(workers, length(jobs)))
  old <- options(future.globals.maxSize = getOption("future.globals.maxSize", Inf))
  on.exit(options(old))
  count <- min(length(jobs), groups_per_worker * workers)
  waiting <- unname(split(seq_along(jobs), ceiling(seq_along(jobs) * count / length(jobs))))
  running <- list()
  results <- stats::setNames(vector("list", length(jobs)), names(jobs))
  while (length(waiting) + length(running) > 0L) {
    if (length(waiting) > 0L && length(running) < workers) {
      group <- waiting[[1L]]
      waiting <- waiting[-1L]
      arguments <- list(run_job, jobs[group], seeds[group], list(work), list(shared), threads)
      running <- c(running, list(list(group = group, future = future::future(
        quote(do.call(Map, arguments)),
        substitute = FALSE, globals = list(arguments = arguments), seed = NULL, packages = "otadapt"
      ))))
      next
    }
    ended <- vapply(running, function(one) future::resolved(one$future), NA)
    for (one in running[ended]) {
      results[one$group] <- future::value(one$future)
      lapply(jobs[one$group], done)
    }
    running <- running[!ended]
    if (!any(ended)) Sys.sleep(0.002)
  }
  results
}

# run_jobs(), with a progress bar.
run_shown_jobs <- function(jobs, work, shared, task) {
  cli::cli_progress_bar(task, total = length(jobs))
  bar <- environment()
  run_jobs(jobs, work, shared, done = function(job) cli::cli_progress_update(.envir = bar))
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
