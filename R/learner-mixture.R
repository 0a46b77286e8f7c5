# The model of the default method: a weighted mean of the probabilities that its explanations give.
#
#   embedding  the source's
#   readings   for each explanation that moves rows and then classifies them: its `weight`, `move`,
#              `classifier`, `voters`, and the `ratio` of the target's class shares to theirs
#   spreading  a spreading_model(), with its `weight`, or NULL
#   known      the target's labelled rows, or NULL
#   levels     all classes; `places` says which of them the probabilities are for
mixture_model <- function(embedding, readings, spreading, known, levels, places) {
  structure(
    list(
      name = "logistic regression and nearest neighbours", embedding = embedding,
      readings = readings, spreading = spreading, known = known, levels = levels,
      places = places
    ),
    class = "ot_mixture_model"
  )
}

# For embedded `rows`.
reading_probabilities <- function(reading, rows) {
  prob <- classify(reading$classifier, apply_similarity(rows, reading$move), reading$voters)
  reweight_classes(prob, reading$ratio)
}

#' @export
apply_model.ot_mixture_model <- function(model, rows, type, call) {
  delayedAssign("embedded", embed_rows(model$embedding, rows))
  parts <- lapply(model$readings, function(reading) {
    reading$weight * reading_probabilities(reading, embedded)
  })
  spreading <- model$spreading
  if (!is.null(spreading)) parts$spread <- spreading$weight * spread_labels(spreading, rows)
  prob <- Reduce(`+`, parts)
  if (!is.null(model$known)) {
    twins <- match(row_keys(rows), row_keys(model$known$x))
    twins[rowSums(rows != model$known$x[twins, , drop = FALSE]) > 0] <- NA
    prob <- with_known_classes(prob, model$known$labels[twins])
  }
  from_class_probabilities(prob, model, type)
}
