# A `model` that knows only the source's classes, joined by the `added` ones that only labelled
# target rows have. A row is of an added class if its `nearest` labelled row is.
joined_model <- function(model, nearest, added) {
  structure(
    list(name = model$name, model = model, nearest = nearest, added = added),
    class = "ot_joined_model"
  )
}

#' @export
apply_model.ot_joined_model <- function(model, rows, type, call) {
  result <- apply_model(model$model, rows, type, call)
  labels <- apply_model(model$nearest, rows, "class", call)
  added <- which(labels %in% model$added)
  if (type == "prob") {
    result[added, ] <- class_indicators(labels[added])
  } else if (type == "class") {
    result[added] <- labels[added]
  }
  result
}
