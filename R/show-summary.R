#' Diagnostics of a fit
#'
#' Says how far a fit can be trusted, how sure its class shares are, and what it did to the source.
#' No target label is used.
#'
#' A share's interval is \eqn{\pm 1.96} standard errors. Its variance is that of Rogan and Gladen
#' (1978), from the sizes of both domains and the source's cross-validated error rates, plus the
#' variance between the explanations of [ot_auto].
#'
#' @param object An `ot_adapt`.
#' @param ... Must be empty.
#' @param batch For a fit with batches, the one to describe in full; by default the first.
#' @return A `summary.ot_adapt`, a list of:
#' * `trust`: the columns of [glance()][glance.ot_adapt], with a row for each batch.
#' * `columns`: the names of those that are `constant` in one domain alone, or `out_of_range`.
#' * `distance`: the 2-Wasserstein distance to the target `before` and `after` the source is moved,
#'   under the fit's `scale`, on at most 1000 rows of each. The source is weighted to the target's
#'   class shares. `chance` is the distance between two halves of the source.
#' * `spread`: the total standard deviation of the moved rows over that of the target. Far below 1,
#'   the rows have collapsed toward their mean, as they do under a plan with a large `entropy`.
#' * `shares`: for classes, a matrix of their shares in the source and in each batch of the target.
#' * `intervals`: for classes, each one's `share`, with its `lower` and `upper` 95% limit.
#' * `sites`: the weights of the source's sites, if it has a `source_batch`.
#' @examples
#' set.seed(1)
#' summary(ot_adapt(class ~ ., ot_moons(100), ot_moons(100, angle = 20)))
#' @export
summary.ot_adapt <- function(object, ..., batch = NULL) {
  call <- environment()
  check_dots_empty(..., call = call)
  fit <- check_fit(object, "object", call)
  number <- batch_number(batch, fit$target, call)
  numbers <- seq_along(fit$targets)
  assessments <- assess_batches(fit, numbers, call)
  assessment <- assessments[[number]]
  source <- fit$source
  sites <- if (trained_on_classes(fit)) fit$targets[[number]]$solution$model$sites
  parts <- list(
    fit = fit, batch = levels(fit$target$batch)[number],
    trust = trust_table(fit, numbers, assessments),
    columns = lapply(assessment[c("constant", "out_of_range")], column_names, source$schema),
    shares = if (is.factor(source$labels)) {
      rbind(source = class_shares(source$labels, source$weights), fit$shares)
    },
    intervals = if (is.factor(source$labels)) share_intervals(fit, number, assessment$errors),
    sites = if (!is.null(sites)) stats::setNames(sites, levels(fit$trained$model$source$batch))
  )
  structure(c(parts, movement(fit, number, call)), class = "summary.ot_adapt")
}

share_intervals <- function(fit, number, errors) {
  share <- fit$shares[number, ]
  reach <- stats::qnorm(0.975) * errors
  matrix(
    c(share, pmax(share - reach, 0), pmin(share + reach, 1)), length(share),
    dimnames = list(colnames(fit$shares), c("share", "lower", "upper"))
  )
}

# The user's names for these columns of a domain, or else their numbers.
column_names <- function(places, schema) {
  if (!is.null(schema$reduction)) {
    return(sprintf("PC%d", places))
  }
  widths <- c(schema$widths, vapply(schema$terms, function(term) {
    term$width %||% length(term$levels)
  }, numeric(1L)))
  names <- predictor_names(schema)
  if (length(names) == length(widths)) unique(rep(names, widths)[places]) else places
}

# The `$distance` and the `$spread` of the moved source.
movement <- function(fit, number, call) {
  pair <- target_pair(fit, number)
  source <- pair$source
  target <- pair$target
  moved <- moved_source(target_solution(fit, number, pair), pair)
  unmoved <- unmoved_source(fit, number)
  weights <- source$weights
  if (is.factor(source$labels)) {
    weights <- share_weights(source$labels, weights, fit$shares[number, ])
  }
  distance <- function(x) sample_distance(x, weights, target$x, target$weights, 1000L, call)
  list(
    distance = c(
      before = distance(unmoved), after = distance(moved),
      chance = chance_distance(unmoved, weights, source$labels, call)
    ),
    spread = sqrt(total_variance(moved, weights) / total_variance(target$x, target$weights))
  )
}

chance_distance <- function(x, weights, labels, call) {
  first <- dealt_folds(x, if (is.factor(labels)) class_codes(labels), 2L) == 1L
  halves <- list(weights * first, weights * !first)
  if (any(vapply(halves, sum, numeric(1L)) == 0)) {
    return(NA_real_)
  }
  sample_distance(x, normalise(halves[[1L]]), x, normalise(halves[[2L]]), 1000L, call)
}

# The source's own values, on the target's scale.
unmoved_source <- function(fit, number) {
  apply_scaling(fit$source$x, target_scaling(fit, number)$target)
}

#' @export
print.summary.ot_adapt <- function(x, ...) {
  print(x$fit)
  target <- if (is.null(x$batch)) "target" else paste("batch", x$batch)
  print_trust(x, target)
  print_fields(paste("\nMoved source against", target), c(
    Distance = paste(
      signif(x$distance, 3L), c("before", "after", "by chance"), collapse = ", "
    ),
    Spread = paste(signif(x$spread, 3L), "times the target's")
  ))
  if (!is.null(x$shares)) {
    writeLines(paste0("\nClass shares, with 95% limits for ", if (is.null(x$batch)) "the ", target))
    print(round(rbind(x$shares, t(x$intervals[, -1L, drop = FALSE])), 3L))
  }
  invisible(x)
}

print_trust <- function(x, target) {
  row <- lapply(x$trust, `[`, if (is.null(x$batch)) 1L else match(x$batch, x$trust$batch))
  shown <- function(value, format) if (!is.na(value)) sprintf(format, value)
  named <- function(columns) if (length(columns) > 0L) some(columns)
  score <- if (is.null(x$shares)) "R-squared" else "accuracy"
  where <- if (is.null(x$batch)) "" else paste(" in", target)
  print_fields(sprintf("\nTrust%s: %s", where, row$trust), c(
    Reason = shown(row$reason, "%s"),
    Source = shown(row$source_score, paste("cross-validated", score, "%.2f")),
    Confidence = shown(row$confidence, "%.2f, the mean probability of the labels"),
    Agreement = shown(row$agreement, "%.2f, the share of labels on which the models agree"),
    Novel = shown(100 * row$novel, "%.0f%% of rows"),
    Offset = shown(row$distance, "%.1f, from the source after a shift; 1 by chance"),
    `Constant in one domain` = named(x$columns$constant),
    `Out of range` = named(x$columns$out_of_range),
    Sites = if (!is.null(x$sites)) paste(names(x$sites), round(x$sites, 2L), collapse = ", "),
    Batches = if (!is.null(x$batch)) {
      counts <- table(factor(x$trust$trust, trust_levels))
      paste(counts, names(counts), collapse = ", ")
    }
  ))
}
