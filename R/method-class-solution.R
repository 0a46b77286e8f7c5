# The solution of a method that explains the target by classes, and the model that it stands for.

# `$model` holds only what can't be made again quickly: each reading's weight, move and ratio, the
# discriminant transport's soft labels, and the weights of the source's sites.
solve_by_classes <- function(pair, names, settings, call) {
  task <- class_task(pair, settings, call)
  explanations <- weighed_explanations(task, names)
  used <- Filter(function(one) one$share > 0, explanations)
  prob <- mixed_probabilities(used, task)
  shares <- class_totals(pair$source$labels, 0 * pair$source$weights)
  shares[class_places(pair)] <- task$shares %||% mean_row(prob, task$target$weights)
  whole <- nrow(task$sample$x) == nrow(pair$target$x)
  solution <- class_correction(pair, task, prob, names)
  solution[c("model", "shares", "plan", "sample")] <- list(
    stored_model(used, task), shares, if (identical(names, "discriminant")) used[[1L]]$plan(),
    if (!whole && identical(names, "discriminant")) list(target = sort(task$sample$rows))
  )
  if (length(names) > 1L) {
    probed <- take_rows(prob, match(task$probe$rows, task$target$rows))
    solution$report <- class_report(explanations, probed, task)
  }
  size <- c(nrow(task$source$x), nrow(task$sample$x))
  if (any(size < c(length(labelled_positions(pair$source)), sum(pair$target$weights > 0)))) {
    solution$notes <- c(solution$notes, sample_note(size))
  }
  `class<-`(solution, c("ot_class_solution", class(solution)))
}

stored_model <- function(used, task) {
  model <- list()
  for (one in used) {
    if (is.null(one$soft)) {
      reading <- c(one$reading[c("move", "ratio")], weight = one$share)
      model$readings <- c(model$readings, list(reading))
    } else {
      model$spreading <- list(weight = one$share, rows = task$sample$rows, prob = one$soft)
    }
  }
  model$sites <- task$sites
  model
}

#' @export
solution_model.ot_class_solution <- function(solution, pair) {
  stored <- solution$model
  embedding <- pair$trained$embedding
  delayedAssign("task", reading_task(pair, stored$sites))
  readings <- lapply(stored$readings, function(reading) {
    c(new_reading(task, reading$move), reading[c("weight", "ratio")])
  })
  spreading <- stored$spreading
  if (!is.null(spreading)) {
    given <- slice_domain(pair$target, spreading$rows)
    model <- spreading_model(embedding, without_strays(given), given$x, spreading$prob)
    spreading <- c(model, spreading["weight"])
  }
  mixture_model(
    embedding, readings, spreading, known_rows(pair, embed = FALSE), levels(pair$source$labels),
    class_places(pair)
  )
}
