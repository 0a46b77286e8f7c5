method_as_given <- function() {
  method <- class_method("the source's classifier, on the target as given", "as_given")
  by_classes <- method$solve
  method$solve <- function(pair, settings, start, call) {
    if (is.factor(pair$source$labels)) {
      return(by_classes(pair, settings, start, call))
    }
    mover_solution(identity_mover(), identity_mover())
  }
  method
}

explain_as_given <- function(task) {
  list(classified_explanation(task, "as_given", no_move(task$target)))
}

# The explanation that the target, once it has made this `move`, differs from the source only in its
# class shares. `$prob` is for the task's probe.
classified_explanation <- function(task, name, move) {
  reading <- new_reading(task, move)
  probe <- task$probe
  prob <- classify(reading$classifier, apply_similarity(probe$x, move), reading$voters)
  reading$ratio <- share_ratio(reading$classifier, prob, probe, task$shares)
  list(name = name, reading = reading, prob = reweight_classes(prob, reading$ratio))
}

# A reading, as mixture_model() takes it, but for its `weight` and `ratio`.
new_reading <- function(task, move) {
  known <- task$known
  if (is.null(known)) {
    return(c(task$untaught, list(move = move)))
  }
  known$x <- apply_similarity(known$x, move)
  c(taught_classifier(task$trained$classifier, task$source, known), list(move = move))
}
