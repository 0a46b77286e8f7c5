#' Adapt one domain to another
#'
#' Learns how the rows of a `source` domain correspond to those of a `target` domain. The fit then
#' labels target rows, with [predict()][predict.ot_adapt], and corrects the values of either domain
#' to look like the other's, with [ot_transform()].
#'
#' Call it as `ot_adapt(source, target, labels)` or as `ot_adapt(formula, source, target)`.
#'
#' The default method is explained in [ot_auto], and [glance()][glance.ot_adapt] says how far to
#' trust its fit. [ot_methods] has the other methods and their options, and [ot_data] says how
#' tables and labels are read.
#'
#' @section What you know about the rows:
#' \describe{
#'   \item{`source_weights`, `target_weights`}{Non-negative weights for the rows. A row of zero
#'     weight has no effect on the fit, and is mapped as a new row would be. `"1nn"` keeps only a
#'     proportionate sample of very light rows.}
#'   \item{`target_labels`}{A label for each target row, `NA` where unknown. The labelled rows
#'     help to train the learner, and pairs of different known classes get no mass. A class that
#'     the source lacks joins the fit, and its rows take no part in transport.}
#'   \item{`target_shares`}{The target's class shares, as numbers named by class (a class that is
#'     left out has none), or `"estimate"` for those that `"auto"` finds. The source is reweighted
#'     to them.}
#'   \item{`batch`}{The name of a column of `target`, or a vector, that splits it into batches. Each
#'     is adapted on its own, with its own class shares, on the workers of a `future::plan()` if one
#'     is set. `$batches` gives their fits and `$plan` their plans.}
#'   \item{`source_batch`}{The name of a column of `source`, or a vector, that splits it into
#'     labelled sites, for `"auto"` and the methods that it weighs. See [ot_auto].}
#'   \item{`keep`}{For `"auto"`, covariates whose effect is not corrected away, as in
#'     [ot_correct()]: a one-sided formula, or a list of the source's and the target's data frames.}
#'   \item{`pairs`}{For `"auto"`, specimens or standards that were measured in both domains: a
#'     two-column matrix of their source and target row numbers. They alone set the correction.}
#' }
#'
#' @param source,target Numeric matrices or data frames, with a row for each sample; or sparse
#'   matrices or other [containers].
#' @param labels A vector with a class or a number for each source row, `NA` where unknown, or
#'   the name of such a column. Without labels the fit can only transform.
#' @param method A string, from [ot_methods].
#' @param ... By name: the options below, and those of [ot_methods] and [ot_data].
#' @param formula A formula such as `y ~ a + b`, `y ~ . - id` or, without labels, `~ a + b`.
#' @return An `ot_adapt`: plain R data that [saveRDS()] can store. `$plan` is its [ot_plan], if the
#'   method has one, and `$shares` is a matrix of the target's class shares, with a row for each
#'   batch.
#' @references Courty, Flamary, Tuia and Rakotomamonjy (2017). Optimal transport for domain
#'   adaptation. *IEEE TPAMI* 39(9). \doi{10.1109/TPAMI.2016.2615921}
#' @examples
#' source <- iris[c(TRUE, FALSE), ]
#' target <- iris[c(FALSE, TRUE), ]
#' target[1:4] <- 1.2 * target[1:4] + 1
#'
#' fit <- ot_adapt(Species ~ ., source, target)
#' fit
#' table(predict(fit), target$Species)
#'
#' head(ot_transform(fit, target, to = "source"))
#' plot(fit)
#' @export
ot_adapt <- function(source, target, labels = NULL, method = "auto", ..., formula = NULL) {
  call <- environment()
  inputs <- match_inputs(call, written_call(sys.call(), parent.frame()), list(...), call)
  method <- find_method(inputs$method %||% formals(ot_adapt)$method, call)
  given <- inputs$dots
  options <- c(data_options(), list(batch = setting(NULL)))
  settings <- settings_of(method)
  check_setting_names(given, c(names(settings), names(options)), method$name, call)
  settings <- resolve_settings(given, settings, call)
  domains <- read_domains(inputs, resolve_settings(given, options, call), call)
  check_options_act(given, list(method), settings, domains$source$labels, call)
  fit_domains(domains, method, settings, call)
}
