# A model that spreads the soft labels of a target's rows to the rows that come later.

# `target` has the rows as they were fitted, and `given` as they came, with any stray cells.
spreading_model <- function(embedding, target, given, prob) {
  own <- own_embedding(embedding, target)
  variance <- mean_square(own$rows)
  metric <- class_metric(toward_sphere(own$rows, variance), prob * target$weights)
  model <- list(embedding = own$embedding, variance = variance, whitener = metric$whitener)
  points <- whitened_rows(model, given)
  model$white_variance <- mean_square(points)
  c(model, list(points = toward_sphere(points, model$white_variance), prob = prob))
}

whitened_rows <- function(model, rows) {
  multiply(toward_sphere(embed_rows(model$embedding, rows), model$variance), model$whitener)
}

spread_labels <- function(model, rows) {
  rows <- toward_sphere(whitened_rows(model, rows), model$white_variance)
  nearest_labels(model$points, model$prob, rows)
}

# A row takes the soft labels of its nearest `points`, and one of the points its own.
nearest_labels <- function(points, prob, rows) {
  found <- nearest(points, rows, k = min(5L, nrow(points)))
  neighbour_means(found$index, prob, neighbour_weights(found, 4))
}
