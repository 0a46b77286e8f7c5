# Fits each batch of the target on its own.

fit_batches <- function(target, find_shares, shared, call) {
  jobs <- Map(function(name, positions) {
    batch <- slice_domain(target, positions)
    if (is.null(batch$weights)) fail("{.arg target_weights} is zero in batch {some(name)}.", call)
    list(name = name, target = batch, shares = find_shares(batch))
  }, levels(target$batch), batch_positions(target))
  run_shown_jobs(jobs, fit_batch, shared, "Adapting batches")
}

# A plan has an entry for each source row, so the plans of many small batches would far outgrow the
# data. Up to this many pairs, one is found again in about the time that it takes to use it.
most_deferred_pairs <- 1e6

# A fit with few batches can afford its plans.
most_kept_plans <- 10L

defers_solution <- function(solution, source, target) {
  isTRUE(nrow(solution$plan) == nrow(source$x)) && nlevels(target$batch) > most_kept_plans &&
    prod(dim(solution$plan)) <= most_deferred_pairs
}

# Only what print() shows. target_solution() solves again.
deferred_solution <- function(solution) {
  new_solution(
    "ot_deferred_solution", notes = solution$notes, forces_shares = solution$forces_shares
  )
}

fit_batch <- function(job, shared) {
  fitted <- rlang::try_fetch(
    fit_target(job$target, job$shares, shared, nlevels(job$target$batch) == 1L, NULL),
    otadapt_error = function(error) {
      cli::cli_abort(
        "Batch {some(job$name)} failed.", parent = error, class = class(error)[1:2], call = NULL
      )
    }
  )
  solution <- fitted$target$solution
  if (defers_solution(solution, shared$source, job$target)) {
    fitted$target$solution <- deferred_solution(solution)
  }
  fitted
}
