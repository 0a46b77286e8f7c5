# A row lighter than this share of the mean weight should not count as a whole neighbour.
light_share <- 0.2

is_light <- function(weights) weights < light_share * mean(weights)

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

#' @export
apply_model.ot_nearest_model <- function(model, rows, type, call) {
  labels <- model$labels[nearest(model$x, rows, model$metric)$index[, 1L]]
  if (type == "prob") class_indicators(labels) else labels
}
