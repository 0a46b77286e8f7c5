# A row takes the soft labels of its nearest fitted rows, and a fitted row its own.
#' @export
apply_model.ot_discriminant_model <- function(model, rows, type, call) {
  rows <- project(prepare(model$preparation, rows), model$axes)
  wide <- !is.null(model$centre)
  if (wide) rows <- unit_rows(shift_columns(rows, -model$centre))
  rows <- multiply(rows, model$whitener)
  found <- nearest(
    model$points, if (wide) unit_rows(rows) else rows, k = min(5L, nrow(model$points))
  )
  weights <- neighbour_weights(found, 4)
  prob <- sparse_means(c(row(weights)), c(found$index), c(weights), model$prob, nrow(rows))
  from_class_probabilities(prob, model, type)
}
