#' Tune an adaptation without target labels
#'
#' Tries each candidate by circular validation (Perrot et al. 2016), and fits the best on all rows.
#' The source is split in two. One half is adapted and labels the target; a learner trained on those
#' labels then predicts the other half, once that has been moved too. The halves swap, and the
#' scores are averaged. The score is the accuracy or, for a numeric outcome, \eqn{R^2}.
#'
#' Call it as `ot_tune(source, target, labels)` or as `ot_tune(formula, source, target)`.
#'
#' @section The choice:
#' The best score wins. Exact ties go to the candidate whose held-out rows end closest to the
#' target, and then to the earlier one. A candidate that fails scores `-Inf`, and the search
#' goes on.
#'
#' On wide data, dense plans are scored in single precision, so a near tie between two neighbours
#' may fall either way.
#'
#' Method `"none"` is always a candidate, but circular validation flatters it: labels that are
#' consistently wrong still come back right. So scores within `tolerance` of its own count as tied
#' with it, and such a candidate beats it if, and only if, it ends closer to the target.
#'
#' It also flatters any method that forces the source's class shares on the target. So if `"auto"`
#' is a candidate for classes, another method wins only if its labels also fit the target clearly
#' better, by the evidence of [ot_auto].
#'
#' @section Parallel work:
#' If you have set a `future::plan()`, the candidates run on its workers, which need otadapt
#' installed. The result is the same as without one.
#'
#' @inheritParams ot_adapt
#' @param labels A vector with a class or a number for each source row, `NA` where unknown.
#' @param method One or more methods of [ot_adapt()]. By default `"auto"`, each explanation that it
#'   weighs, and `"sinkhorn"`; with a `grid`, the methods that it names, or else `"sinkhorn"`.
#' @param grid The candidates: a list of values for parameters or options, which are crossed; a data
#'   frame with a row for each; or a list of those, named by method. Each method takes the columns
#'   that it has. By default each has its own grid, around its defaults for these data.
#' @param ... Parameters and options of [ot_adapt()] that stay fixed.
#' @param folds The number of folds, which are stratified by label and follow [set.seed()]; or your
#'   own, as a vector of fold numbers with a matrix column for each repeat. Each is held out in
#'   turn.
#' @param repeats A whole number: how many times the folds are drawn.
#' @param score `"circular"`, or `"target"` to score on the rows that have `target_labels`, which is
#'   the default if they are given. No candidate then sees those labels, but the final fit does.
#' @param tolerance A number of at least 0; see The choice. It is 0 when scoring on the target.
#' @return An `ot_tune`. `$results` is a data frame with a row for each candidate: its `method` and
#'   parameters, `score`, `distance` (2-Wasserstein, in the target's standard deviations),
#'   `converged` and `error`. `$best` is the winning row, `$fit` its [ot_adapt()] fit and `$folds`
#'   the folds. `tidy()` gives the results; [predict()][predict.ot_adapt], [ot_transform()] and
#'   `summary()` use the fit.
#' @inherit ot_map references
#' @examples
#' set.seed(1)
#' source <- ot_moons(200)
#' target <- ot_moons(200, angle = 40)
#' tuned <- ot_tune(class ~ ., source, target, method = c("sinkhorn", "gaussian"))
#' tuned
#' plot(tuned)
#' mean(predict(tuned) == target$class)
#' @export
ot_tune <- function(source, target, labels = NULL, method = NULL, grid = NULL, ...,
                    formula = NULL, folds = 2, repeats = 1, score = NULL, tolerance = 0.05) {
  call <- environment()
  inputs <- match_inputs(call, written_call(sys.call(), parent.frame()), list(...), call)
  methods <- tuned_methods(inputs$method, inputs$grid, call)
  given <- inputs$dots
  options <- data_options()
  known <- unlist(lapply(methods, function(method) names(settings_of(method))))
  check_setting_names(given, unique(c(known, names(options))), names(methods), call)
  domains <- read_domains(inputs, resolve_settings(given, options, call), call)
  source <- domains$source
  if (is.null(source$labels)) fail("Tuning needs {.arg labels} for the source.", call)
  if (is.null(inputs$method) && !is.factor(source$labels)) {
    methods[setdiff(class_only_methods, grid_methods(inputs$grid))] <- NULL
  }
  check_options_act(given, methods, given, source$labels, call)
  score <- check_score(score, domains, call)
  tolerance <- check_number(tolerance, "tolerance", call, min = 0)
  tried <- domains
  if (score == "target") tried$target["labels"] <- list(NULL)

  candidates <- list_candidates(methods, inputs$grid, given, tried, call)
  folds <- if (score == "circular") make_folds(folds, repeats, source, call)
  results <- cbind(
    candidate_table(candidates),
    try_candidates(candidates, tried, folds, domains$target$labels, call)
  )
  best <- choose_best(results, if (score == "circular") tolerance else 0, call)
  if (score == "circular" && is.factor(source$labels)) {
    best <- checked_against_default(best, results, candidates, domains, call)
  }
  winner <- candidates[[best]]
  structure(
    list(
      version = format_version, results = results, best = results[best, ],
      fit = fit_domains(domains, methods[[winner$method]], winner$settings, call),
      folds = if (!is.null(folds)) folds[match(seq_len(source$size), source$rows), , drop = FALSE],
      score = score
    ),
    class = "ot_tune"
  )
}

check_score <- function(score, domains, call) {
  labelled <- !is.null(domains$target$labels)
  score <- check_choice(
    score %||% if (labelled) "target" else "circular", c("circular", "target"), "score", call
  )
  if (score == "target" && !labelled) {
    fail("Scoring on the target needs {.arg target_labels}.", call)
  }
  score
}

choose_best <- function(results, tolerance, call) {
  tried <- results$method != "none"
  if (all(results$score == -Inf) || (any(tried) && all(results$score[tried] == -Inf))) {
    reason <- results$error[which.max(tried)]
    fail(c("Every candidate failed. The first said:", x = "{reason}"), call, "tuning")
  }
  none <- results[which.max(replace(results$score, tried, NA)), ]
  lead <- results$score - none$score
  beats_none <- tried & (lead > tolerance | (lead >= -tolerance & results$distance < none$distance))
  field <- which(if (any(beats_none, na.rm = TRUE)) beats_none else !tried)
  field[order(-round(results$score[field], 10L), signif(results$distance[field], 8L))[1L]]
}

#' @export
migrate.ot_tune <- function(x, call) {
  replace(x, c("version", "fit"), list(format_version, upgrade(x$fit, call)))
}
