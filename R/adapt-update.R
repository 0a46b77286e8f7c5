#' Fit the same source to another target
#'
#' Gives the fit that [ot_adapt()] would give for `target`, with the same source, method and
#' settings, but without reading the source or training on it again.
#'
#' For an [ot_correction], the source is its corrected rows, which stay as they are. So
#' `ot_transform(update(fit, target), target, to = "source")` adds new batches to them.
#'
#' @param object An `ot_adapt`, an `ot_tune`, or an `ot_correction` that was made without `keep`.
#' @param target Rows of the new target, in any form that [ot_adapt()] takes.
#' @param ... The options of [ot_adapt()] that describe the target: `assay`, `batch`,
#'   `pairs`, `target_labels`, `target_weights` and `target_shares`, and as `keep` a data frame of
#'   its covariates if it does not hold them. The fit's assay, its `batch` column if
#'   `target` has it, and `target_shares = "estimate"` carry over; the others do not.
#' @return An `ot_adapt`.
#' @examples
#' set.seed(1)
#' fit <- ot_adapt(class ~ ., ot_moons(200), ot_moons(200, angle = 10))
#' later <- ot_moons(200, angle = 20)
#' mean(predict(update(fit, later)) == later$class)
#' @export
update.ot_adapt <- function(object, target, ...) {
  call <- environment()
  fit <- if (inherits(object, "ot_correction")) {
    corrected_as_source(upgrade(object, call), call)
  } else {
    check_fit(object, "object", call)
  }
  if (missing(target)) fail("{.arg target} is missing.", call)
  if (is.list(fit$settings$learner) && is.null(fit$settings$learner$fit)) {
    fail("This fit was saved without its {.arg learner}. Call {.fn ot_adapt} again.", call)
  }
  known <- c(target_options(), list(batch = setting(NULL), assay = setting(NULL)))
  check_setting_names(list(...), names(known), NULL, call)
  table <- read_table(target, "target", call, fit$target$schema, list(...)$assay)
  column <- fit$target$schema$batch_column
  options <- fill_in(resolve_settings(list(...), known, call), list(
    batch = if (names_column(column, table)) column,
    target_shares = if (fit$estimates_shares) "estimate",
    na.action = if (isTRUE(fit$source$schema$fills)) "fill" else "omit"
  ))
  domains <- read_target(fit$source, table, options, call)
  method <- find_method(fit$method, call)
  trained <- fit$trained %||% train_source(domains$source, method, fit$settings, call)
  fit_domains(domains, method, fit$settings, call, trained)
}

#' @rdname update.ot_adapt
#' @export
update.ot_tune <- update.ot_adapt

#' @rdname update.ot_adapt
#' @export
update.ot_correction <- update.ot_adapt

# A default fit that has the corrected rows for its source, and no target yet.
corrected_as_source <- function(correction, call) {
  data <- correction$data
  if (!is.null(data$schema$keep)) {
    fail("A correction with {.arg keep} can't be updated. Correct all the rows again.", call)
  }
  schema <- data$schema
  schema$filler <- NULL
  source <- new_domain(
    take_rows(corrected_rows(correction, data), data$rows),
    labels = data$labels, rows = data$rows, size = data$size, schema = schema
  )
  settings <- resolve_settings(list(), settings_of(find_method("auto", call)), call)
  new_fit("auto", settings, source, slice_domain(source, integer()), NULL, list(), NULL)
}
