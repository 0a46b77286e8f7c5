# Runs the candidates. On each split of the source, candidates with the same scaling and metric
# share one cost, and neighbours in the grid form a chain in which each starts from the last plan.
# Chains are the unit of parallel work, so results do not depend on the workers.

try_candidates <- function(candidates, domains, folds, truth, call) {
  held_out <- list(integer())
  if (!is.null(folds)) held_out <- held_out_rows(folds, domains$source, call)
  key <- function(of) vapply(candidates, function(candidate) deparse1(of(candidate)), character(1L))
  space <- key(function(candidate) {
    trains <- !is.null(find_method(candidate$method, call)$train)
    c(candidate$settings[c("scale", "metric", "cost_scale")], if (trains) candidate$method)
  })
  chain <- key(function(candidate) list(candidate$method, utils::head(candidate$values, -1L)))
  cli::cli_progress_bar("Tuning", total = length(held_out) * length(candidates))
  bar <- environment()
  trials <- lapply(held_out, function(rows) {
    found <- vector("list", length(candidates))
    for (members in split(seq_along(candidates), match(space, space))) {
      split <- new_split(domains, rows, truth, candidates[members], call)
      chains <- unname(split(members, match(chain[members], chain)))
      found[unlist(chains)] <- unlist(recursive = FALSE, run_jobs(
        lapply(chains, function(members) candidates[members]), run_chain, split,
        done = function(chain) cli::cli_progress_update(length(chain), .envir = bar)
      ))
    }
    found
  })
  collect <- function(name, type) {
    matrix(vapply(unlist(trials, recursive = FALSE), `[[`, type, name), length(candidates))
  }
  data.frame(
    score = rowMeans(collect("score", 0)), distance = rowMeans(collect("distance", 0)),
    converged = rowSums(!collect("converged", NA)) == 0,
    error = apply(collect("error", ""), 1L, function(errors) errors[!is.na(errors)][1L])
  )
}

held_out_rows <- function(folds, source, call) {
  sets <- unlist(lapply(asplit(folds, 2L), function(fold) split(seq_along(fold), c(fold))), FALSE)
  usable <- labelled_positions(source)
  inside <- vapply(sets, function(rows) sum(usable %in% rows), integer(1L))
  if (any(inside == 0L | inside == length(usable))) {
    fail("{.arg folds} must have labelled rows both inside and outside each fold.", call)
  }
  unname(sets)
}

run_chain <- function(candidates, split) {
  start <- list(cost = split$cost)
  lapply(candidates, function(candidate) {
    tryCatch(
      {
        trial <- suppressWarnings(
          score_candidate(candidate, split, start),
          classes = "otadapt_warning_convergence"
        )
        whole <- identical(dim(trial$plan), pair_size(split$pair))
        start$plan <<- if (whole) spent_plan(trial$plan)
        trial[outcome_columns]
      },
      error = function(error) {
        # A time limit is the user's wish to stop, not the candidate's failure.
        if (is_time_limit(error)) stop(error)
        start$plan <<- NULL
        list(score = -Inf, distance = NA_real_, converged = FALSE, error = conditionMessage(error))
      }
    )
  })
}

is_time_limit <- function(error) {
  limits <- paste("reached", c("elapsed", "CPU", "session elapsed", "session CPU"), "time limit")
  conditionMessage(error) %in% gettext(limits, domain = "R")
}

outcome_columns <- c("score", "distance", "converged", "error")
