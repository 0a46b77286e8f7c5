# The default's correction when there are no classes to guide it, or when `keep` or `pairs` do.

# The correction of a pair's target. `classes` has the codes of both domains' rows, if they are
# known.
pair_correction <- function(pair, call, classes = NULL, weights = pair$target$weights) {
  source <- pair$source
  target <- pair$target
  partners <- match(target$partners, source$rows)
  paired <- which(!is.na(partners))
  if (length(paired) > 0L) {
    return(fit_paired_correction(source, target, cbind(partners[paired], paired)))
  }
  target$weights <- weights
  # Too few rows to show populations need only what was trained, which makes tiny batches quick.
  if (is.null(target$covariates) && sum(weights > 0) < 2L * mixture$least_useful) {
    return(fit_correction(pair$trained$reference, domain_sample(target), domain_sample(source)))
  }
  source$classes <- classes$source
  target$classes <- classes$target
  batches <- estimable_batches(list(source, target), source$schema$keep$labels, call)
  batch_correction(fit_corrections(batches, reference = 1L), 2L)
}

# A solution that holds one correction, and reverses it when asked.
correction_solution <- function(correction, notes = NULL, doubts = NULL, ...) {
  note <- paste0("Values are corrected by ", describe_correction(correction), ".")
  new_solution(
    "ot_correction_solution",
    correction = correction, notes = c(notes, note), doubts = c(doubts, pair_doubts(correction)),
    ...
  )
}

#' @export
solution_mover.ot_correction_solution <- function(solution, pair, to, moved = NULL) {
  if (to == "source") solution$correction else reverse(solution$correction)
}

train_on_values <- function(source) {
  list(
    reference = correction_reference(domain_sample(source)),
    outcome = if (!is.null(source$labels)) train_outcome(source)
  )
}

domain_sample <- function(domain, classes = NULL) {
  correction_sample(domain$x, domain$weights, classes, survey_columns(domain$x, domain$missing))
}

# What the source shows of a numeric outcome: a ridge `model` of it, with its `noise`; its `range`
# and `spread`; the `direction` in which rows move as their prediction grows by 1; and how they vary
# `aside` from that.
train_outcome <- function(source) {
  source <- labelled_part(source)
  model <- ridge_model(source$x, source$labels, source$weights)
  fitted <- ridge_values(model, source$x) - model$level
  rows <- shift_columns(source$x, -model$centre)
  signal <- sum(source$weights * fitted^2)
  if (signal > 0) {
    direction <- multiply(fitted * source$weights, rows, cross = TRUE) / signal
    rows <- rows - multiply(fitted, direction)
    sample <- rows[thin(rows, source$weights, dependence_rows)$rows, , drop = FALSE]
    aside <- column_moments(rows, source$weights)$variance
    list(
      model = model, direction = direction, range = range(source$labels),
      spread = sqrt(column_moments(matrix(source$labels), source$weights)$variance),
      noise = sum(source$weights * (fitted + model$level - source$labels)^2) + signal / 100,
      size = 1 / sum(source$weights^2), dof = column_dependence(sample)$dof,
      aside = aside * (aside > 1e-20 * (aside + drop(direction)^2 * signal))
    )
  }
}

# Two readings of the target's mean outcome are reported if they differ by this many of the source's
# standard deviations.
doubtful_difference <- 0.5

# For a numeric outcome, or without labels.
solve_values <- function(pair, call) {
  correction <- pair_correction(pair, call)
  outcome <- pair$trained$outcome
  if (is.null(outcome) || !is.null(pair$target$partners)) {
    return(correction_solution(correction))
  }
  target <- pair$target
  shifted <- shifted_aside(target, outcome)
  # A shift alone changes every reading alike, so with labels it does as well as no correction.
  labelled <- length(labelled_positions(target)) > 0L
  shift <- if (labelled && shifted) {
    outcome$model$centre - column_moments(target$x, target$weights)$mean
  }
  candidates <- list(
    corrected = correction,
    given = correction_mover(list(scaling = scale_mover(NULL, NULL, shift)), correction$support)
  )
  readings <- lapply(candidates, function(mover) {
    ridge_values(outcome$model, move(mover, target$x))[, 1L]
  })
  if (labelled) {
    return(calibrated_solution(candidates, readings, target, outcome, shifted))
  }
  means <- vapply(readings, function(values) sum(values * target$weights), numeric(1L))
  differ <- abs(diff(means)) > doubtful_difference * outcome$spread
  if (differ && !shifted) {
    solution <- correction_solution(candidates$given)
    solution$notes <- "The target is left as it is: it differs only as a change of outcome would."
    return(solution)
  }
  plausible <- findInterval(means[["given"]], outcome$range, rightmost.closed = TRUE) == 1L
  correction_solution(correction, doubts = if (differ && plausible) sprintf(paste(
    "the target's mean outcome is %.4g as given, but %.4g once corrected, and only `pairs` or a",
    "few `target_labels` can tell a shift from a real difference"
  ), means[["given"]], means[["corrected"]]))
}

# The candidate whose `readings` the labels follow better, moved so as to agree with them. Labels
# too few to choose leave that to whether the target is `shifted`.
calibrated_solution <- function(candidates, readings, target, outcome, shifted) {
  lines <- lapply(readings, calibration_line, target, outcome$noise)
  errors <- vapply(lines, `[[`, numeric(1L), "error")
  odds <- diff(log(errors)) * (length(labelled_positions(target)) - 1) / 2 + if (shifted) 1 else -1
  chosen <- if (odds > 0) "corrected" else "given"
  correction <- candidates[[chosen]]
  correction$outcome <- outcome_step(lines[[chosen]], outcome)
  correction_solution(correction, "The target's labels set the level of its outcome.")
}

# Whether the target's mean has left the line along which the outcome moves rows.
shifted_aside <- function(target, outcome) {
  mean <- t(column_moments(target$x, target$weights)$mean)
  change <- ridge_values(outcome$model, mean)[1L] - outcome$model$level
  aside <- drop(mean - change * outcome$direction) - outcome$model$centre
  chance <- outcome$aside * (sum(target$weights^2) + 1 / outcome$size)
  free <- chance > 0
  !any(free) || effect_probability(mean(aside[free]^2 / chance[free]), outcome$dof) > 0.5
}

# The labelled rows' errors, regressed on their `readings`: a `level` at the `centre` and a `slope`,
# each shrunk toward no change, and the mean squared `error` that is left.
calibration_line <- function(readings, target, source_noise) {
  known <- labelled_positions(target)
  weights <- normalise(target$weights[known])
  count <- 1 / sum(weights^2)
  centre <- sum(weights * readings[known])
  x <- readings[known] - centre
  errors <- target$labels[known] - readings[known]
  level <- sum(weights * errors)
  size <- sum(weights * x^2)
  slope <- if (count > 3 && size > 0) sum(weights * x * errors) / size else 0
  # The source's error variance is a prior worth two rows, which the line takes.
  noise <- (count * sum(weights * (errors - level - slope * x)^2) + 2 * source_noise) / count
  shrunk <- function(estimate, variance) estimate * signal_share(estimate^2 / variance, 1, 0)
  level <- shrunk(level, noise / count)
  if (slope != 0) slope <- max(shrunk(slope, noise / count / size), least_outcome_slope - 1)
  list(centre = centre, level = level, slope = slope, error = noise)
}

# Flatter than this, the step could not be reversed.
least_outcome_slope <- 0.1

# Moves rows along the outcome's direction, so that their readings fall on the `line`.
outcome_step <- function(line, outcome) {
  model <- outcome$model
  direction <- drop(outcome$direction)
  centre <- model$centre + (line$centre - model$level) * direction
  affine_mover(
    centre, centre + line$level * direction, 1,
    list(model$coefficients * line$slope, outcome$direction)
  )
}
