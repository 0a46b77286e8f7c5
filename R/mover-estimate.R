# The two ways to estimate corrections: one target whose rows' classes are known, at least in
# probability, or any number of batches whose populations must be found.

# What fit_correction() needs of a source's `sample`, for any number of targets. It holds no rows.
correction_reference <- function(sample) {
  moments <- population_moments(sample)
  dependence <- sample_dependence(sample, moments)
  # Each population's mean takes one row from the variance within it.
  rows <- sum(moments$count)
  moments$variance <- moments$variance * rows / max(rows - sum(pmin(moments$count, 1)), 1e-3)
  list(
    moments = sample$moments["kurtosis"], survey = sample$survey, weights = rows,
    populations = moments, dependence = dependence
  )
}

# The correction of a target's `sample`, whose `classes` are its rows' shares of the `reference`'s.
# The `source`'s sample is evaluated only if the target is large enough to show a shape. The `kind`
# is chosen from the data unless it is given.
fit_correction <- function(reference, sample, source, kind = NULL) {
  surveys <- list(reference$survey, sample$survey)
  support <- fix_columns(shared_support(surveys), surveys[[1L]]$silent | surveys[[2L]]$silent)
  columns <- column_traits(list(reference, sample), support, reference$dependence)
  moments <- list(own = population_moments(sample), goal = reference$populations)
  shares <- matched_shares(moments$own$count, moments$goal$count)
  mixed <- lapply(moments, mixed_moments, shares)
  parts <- list(scaling = scaling_mover(estimate_scaling(mixed$own, mixed$goal, columns)))
  shaped <- shaped_columns(columns, min(mixed$own$size, mixed$goal$size))
  if (length(shaped) > 0L && !identical(kind, "scale")) {
    parts$shape <- fit_shape(shape_sample(sample), shape_sample(source), shares, shaped, kind)
  }
  correction_mover(parts, support)
}

# The corrections of batches whose populations are not known. `batches` are lists of `x` and
# `weights`, and perhaps `classes` (codes, with 0 for unknown), `covariates` and `missing`. What
# they share is stored once, so batch_correction() puts a batch's mover together.
fit_corrections <- function(batches, reference = NULL, each = lapply) {
  field <- function(name) lapply(batches, `[[`, name)
  surveys <- Map(survey_columns, field("x"), field("missing"))
  silent <- lapply(surveys, function(survey) which(survey$silent))
  support <- fix_columns(shared_support(surveys), unlist(silent[reference]))
  kept <- NULL
  if (!is.null(batches[[1L]]$covariates)) {
    kept <- fit_kept_effects(field("x"), field("covariates"), field("weights"), support)
    support <- fix_columns(support, kept$shared$exact)
  }
  samples <- Map(function(batch, survey, b) {
    x <- without_kept(kept_part(kept$shared, b), batch$x)
    sample <- correction_sample(x, batch$weights, batch$classes, survey, kept$covariates[[b]])
    c(sample, list(keeps = !is.null(kept), relative = kept$relative))
  }, batches, surveys, seq_along(batches))
  parts <- if (length(samples) > 1L) {
    fit_batch_corrections(samples, support, reference, each)
  } else {
    list(list(scaling = scale_mover(NULL, NULL, NULL)))
  }
  list(parts = unname(parts), support = support, kept = kept$shared, silent = unname(silent))
}

batch_correction <- function(corrections, b) {
  support <- fix_columns(corrections$support, corrections$silent[[b]])
  correction_mover(corrections$parts[[b]], support, kept_part(corrections$kept, b))
}
