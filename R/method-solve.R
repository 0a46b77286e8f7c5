# Runs any method on a pair, and trains the learner on its solution. Fitting and tuning share this.

# What a method learns from the source alone: a `$scaling` that owes nothing to any target, and its
# `$model`. NULL for a method that learns nothing.
train_source <- function(source, method, settings, call) {
  if (!is.null(method$train)) {
    scaling <- fit_scaling(source, source, settings$scale)$source
    list(scaling = scaling, model = method$train(scaled_domain(source, scaling), call))
  }
}

# NULL if the scaling is the `trained` one.
own_scaling <- function(source, target, settings, trained) {
  if (is.null(trained)) {
    fit_scaling(source, target, settings$scale)
  } else if (settings$scale == "domain") {
    list(source = trained$scaling, target = fit_scaling(source, target, "domain")$target)
  }
}

pair_scaling <- function(own, trained) {
  own %||% list(source = trained$scaling, target = trained$scaling)
}

scaled_pair <- function(source, target, settings, trained, shares = NULL) {
  scaling <- pair_scaling(own_scaling(source, target, settings, trained), trained)
  new_pair(source, target, scaling, trained$model, shares)
}

# The solution also has the `defaults` that it took from the data. Without `both_ways` it may be
# unable to move rows to the source.
solve_pair <- function(pair, method, settings, call, start = NULL, both_ways = TRUE) {
  pair <- without_added_classes(pair, call)
  if (!isTRUE(method$estimates_shares)) pair$source <- share_weighted_source(pair)
  dense <- isTRUE(method$dense) || !is.null(settings[["penalty"]])
  sample <- if (dense) dense_sample(pair, method$most_rows, call)
  solved <- sample %||% pair
  defaults <- data_defaults(method, solved, settings, call)
  solution <- method$solve(solved, fill_in(settings, defaults), if (is.null(sample)) start, call)
  solution$defaults <- defaults
  if (both_ways && !is.null(method$solve_back)) {
    solution <- method$solve_back(solution, solved, settings, call)
  }
  if (!is.null(sample)) {
    solution$sample <- lapply(c(source = "source", target = "target"), function(side) {
      match(sample[[side]]$rows, pair[[side]]$rows)
    })
    solution$notes <- c(solution$notes, sample_note(pair_size(sample)))
  }
  shares_known <- !is.null(pair$shares)
  if (is.factor(pair$source$labels) && (solution$forces_shares || shares_known)) {
    solution$shares <- solution$shares %||% class_shares(pair$source$labels, pair$source$weights)
  }
  solution$forces_shares <- solution$forces_shares && !shares_known
  solution
}

# The learner, trained on the `moved` source and on the labelled rows of the target. Those come
# first, so that their own labels win ties.
learned_model <- function(solution, pair, settings, moved = moved_source(solution, pair)) {
  source <- share_weighted_source(pair)
  source$x <- moved
  schema <- source$schema[setdiff(names(source$schema), "filler")]
  train_learner(training_rows(list(pair$target, source)), settings, schema, pair$scaling$target)
}

needs_learner <- function(solution, settings) is.null(solution$model) || !is.null(settings$learner)

# The solution's own model, or else the learner's.
pair_model <- function(solution, pair, settings, moved = moved_source(solution, pair)) {
  if (needs_learner(solution, settings)) {
    return(learned_model(solution, pair, settings, moved))
  }
  solution_model(solution, pair)
}
