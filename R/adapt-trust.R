# How far a fit can be trusted, judged without target labels.

trust_levels <- c("high", "medium", "low")

# A list with an assessment for each of the batches of these `numbers`. It has the fields of
# class_report(), classifier_scores() and compare_columns() that apply, the `$trust`, and the
# `$reasons` for it.
assess_batches <- function(fit, numbers, call) {
  pair_of <- default_pairs(fit)
  labels <- fit$source$labels
  regression <- if (is.double(labels)) regression_scores(fit$source)
  profile <- column_profile(fit$source)
  lapply(numbers, function(number) {
    pair <- pair_of(number)
    report <- if (is.factor(labels)) {
      assess_classes(fit, number, pair, call)
    } else {
      found <- gauged_target(pair)
      novel <- sum(found$sample$weights[found$gauged$novelty > 0.5])
      c(regression, novel = novel, found$gauged["distance"])
    }
    judged(report, fit, number, profile, target_domain(fit, number))
  })
}

# The default method has its report at hand. Any other fit's labels are put to its explanations.
assess_classes <- function(fit, number, pair, call) {
  classifier <- pair$trained$classifier
  report <- if (is.null(fit$settings$learner)) fit$targets[[number]]$solution$report
  if (is.null(report)) {
    task <- class_task(without_added_classes(pair, call), list(), call)
    called <- probe_calls(fit, number, task, call)
    report <- class_report(weighed_explanations(task, names(explainers())), called, task)
  }
  places <- class_places(pair)
  count <- effective_rows(pair$target$weights) * (1 - report$novel)
  errors <- 0 * fit$shares[number, ]
  errors[places] <- share_errors(classifier, fit$shares[number, places], count, report$between)
  c(report, classifier_scores(classifier), list(errors = errors))
}

# Indicators of the classes that a fit gives to the task's probe.
probe_calls <- function(fit, number, task, call) {
  rows <- take_rows(target_pair(fit, number)$target$x, task$probe$rows)
  called <- apply_model(target_model(fit, number), rows, "class", call)
  class_indicators(factor(called, levels(task$source$labels)))
}

judged <- function(report, fit, number, profile, target) {
  report <- c(report, compare_columns(profile, column_profile(target)))
  findings <- c(
    list(finding(2L * report$mixed_up, "the target's columns seem to be under the wrong names")),
    lapply(fit$targets[[number]]$solution$doubts, finding, level = 2L), measured_findings(report),
    list(
      finding(min(length(report$out_of_range), 1L), "some columns lie outside the source's range"),
      finding(
        1L * (is.factor(fit$source$labels) && nrow(fit$source$x) < tuned$novelty_rows),
        "the source has too few rows for a new class to be noticed"
      )
    )
  )
  levels <- vapply(findings, `[[`, integer(1L), "level")
  worst <- findings[levels > 0L & levels == max(levels)]
  c(report, list(
    trust = trust_levels[1L + max(levels)], reasons = vapply(worst, `[[`, character(1L), "reason")
  ))
}

# Level 0 allows "high", and 2 means "low".
finding <- function(level, reason) list(level = level, reason = reason)

measured_findings <- function(report) {
  percent <- function(share) sprintf("%.0f%%", 100 * share)
  below <- function(value, limits, ...) finding(sum(value < limits, na.rm = TRUE), paste(...))
  list(
    below(
      report$skill, tuned$least_skill, "the source's columns predict its own labels poorly"
    ),
    below(
      report$confidence, tuned$least_confidence,
      "the predicted classes have a mean probability of only", percent(report$confidence)
    ),
    below(
      report$agreement, tuned$least_agreement,
      "the models of the target agree on only", percent(report$agreement), "of its labels"
    ),
    below(
      -c(report$novel, 0)[1L], -tuned$most_novel,
      percent(report$novel), "of the target's rows are unlike any in the source"
    ),
    below(
      -c(report$distance, 0)[1L], -tuned$most_distance,
      sprintf("the target is %.1f times as far from the source as chance gives", report$distance)
    )
  )
}

# The default method warns, from what it knows without further work.
warn_of_doubts <- function(fit, call) {
  if (!isTRUE(find_method(fit$method, call)$reports_trust)) {
    return(invisible())
  }
  classifier <- if (trained_on_classes(fit)) fit$trained$model$classifier
  scores <- if (!is.null(classifier)) classifier_scores(classifier)
  profile <- column_profile(fit$source)
  verdicts <- for_each_batch(fit, function(number, target) {
    judged(c(fit$targets[[number]]$solution$report, scores), fit, number, profile, target)
  })
  low <- Filter(function(verdict) verdict$trust == "low", verdicts)
  if (length(low) > 0L) {
    where <- if (is.null(fit$target$batch)) "this fit" else paste("batch", some(names(low)))
    first <- if (length(low) > 1L) " in the first" else ""
    reason <- paste(low[[1L]]$reasons, collapse = "; ")
    cli::cli_warn(
      c("Trust in {where} is low: {reason}{first}.", i = "{.fn summary} has the details."),
      class = c("otadapt_warning_trust", "otadapt_warning"), call = call
    )
  }
}
