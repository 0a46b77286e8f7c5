#' Fit the same source to another target
#'
#' Gives the fit that [ot_adapt()] would give for `target`, with the same source, method and
#' settings, but without reading the source or training on it again.
#'
#' @param object An `ot_adapt`, or an `ot_tune`.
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
  fit <- check_fit(object, "object", call)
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
