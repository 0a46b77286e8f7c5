# The parts of a fit for its batch of a given `number`, rebuilt from what it stores.

# The fit that a user handed over, in today's layout.
check_fit <- function(fit, arg, call) {
  if (inherits(fit, "ot_tune")) fit <- upgrade(fit, call)$fit
  upgrade(check_made_by(fit, "ot_adapt", "ot_adapt", arg, call), call)
}

target_domain <- function(fit, number) {
  target <- fit$target
  if (is.null(target$batch)) {
    return(target)
  }
  slice_domain(target, which(as.integer(target$batch) == number))
}

target_scaling <- function(fit, number) pair_scaling(fit$targets[[number]]$scaling, fit$trained)

target_pair <- function(fit, number, target = target_domain(fit, number)) {
  new_pair(
    fit$source, target, target_scaling(fit, number), fit$trained$model,
    fit$targets[[number]]$shares
  )
}

target_solution <- function(fit, number, pair = target_pair(fit, number)) {
  solution <- fit$targets[[number]]$solution
  if (!inherits(solution, "ot_deferred_solution")) {
    return(solution)
  }
  suppressWarnings(
    solve_pair(pair, find_method(fit$method, NULL), fit$settings, NULL),
    classes = "otadapt_warning_convergence"
  )
}

target_mover <- function(fit, number, to, pair = target_pair(fit, number)) {
  solution_mover(target_solution(fit, number, pair), pair, to)
}

target_model <- function(fit, number, pair = target_pair(fit, number)) {
  stored <- fit$targets[[number]]
  model <- stored$model
  if (is.null(model)) {
    solution <- target_solution(fit, number, pair)
    model <- if (needs_learner(solution, fit$settings)) {
      learned_model(solution, pair, fit$settings)
    } else {
      solution_model(solution, pair)
    }
  }
  with_added_classes(model, stored$added)
}

# The plan, with the source's classes and the user's row numbers.
target_plan <- function(fit, number, target = target_domain(fit, number)) {
  delayedAssign("pair", target_pair(fit, number, target))
  solution <- target_solution(fit, number, pair)
  if (is.null(solution$plan)) {
    return(NULL)
  }
  plan <- solution_plan(solution, pair)
  used <- function(side, values) values[solution$sample[[side]] %||% TRUE]
  numbers <- list(source = used("source", fit$source$rows), target = used("target", target$rows))
  # A plan may be from classes, and not from rows.
  of_rows <- lengths(numbers) == dim(plan)
  if (of_rows[1L] && is.factor(fit$source$labels)) plan$labels <- used("source", fit$source$labels)
  renumbered <- of_rows & dim(plan) < c(fit$source$size, target$size)
  if (any(renumbered)) plan$numbers <- numbers[renumbered]
  plan
}

# `make(number, target)` for each batch, by name.
for_each_batch <- function(fit, make) {
  target <- fit$target
  positions <- batch_positions(target)
  Map(function(rows, k) make(k, slice_domain(target, rows)), positions, seq_along(positions))
}

# The fit as it would be with that batch for its whole target.
batch_fit <- function(fit, number, target) {
  target[c("batch", "rows", "size")] <- list(NULL, seq_along(target$rows), length(target$rows))
  target$schema$batch_column <- NULL
  filler <- target$schema$filler
  if (!is.null(filler)) target$schema$filler$centres <- filler$centres[number + 1L, , drop = FALSE]
  shares <- if (!is.null(fit$shares)) rbind(target = fit$shares[number, ])
  new_fit(
    fit$method, fit$settings, fit$source, target, fit$trained, fit$targets[number], shares,
    fit$estimates_shares
  )
}

# `$plan` and `$batches` are made when they are asked for, since they repeat the domains.
#' @export
`[[.ot_adapt` <- function(x, i, ...) {
  if (!identical(i, "plan") && !identical(i, "batches")) {
    return(.subset2(x, i, ...))
  }
  fit <- upgrade(x)
  if (is.null(fit$target$batch)) {
    return(if (i == "plan") target_plan(fit, 1L))
  }
  make <- if (i == "plan") target_plan else batch_fit
  for_each_batch(fit, function(number, target) make(fit, number, target))
}

#' @export
`$.ot_adapt` <- function(x, name) switch(name, plan = , batches = x[[name]], .subset2(x, name))
