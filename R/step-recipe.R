# prep() shows a step only the training rows, but its `target` must pass through the earlier steps
# too. So a recipe with the step has the class `ot_recipe`, whose prep() method sees them all.

#' @exportS3Method recipes::prep
prep.ot_recipe <- function(x, training = NULL, fresh = FALSE, ...) {
  class <- class(x)
  class(x) <- setdiff(class, "ot_recipe")
  ours <- which(vapply(x$steps, inherits, NA, "step_ot_adapt"))
  data <- training %||% x$template
  targeted <- Filter(function(k) {
    !is.null(x$steps[[k]][["target"]]) && (fresh || !x$steps[[k]]$trained)
  }, ours)
  for (k in targeted) {
    earlier <- trained_steps(x, k - 1L, training, fresh, ...)
    x$steps[[k]]$baked_target <- bake_target(x$steps[[k]], earlier, data)
  }
  x <- recipes::prep(x, training = training, fresh = fresh, ...)
  for (k in targeted) {
    x$steps[[k]] <- without_idle_columns(x$steps[[k]], x$steps[seq_len(k - 1L)], x, data)
  }
  for (k in ours) x <- with_text_domain(x, x$steps[[k]]$domain, data)
  `class<-`(x, class)
}

# The first `count` steps, as the whole recipe is about to train them: from the same random state.
trained_steps <- function(recipe, count, training, fresh, ...) {
  recipe$steps <- recipe$steps[seq_len(count)]
  if (count == 0L || (!fresh && all(vapply(recipe$steps, `[[`, NA, "trained")))) {
    return(recipe$steps)
  }
  if (is.null(globalenv()$.Random.seed)) set.seed(NULL)
  keeping_seed(recipes::prep(recipe, training = training, fresh = fresh, ...))$steps
}

# Earlier steps may need columns that the target lacks, such as the outcome, and may drop rows where
# those are missing. Each is given one value from the training `data`, and is dropped afterwards.
# Predictors that the user left `absent` get none, so that a step which needs them fails.
bake_target <- function(step, earlier, data, target = step[["target"]]) {
  absent <- setdiff(names(data), c(names(target), step$absent))
  data <- tibble::as_tibble(data)
  for (name in absent) {
    usable <- which(stats::complete.cases(data[name]))[1L]
    target[[name]] <- data[rep(usable, nrow(target)), name][[1L]]
  }
  baked <- tibble::as_tibble(target[intersect(names(data), names(target))])
  keeping_seed(for (one in earlier) if (!one$skip) baked <- recipes::bake(one, new_data = baked))
  baked[setdiff(names(baked), absent)]
}

ready_target <- function(step, call) {
  if (!is.null(step[["target"]]) && is.null(step$baked_target)) {
    fail(c(
      "This step can be prepared only as part of its recipe.",
      i = "If an earlier version of otadapt made the recipe, add the step to it again."
    ), call)
  }
  step$baked_target
}

# The step keeps its target in order to be prepared afresh, but not columns, such as IDs, that have
# no bearing on the result. Numeric predictors may be many, so they are tried together.
without_idle_columns <- function(step, earlier, recipe, data) {
  used <- c(step$domain, step$columns)
  outcome_of <- function(target) {
    tryCatch(bake_target(step, earlier, data, target)[used], error = function(error) NULL)
  }
  wanted <- outcome_of(step$target)
  variables <- summary(recipe, original = TRUE)
  others <- setdiff(names(step$target), used)
  together <- others %in% variables$variable[variables$role %in% "predictor"] &
    are_plain_numbers(step$target[others])
  for (columns in c(as.list(others[!together]), if (any(together)) list(others[together]))) {
    fewer <- step$target[setdiff(names(step$target), columns)]
    if (identical(suppressWarnings(outcome_of(fewer)), wanted)) step$target <- fewer
  }
  step
}

# A recipe turns text into a factor of the training levels, in which every new domain would be NA.
with_text_domain <- function(recipe, domain, data) {
  if (is.character(data[[domain]]) && is.factor(recipe$template[[domain]])) {
    recipe$levels[[domain]] <- NULL
    recipe$template[[domain]] <- as.character(recipe$template[[domain]])
  }
  recipe
}
