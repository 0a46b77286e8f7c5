user_model <- function(learner, x, labels, schema, scaling) {
  model <- list(
    name = "the user's", predict = slim_function(learner$predict), levels = levels(labels),
    schema = schema, scaling = scaling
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
