# A learner is trained on scaled rows in the target's space. Its `scores` are a matrix of class
# probabilities, or a vector of numbers.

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

# The rows that have a label and some weight. One of average weight counts as 1.
labelled_rows <- function(x, labels, weights) {
  rows <- which(!is.na(labels) & weights > 0)
  list(x = take_rows(x, rows), labels = labels[rows], weights = weights[rows] * sum(weights > 0))
}

training_rows <- function(moved, pair) {
  source <- labelled_rows(moved, pair$labels, pair$a)
  if (is.null(pair$target_labels)) {
    return(source)
  }
  # The target comes first, so that its own labels win ties.
  target <- labelled_rows(pair$y, pair$target_labels, pair$b)
  list(
    x = rbind(target$x, source$x), labels = c(target$labels, source$labels),
    weights = c(target$weights, source$weights)
  )
}

train_learner <- function(learner, rows, pair) {
  x <- rows$x
  labels <- rows$labels
  learner <- learner %||% if (is.factor(labels)) "1nn" else "ridge"
  if (is.list(learner)) {
    return(user_model(learner, x, labels, pair$schema, pair$scaling$target))
  }
  switch(learner,
    "1nn" = nearest_model(x, labels, rows$weights, pair$metric),
    ridge = ridge_model(x, labels, normalise(rows$weights))
  )
}

is_light <- function(weights) weights < mean(weights) / 5

# A neighbour cannot be weighed, so light rows are thinned to as many as their weight is worth.
nearest_model <- function(x, labels, weights, metric) {
  light <- which(is_light(weights))
  count <- round(sum(weights[light]) / mean(weights))
  spared <- if (count > 0) light[spaced_rows(x[light, , drop = FALSE], weights[light], count)]
  kept <- which(replace(!is_light(weights), spared, TRUE))
  structure(
    list(
      name = "1-nearest neighbour", x = take_rows(x, kept), labels = labels[kept], metric = metric
    ),
    class = "ot_nearest_model"
  )
}

# `type` is "class" (a factor), "prob" (a matrix) or "numeric".
apply_model <- function(model, rows, type, call) UseMethod("apply_model")

#' @export
apply_model.ot_nearest_model <- function(model, rows, type, call) {
  labels <- model$labels[nearest(model$x, rows, model$metric)$index[, 1L]]
  if (type == "prob") class_indicators(labels) else labels
}

from_probabilities <- function(prob, type) {
  if (type == "prob") prob else factor_from_codes(max.col(prob, "first"), colnames(prob))
}

user_model <- function(learner, x, labels, schema, scaling) {
  model <- list(
    name = "the user's", predict = learner$predict, levels = levels(labels), schema = schema,
    scaling = scaling
  )
  if (is.factor(labels)) labels <- droplevels(labels)
  model$fitted <- learner$fit(user_rows(model, x), labels)
  structure(model, class = "ot_user_model")
}

user_rows <- function(model, rows) decode(model$schema, undo_scaling(rows, model$scaling))

#' @export
apply_model.ot_user_model <- function(model, rows, type, call) {
  result <- model$predict(model[["fitted"]], user_rows(model, rows), type)
  if (NROW(result) != nrow(rows) || (type != "prob" && NCOL(result) != 1L)) {
    fail("The {.arg learner} must predict one result for each row, not {describe(result)}.", call)
  }
  if (type == "numeric") {
    return(as.double(result))
  }
  classes <- if (type == "prob") colnames(result) else as.character(result)
  place <- match(classes, model$levels)
  if (length(classes) == 0L || any(is.na(place) & !is.na(classes))) {
    fail(paste(
      "For {.code type = {some(type)}}, the {.arg learner} must return",
      if (type == "prob") "a matrix with columns named by class." else "the names of classes."
    ), call)
  }
  if (type == "class") {
    return(factor_from_codes(place, model$levels))
  }
  prob <- matrix(0, nrow(rows), length(model$levels), dimnames = list(NULL, model$levels))
  prob[, place] <- as.matrix(result)
  prob
}
