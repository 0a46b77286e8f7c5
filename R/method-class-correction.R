# The correction of a target whose rows the default method has labelled.

# It is estimated under the probabilities `prob` that the fit predicts, without the novel rows.
class_correction <- function(pair, task, prob, names) {
  if (identical(names, "as_given")) {
    return(mover_solution(identity_mover(), identity_mover()))
  }
  if (!is.null(pair$target$covariates)) {
    return(correction_solution(kept_class_correction(pair, task, prob)))
  }
  target <- pair$target
  rows <- task$sample$rows
  x <- target$x[rows, , drop = FALSE]
  survey <- survey_columns(target$x, target$missing)
  sample_under <- function(shares) {
    correction_sample(x, task$sample$weights * (rowSums(shares) > 0), shares, survey)
  }
  shares <- matrix(0, length(rows), ncol(prob))
  shares[task$kept, ] <- prob
  delayedAssign("source", class_sample(pair$source))
  reference <- pair$trained$reference
  correction <- fit_correction(reference, sample_under(shares), source)
  if (shows_shape(min(length(rows), reference$weights), ncol(x))) {
    shares <- settled_shares(shares, move(correction, x), source)
    kind <- correction$shape$kind %||% "scale"
    correction <- fit_correction(reference, sample_under(shares), source, kind)
  }
  correction_solution(correction)
}

# Rows look novel or doubtful under a batch effect that is more than a shift, and leaving them out
# would narrow the target. So the `corrected` rows are put to a linear discriminant of the source.
# Its `shares` replace those that say the same with less confidence. Novel rows come back if most
# of them now lie within the source's classes.
settled_shares <- function(shares, corrected, source) {
  rows <- shape_sample(source)
  classes <- class_moments(list(shift_columns(rows$x, -source$moments$mean)), list(rows$shares))
  unit <- inverse_spread(source$moments$variance)
  whiten <- unit * whitener(classes$covariance * tcrossprod(unit), settling$ridge)
  distances <- function(x) {
    squared_distances(
      multiply(shift_columns(x, -source$moments$mean), whiten), multiply(classes$means, whiten)
    )
  }
  at <- function(x, classes) x[cbind(seq_len(nrow(x)), classes)]
  usual <- stats::quantile(at(distances(rows$x), likeliest(rows$shares)), settling$within)
  apart <- distances(corrected)
  posterior <- row_softmax(shift_columns(-apart / 2, log(colSums(shares) + least_count)))
  called <- likeliest(posterior)
  novel <- rowSums(shares) == 0
  back <- any(novel) && stats::median(at(apart, called)[novel]) < usual
  surer <- called == likeliest(shares) & at(posterior, called) > at(shares, called)
  replaced <- ifelse(novel, back & at(apart, called) < settling$reach * usual, surer)
  shares[replaced, ] <- posterior[replaced, ]
  shares
}

settling <- list(
  ridge = 0.01, # In mean eigenvalues: enough for collinear columns
  within = 0.99, # The quantile of the source's own distances that bounds a class
  reach = 2 # In those bounds: a row further out stays novel whatever the others are
)

kept_class_correction <- function(pair, task, prob) {
  for_all_rows <- function(values) replace(numeric(nrow(pair$target$x)), task$target$rows, values)
  classes <- list(
    source = class_codes(factor(pair$source$labels, levels(task$source$labels))),
    target = as.integer(for_all_rows(likeliest(prob)))
  )
  pair_correction(pair, task$call, classes, for_all_rows(task$target$weights))
}

# The labelled source, as a correction sees it.
class_sample <- function(source) {
  source <- labelled_part(source)
  domain_sample(source, droplevels(source$labels))
}

# Pairs settle the correction, so the corrected target is classified as it is.
solve_by_pairs <- function(pair, settings, call) {
  correction <- pair_correction(pair, call)
  solution <- solve_by_classes(with_corrected_target(pair, correction), "as_given", settings, call)
  corrected <- correction_solution(correction, solution$notes)
  solution[c("correction", "notes", "doubts")] <- corrected[c("correction", "notes", "doubts")]
  solution[c("movers", "alignment")] <- NULL
  `class<-`(solution, c("ot_paired_solution", "ot_class_solution", class(corrected)))
}

with_corrected_target <- function(pair, correction) {
  pair$target$x <- move(correction, pair$target$x)
  pair
}

#' @export
solution_model.ot_paired_solution <- function(solution, pair) {
  corrected <- with_corrected_target(pair, solution$correction)
  model <- solution_model.ot_class_solution(solution, corrected)
  structure(
    list(name = model$name, correction = solution$correction, model = model),
    class = "ot_corrected_model"
  )
}

#' @export
apply_model.ot_corrected_model <- function(model, rows, type, call) {
  apply_model(model$model, move(model$correction, rows), type, call)
}
