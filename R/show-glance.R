#' @importFrom generics glance
#' @export
generics::glance

#' How far a fit can be trusted
#'
#' One row of diagnostics for a fit of any method. None of them uses a target label.
#'
#' `trust` is the worst level that any row of this table gives:
#'
#' | Finding | `"medium"` | `"low"` |
#' |---|---|---|
#' | The source's skill: \eqn{R^2}, or mean recall scaled so that chance is 0 | < 0.3 | < 0.1 |
#' | `confidence` | < 0.8 | < 0.55 |
#' | `agreement` | < 0.85 | < 0.7 |
#' | `novel` | > 0.1 | > 0.35 |
#' | `distance` | > 3 | |
#' | `out_of_range` | > 0 | |
#' | The source's rows, for classes: with fewer, new classes are seldom noticed | < 50 | |
#' | With `pairs`, the cross-validated squared error, in the source's variances | | > 0.5 |
#' | The columns' means and spreads match the source's by rank, but not by name | | always |
#'
#' Under method `"auto"`, [ot_adapt()] warns once if trust is low, with the class
#' `otadapt_warning_trust`. For a numeric outcome or no labels, only the columns and the correction
#' are checked then.
#'
#' High trust is no proof. If a shift lays one class exactly where the source has another, nothing
#' in the data shows it; a few `target_labels` do.
#'
#' @param x An `ot_adapt`, or an `ot_tune`.
#' @param ... Must be empty.
#' @param batch For a fit with batches, the one to describe; by default the least trusted.
#'   [summary()][summary.ot_adapt] lists them all.
#' @return A data frame of one row, with `NA` for what does not apply:
#' * `method`, and `batch` if the fit has batches.
#' * `trust`: `"high"`, `"medium"` or `"low"`, and the `reason` for it.
#' * `source_score`: the cross-validated accuracy of the default classifier on the source, or the
#'   \eqn{R^2} of ridge regression.
#' * `confidence`: the mean probability that the explanations of [ot_auto] give to the fit's labels.
#'   It estimates the accuracy, and is too high if the target has a new class that went unnoticed.
#' * `agreement`: the share of their labels, weighted by the evidence, that are the fit's.
#' * `novel`: the share of the target's rows whose novelty is over 0.5.
#' * `distance`: the target's median offset from the source after one shift and gain (see
#'   [ot_auto]), over that of the source's own rows. Chance gives about 1.
#' * `constant`: the number of columns that are constant in one domain alone.
#' * `out_of_range`: the number whose means differ by over three standard deviations of each domain.
#' @examples
#' odd <- seq(1, 150, 2)
#' glance(ot_adapt(Species ~ ., iris[odd, ], iris[-odd, ]))
#'
#' mixed_up <- stats::setNames(iris[-odd, 4:1], names(iris)[1:4])
#' glance(suppressWarnings(ot_adapt(Species ~ ., iris[odd, ], mixed_up)))$reason
#' @export
glance.ot_adapt <- function(x, ..., batch = NULL) {
  call <- environment()
  check_dots_empty(..., call = call)
  fit <- check_fit(x, "x", call)
  numbers <- if (is.null(batch)) seq_along(fit$targets) else batch_number(batch, fit$target, call)
  table <- trust_table(fit, numbers, assess_batches(fit, numbers, call))
  worst <- order(-match(table$trust, trust_levels), table$confidence)[1L]
  as_tidy(lapply(table, `[`, worst))
}

#' @rdname glance.ot_adapt
#' @export
glance.ot_tune <- glance.ot_adapt

trust_table <- function(fit, numbers, assessments) {
  column <- function(read, type) vapply(assessments, read, type)
  number <- function(name) column(function(one) one[[name]] %||% NA_real_, numeric(1L))
  count <- function(name) column(function(one) length(one[[name]]), integer(1L))
  reason <- column(function(one) paste(one$reasons, collapse = "; "), character(1L))
  columns <- list(
    method = rep(fit$method, length(numbers)), batch = levels(fit$target$batch)[numbers],
    trust = column(function(one) one$trust, character(1L)),
    source_score = number("score"), confidence = number("confidence"),
    agreement = number("agreement"), novel = number("novel"), distance = number("distance"),
    constant = count("constant"), out_of_range = count("out_of_range"),
    reason = replace(reason, !nzchar(reason), NA)
  )
  as_tidy(Filter(Negate(is.null), columns))
}
