# Novelty, for a fit of any method. The default method's training serves if the fit has it, and is
# done afresh otherwise.

trained_on_classes <- function(fit) !is.null(fit$trained$model$classifier)

# The function that gives, for a batch's number, its pair as the default method sees it.
default_pairs <- function(fit) {
  if (trained_on_classes(fit)) {
    return(function(number) target_pair(fit, number))
  }
  train <- if (is.factor(fit$source$labels)) train_on_classes else embedded_source
  delayedAssign("trained", train(fit$source))
  function(number) {
    new_pair(fit$source, target_domain(fit, number), NULL, trained, fit$targets[[number]]$shares)
  }
}

# A row of a class that `target_labels` added to the fit is not novel.
predict_novelty <- function(fit, rows, call) {
  pair_of <- default_pairs(fit)
  over_batches(rows, function(number) {
    stored <- fit$targets[[number]]
    pair <- pair_of(number)
    model <- gauged_target(without_added_classes(pair, call))$gauged
    function(x) {
      scaled <- apply_scaling(x, pair$scaling$target)
      novelty <- novelty_of_rows(model, embed_rows(pair$trained$embedding, scaled))
      if (!is.null(stored$added)) {
        scaled <- apply_scaling(x, target_scaling(fit, number)$target)
        nearest <- apply_model(stored$added$nearest, scaled, "class", call)
        novelty[nearest %in% stored$added$classes] <- 0
      }
      novelty
    }
  })
}
