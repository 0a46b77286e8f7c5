# The two models that only fits of format 1 hold.

#' @export
apply_model.ot_classifier_model <- function(model, rows, type, call) {
  classifier <- model$classifier
  choice <- classifier$choice
  rows <- embed_rows(classifier, move(model$to_source, rows))
  rows <- multiply(if (classifier$by_direction) unit_rows(rows) else rows, classifier$whitener)
  linear <- row_softmax(multiply(cbind(rows, 1), classifier$linear) / choice$temperature)
  found <- nearest(classifier$points, rows, k = min(15L, nrow(classifier$points)))
  votes <- neighbour_means(
    found$index, class_indicators(classifier$labels),
    neighbour_weights(found, choice$sharpness) * classifier$weights[found$index]
  )
  prob <- (1 - choice$vote_share) * linear + choice$vote_share * votes + 1e-12
  from_class_probabilities(reweight_classes(prob, model$ratio), model, type)
}

#' @export
apply_model.ot_discriminant_model <- function(model, rows, type, call) {
  rows <- embed_rows(model, rows)
  by_direction <- !is.null(model$centre)
  if (by_direction) rows <- unit_rows(shift_columns(rows, -model$centre))
  rows <- multiply(rows, model$whitener)
  prob <- nearest_labels(model$points, model$prob, if (by_direction) unit_rows(rows) else rows)
  from_class_probabilities(prob, model, type)
}
