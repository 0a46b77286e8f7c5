#' How the default method works
#'
#' `ot_adapt(method = "auto")` chooses from the data, and `print()` says what it chose and why. It
#' reads no target label, other than the `target_labels` that you pass.
#'
#' @section Labels, for classes:
#' 1. With more than 20 columns it asks whether the target has left the source: whether target rows
#'    are over 1.2 times as far from the source as source rows are from each other. If so, or if the
#'    domains were centred separately, which hides the shift, it uses method `"discriminant"`.
#' 2. Otherwise it trains a classifier on the source: a mix of a linear model and a vote of
#'    neighbours, chosen by cross-validation. It then alternates between estimating the target's
#'    class shares and correcting the target under those shares. The correction is kept only if it
#'    brings the domains clearly closer than leaving the target as it is.
#'
#' @section Method "discriminant":
#' Each domain is standardised on its own. Data with more than 20 columns also have outlying values
#' damped, are cut to at most 128 joint principal components, and are compared by direction. Then,
#' eight times:
#' 1. The source is centred again, under the current estimate of the target's class shares.
#' 2. The variation within classes is whitened, using the source's labels and, with rising weight,
#'    the target's soft labels. `shrinkage` (0.5) is the ridge, in mean eigenvalues.
#' 3. The cost from a class to a target row combines the distances to the class's mean and to its
#'    two nearest rows.
#' 4. Relaxed transport, with `entropy` 0.2, serves every target row in full. The class shares are
#'    only pulled toward the source's, by `marginal_penalty` (0.2).
#' 5. The soft labels are smoothed over the target's neighbour graph, sharpened and balanced again.
#'
#' A new row takes the labels of its nearest fitted rows. `$plan` goes from classes to target rows.
#'
#' @section Corrected values:
#' Under both, the source is reweighted to the target's class shares, so that a change in shares is
#' not mistaken for a shift. Then each column is shifted and scaled. With at most 100 columns, and
#' at least four rows for each, two richer corrections are tried: the affine map between Gaussians,
#' and a monotone curve for each column. One is used if two halves of the data agree on what it
#' adds.
#'
#' For a numeric outcome, or without labels, only this correction is made, and ridge regression is
#' trained on the corrected source. With no classes to tell them apart, a real difference between
#' the populations is then corrected away too.
#'
#' @section Limits:
#' Both methods fit on at most about 6000 rows of each domain, a sample that keeps rare classes and
#' does not depend on row order. They cannot find a class that the source lacks. The defaults were
#' developed on the five data sets of [ot_dataset()], so their accuracy there flatters them.
#' @name ot_auto
#' @examples
#' set.seed(1)
#' target <- iris[c(1:50, 51:60, 101:120), ]
#' target[1:4] <- target[1:4] * 1.3 + 2
#' fit <- ot_adapt(Species ~ ., iris, target)
#' summary(fit)
#' table(predict(fit), target$Species)
NULL

method_auto <- function() {
  list(
    title = "chosen from the data",
    parameters = list(scale = scale_setting("overall")),
    own_learner = TRUE,
    estimates_shares = TRUE,
    train = function(source, call) {
      if (is.factor(source$labels)) {
        source <- present_classes(source)
        train_classifier(source$x, source$labels, source$weights)
      }
    },
    solve = function(pair, settings, start, call) {
      if (is.factor(pair$source$labels)) {
        task <- class_task(pair)
        solution <- solution_by_classes(pair, label_automatically(task, pair$trained, call), task)
        return(`class<-`(solution, c("ot_auto_solution", class(solution))))
      }
      samples <- lapply(pair[c("source", "target")], function(domain) {
        sample_rows(domain[c("x", "weights")], which(domain$weights > 0))
      })
      correction_solution(samples$source, samples$target)
    }
  )
}

#' @export
solution_model.ot_auto_solution <- function(solution, trained) {
  model <- solution$model
  if (inherits(model, "ot_classifier_model")) model$classifier <- model$classifier %||% trained
  model
}

label_automatically <- function(task, classifier, call) {
  reason <- if (is_wide(task$x)) evidence_of_shift(task)
  if (is.null(reason)) {
    return(label_by_classifier(task, classifier, call))
  }
  settings <- resolve_settings(list(), method_discriminant()$parameters, call)
  c(
    label_by_discriminant(task, settings, call),
    notes = paste0("Chose \"discriminant\": ", reason, ".")
  )
}

# A change of class shares alone leaves every target row as near the source as source rows are.
evidence_of_shift <- function(task) {
  moments <- Map(column_moments, task[c("x", "y")], task[c("a", "b")])
  chance <- sum(moments$x$variance) * sum(task$a^2) + sum(moments$y$variance) * sum(task$b^2)
  if (sum((moments$x$mean - moments$y$mean)^2) < 1e-6 * chance && !identical(task$x, task$y)) {
    return("the domains were centred separately, so their shift can't be measured")
  }
  if (nrow(task$x) < 3L) {
    return(NULL)
  }
  scaling <- soft_scaling(task$x, task$a)
  source <- apply_scaling(task$x[!duplicated(first_equal_row(task$x)), , drop = FALSE], scaling)
  distance <- function(rows, k) {
    nearest(source, rows[thin(rows, rep(1, nrow(rows)), 200L)$rows, , drop = FALSE], k = k)
  }
  # Each distance is measured against the spacing of the source where it ends.
  relative <- function(found, k) {
    spacing <- nearest(source, source[found$index[, k], , drop = FALSE], k = 2L)$cost[, 2L]
    stats::median(found$cost[, k] / spacing)
  }
  ratio <- sqrt(
    relative(distance(apply_scaling(task$y, scaling), 1L), 1L) / relative(distance(source, 2L), 2L)
  )
  if (isTRUE(ratio > 1.2)) {
    sprintf("target rows are %.1f times as far from the source as its own rows are", ratio)
  }
}

label_by_classifier <- function(task, classifier, call) {
  source <- task$all_source
  found <- align_target(classifier, task, call)
  known <- which(!is.na(task$known))
  if (length(known) > 0L) {
    classifier <- train_classifier(
      rbind(move(found$to_source, task$y[known, , drop = FALSE]), source$x),
      c(task$known[known], source$labels),
      normalise(c(task$b[known] * nrow(task$y), source$weights * nrow(source$x)))
    )
  }
  labelling <- label_through(found$to_source, classifier, task, cautious = TRUE)
  model <- list(
    name = "a linear model and a vote of neighbours",
    classifier = if (length(known) > 0L) classifier, to_source = found$to_source,
    ratio = labelling$ratio
  )
  list(
    prob = labelling$prob, model = structure(model, class = "ot_classifier_model"),
    notes = found$note
  )
}

# While the correction is being refined, caution about the shares would hold it where it started.
label_through <- function(to_source, classifier, task, cautious = FALSE) {
  prob <- classify(classifier, move(to_source, task$y))
  ratio <- share_ratio(prob, task, classifier$choice$confusion, cautious)
  prob <- reweight_classes(prob, ratio)
  known <- which(!is.na(task$known))
  prob[known, ] <- class_indicators(task$known[known])
  list(to_source = to_source, prob = prob, ratio = ratio)
}

# Shares and correction depend on each other, so they are refined in turn: from the target as it
# is, and from the correction that equal shares would call for.
align_target <- function(classifier, task, call) {
  few <- thin_classes(task$y, class_codes(task$known), task$b, 1000L)
  task[c("y", "known", "b")] <- list(
    task$y[few$rows, , drop = FALSE], task$known[few$rows], few$weights
  )
  place <- function(rows) project(prepare(classifier$preparation, rows), classifier$axes)
  source <- place(task$x)
  refit <- function(state, kind) {
    samples <- share_samples(task, state$prob)
    label_through(fit_correction(kind, samples$target, samples$source), classifier, task)
  }
  refine <- function(state, kind = "scale") {
    for (round in 1:12) {
      before <- state$prob
      state <- refit(state, kind)
      if (sum(abs(colSums((state$prob - before) * task$b))) < 0.004) break
    }
    measured(state)
  }
  # Relative to the source's spread, or crowding the whole target into one class would look close.
  measured <- function(state) {
    weights <- share_samples(task, state$prob)$source$weights
    distance <- sample_distance(
      source, weights, place(move(state$to_source, task$y)), task$b, 1000L, call
    )
    spread <- or_one(sqrt(total_variance(source, weights)))
    c(state[c("to_source", "prob")], distance = distance / spread)
  }
  closest <- function(states) states[[which.min(vapply(states, `[[`, numeric(1L), "distance"))]]

  as_given <- measured(label_through(identity_mover(), classifier, task))
  equal_shares <- list(prob = matrix(task$shares, nrow(task$y), length(task$shares), byrow = TRUE))
  best <- closest(list(refine(as_given), refine(equal_shares)))
  samples <- share_samples(task, best$prob)
  kind <- choose_correction(samples$target, samples$source)
  if (kind != "scale") best <- closest(list(best, refine(best, kind), refine(equal_shares, kind)))

  remaining <- best$distance / as_given$distance
  if (isTRUE(remaining < 0.95)) {
    note <- sprintf(
      "Chose to correct the target and then classify: that cuts its distance by %.0f%%.",
      100 * (1 - remaining)
    )
    return(list(to_source = best$to_source, note = note))
  }
  list(
    to_source = identity_mover(),
    note = "Chose to classify the target as it is: no correction brings it clearly closer."
  )
}
