# Runs the candidates. On each split of the source, candidates with the same scaling and metric
# share one cost, and neighbours in the grid form a chain in which each starts from the last plan.
# Chains are the unit of parallel work, so results do not depend on the workers.

try_candidates <- function(candidates, domains, folds, truth, call) {
  held_out <- if (is.null(folds)) list(integer()) else held_out_rows(folds, domains, call)
  key <- function(of) vapply(candidates, function(candidate) deparse1(of(candidate)), character(1L))
  space <- key(function(candidate) candidate$settings[c("scale", "metric", "cost_scale")])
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

held_out_rows <- function(folds, domains, call) {
  sets <- unlist(lapply(asplit(folds, 2L), function(fold) split(seq_along(fold), c(fold))), FALSE)
  usable <- which(!is.na(domains$labels) & domains$a > 0)
  inside <- vapply(sets, function(rows) sum(usable %in% rows), integer(1L))
  if (any(inside == 0L | inside == length(usable))) {
    fail("{.arg folds} must have labelled rows both inside and outside each fold.", call)
  }
  unname(sets)
}

# The pair to fit on, and what its fits are scored against.
new_split <- function(domains, held_out, truth, candidates, call) {
  held <- held_out[!is.na(domains$labels[held_out]) & domains$a[held_out] > 0]
  training <- domains
  if (length(held_out) > 0L) {
    training$x <- domains$x[-held_out, , drop = FALSE]
    training$a <- normalise(domains$a[-held_out])
    training$labels <- domains$labels[-held_out]
  }
  pair <- new_pair(training, candidates[[1L]]$settings)
  pair$one_way <- TRUE
  cost_free <- function(candidate) isTRUE(find_method(candidate$method, call)$cost_free)
  if (!all(vapply(candidates, cost_free, logical(1L)))) pair <- with_cost(pair, call)
  probe <- thin(pair$y, pair$b, 150L)
  probe$x <- pair$y[probe$rows, , drop = FALSE]
  probe$spread <- or_one(sqrt(total_variance(pair$y, pair$b)))
  if (length(held) == 0L) {
    return(list(pair = pair, probe = probe, labels = truth, weights = pair$b))
  }
  rows <- apply_scaling(domains$x[held, , drop = FALSE], pair$scaling$source)
  list(
    pair = pair, probe = probe, rows = rows, labels = domains$labels[held],
    weights = normalise(domains$a[held]),
    anchors = displacement_anchors(list(points = pair$x, metric = pair$metric), rows)
  )
}

run_chain <- function(candidates, split) {
  pair <- split$pair
  lapply(candidates, function(candidate) {
    tryCatch(
      {
        trial <- suppressWarnings(
          score_candidate(candidate, pair, split),
          classes = "otadapt_warning_convergence"
        )
        pair$init <<- if (identical(dim(trial$plan), dim(pair[["cost"]]))) trial$plan
        trial[outcome_columns]
      },
      error = function(error) {
        # A time limit is the user's wish to stop, not the candidate's failure.
        if (is_time_limit(error)) stop(error)
        list(score = -Inf, distance = NA_real_, converged = FALSE, error = conditionMessage(error))
      }
    )
  })
}

is_time_limit <- function(error) {
  limits <- paste("reached", c("elapsed", "CPU", "session elapsed", "session CPU"), "time limit")
  conditionMessage(error) %in% gettext(limits, domain = "R")
}

score_candidate <- function(candidate, pair, split) {
  settings <- candidate$settings
  fit <- adapt_pair(pair, find_method(candidate$method, NULL), settings, NULL)
  type <- default_type(pair$labels)
  predicted <- apply_model(fit$model, pair$y, type, NULL)
  moved <- fit$moved
  weights <- pair$a
  if (!is.null(split$rows)) {
    mover <- fit$to$target
    anchored <- inherits(mover, "ot_displacement_mover") && identical(
      mover$points, split$anchors$points
    )
    moved <- if (anchored) displace(mover, split$anchors) else move(mover, split$rows)
    weights <- split$weights
    reverse <- train_learner(settings$learner, labelled_rows(pair$y, predicted, pair$b), pair)
    predicted <- apply_model(reverse, moved, type, NULL)
  }
  list(
    score = agreement(predicted, split$labels, split$weights),
    distance = sample_distance(
      moved, weights, split$probe$x, split$probe$weights, 150L, NULL
    ) / split$probe$spread,
    converged = !isFALSE(fit$plan$converged), error = NA_character_, plan = fit$plan
  )
}

agreement <- function(predicted, labels, weights) {
  known <- !is.na(labels)
  weights <- normalise(weights[known])
  labels <- labels[known]
  predicted <- predicted[known]
  if (is.factor(labels)) {
    return(sum(weights[which(predicted == labels)]))
  }
  variance <- sum(weights * (labels - sum(weights * labels))^2)
  score <- 1 - sum(weights * (predicted - labels)^2) / or_one(variance)
  if (is.na(score)) -Inf else score
}
