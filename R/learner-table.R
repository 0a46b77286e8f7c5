# A learner is trained on scaled rows in the target's space, and gives a model: plain data with an
# apply_model() method.

check_learner <- function(x, arg, call) {
  if (is.character(x)) {
    return(check_choice(x, c("1nn", "ridge"), arg, call))
  }
  if (!is.list(x) || !is.function(x[["fit"]]) || !is.function(x[["predict"]])) {
    fail(paste(
      "{.arg {arg}} must be {.val 1nn}, {.val ridge},",
      "or a list of the functions {.field fit} and {.field predict}."
    ), call)
  }
  x[c("fit", "predict")]
}

# `type` is "class" (a factor), "prob" (a matrix) or "numeric".
apply_model <- function(model, rows, type, call) UseMethod("apply_model")

from_probabilities <- function(prob, type) {
  if (type == "prob") prob else factor_from_codes(max.col(prob, "first"), colnames(prob))
}

default_type <- function(labels) if (is.factor(labels)) "class" else "numeric"

chosen_learner <- function(learner, labels) learner %||% if (is.factor(labels)) "1nn" else "ridge"

# The labelled rows of some domains, as one. A row of average weight in its own counts as 1.
training_rows <- function(domains) {
  parts <- lapply(Filter(function(domain) !is.null(domain$labels), domains), function(domain) {
    rows <- labelled_positions(domain)
    list(
      x = take_rows(domain$x, rows), labels = domain$labels[rows],
      weights = domain$weights[rows] * sum(domain$weights > 0)
    )
  })
  if (length(parts) == 1L) {
    return(parts[[1L]])
  }
  stacked <- function(name, bind) do.call(bind, unname(lapply(parts, `[[`, name)))
  list(x = stacked("x", rbind), labels = stacked("labels", c), weights = stacked("weights", c))
}

# `rows` come from training_rows(). A user's learner sees them through the `schema` and `scaling`.
train_learner <- function(rows, settings, schema, scaling) {
  learner <- chosen_learner(settings$learner, rows$labels)
  if (is.list(learner)) {
    return(user_model(learner, rows$x, rows$labels, schema, scaling))
  }
  switch(learner,
    "1nn" = nearest_model(rows$x, rows$labels, rows$weights, settings$metric),
    ridge = ridge_model(rows$x, rows$labels, normalise(rows$weights))
  )
}

# `prob` has a column for each class that the source has.
from_class_probabilities <- function(prob, model, type) {
  all <- matrix(0, nrow(prob), length(model$levels), dimnames = list(NULL, model$levels))
  all[, model$places] <- prob
  from_probabilities(all, type)
}
