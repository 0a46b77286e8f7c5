# A pair is a source and one target as a method sees them: both domains scaled, with that `scaling`,
# what the method has `trained` on the source, and the target's class `shares` if they are known.
new_pair <- function(source, target, scaling, trained = NULL, shares = NULL) {
  list(
    source = scaled_domain(source, scaling$source), target = scaled_domain(target, scaling$target),
    scaling = scaling, trained = trained, shares = shares
  )
}

pair_size <- function(pair) c(nrow(pair$source$x), nrow(pair$target$x))

reversed_pair <- function(pair) new_pair(pair$target, pair$source, NULL)

# The classes that labelled target rows have, and the source lacks.
added_classes <- function(pair) {
  if (is.factor(pair$target$labels)) {
    present <- function(domain) class_totals(domain$labels, domain$weights) > 0
    names(which(present(pair$target) & !present(pair$source)))
  }
}

# Rows of an added class have no counterpart in the source, so they take no part in transport.
without_added_classes <- function(pair, call) {
  added <- added_classes(pair)
  if (length(added) > 0L) {
    weights <- pair$target$weights * !pair$target$labels %in% added
    if (all(weights == 0)) {
      fail("Every row of {.arg target} is of a class that the source lacks.", call)
    }
    pair$target$weights <- normalise(weights)
  }
  pair
}

# The source, reweighted to the target's class shares if they are known.
share_weighted_source <- function(pair) {
  source <- pair$source
  if (!is.null(pair$shares)) {
    source$weights <- share_weights(source$labels, source$weights, pair$shares)
  }
  source
}

class_labels <- function(pair, method, call) {
  labels <- pair$source$labels
  if (!is.factor(labels)) {
    fail(c(
      "Method {.val {method}} needs {.arg labels} that are classes.",
      i = if (!is.null(labels)) "These are a numeric outcome; {.fn factor} makes classes."
    ), call)
  }
  droplevels(labels)
}
