#' Correct rows by their domain, in a recipe
#'
#' A step for the recipes package. The recipe's training rows are the source, and stay as they are.
#' Rows of a target domain are moved into the source by [ot_transform()], so a model that was
#' trained on the source applies to them. The objective is that of the `method` of [ot_adapt()].
#'
#' The `domain` column says which rows are which. Its values in `target` are the target domains,
#' each of which is adapted on its own. Its other values in the training rows are the source. Any
#' other value, or `NA`, is an error. Give the column a role other than `"predictor"`, or remove it
#' in a later step. If it is a factor, it needs the levels of all domains.
#'
#' If the recipe has one outcome, it supplies the source's labels, from which the default method
#' estimates the target's class shares. Case weights weigh the source rows.
#'
#' @param recipe A recipe, from [recipes::recipe()].
#' @param ... Selectors for the columns to correct; see [recipes::selections]. By default, all
#'   numeric predictors. Outcomes and the `domain` column are never among them.
#' @param domain The name of a column, quoted or not.
#' @param target A data frame of target rows, with the `domain` column and the predictors as the
#'   recipe first gets them. They pass through the earlier steps. Their outcome is never read.
#' @param method A string: a method of [ot_adapt()].
#' @param options A named list of that method's parameters, and of options of [ot_adapt()].
#' @param role,trained,skip,id As in every step; see [recipes::step_center()].
#' @return `recipe`, with the step added. Once it is prepared, `tidy()` on the step gives its
#'   `terms`, `method` and `id`, and its `$fit` is the [ot_adapt()] fit.
#' @examplesIf requireNamespace("recipes", quietly = TRUE)
#' first <- transform(iris[c(TRUE, FALSE), ], lab = "first")
#' second <- transform(iris[c(FALSE, TRUE), ], lab = "second", Petal.Length = Petal.Length + 2)
#'
#' corrected <- recipes::recipe(Species ~ ., first) |>
#'   step_ot_adapt(recipes::all_numeric_predictors(), domain = lab, target = second) |>
#'   recipes::step_rm(lab) |>
#'   recipes::prep()
#' recipes::bake(corrected, head(second))
#' @export
step_ot_adapt <- function(recipe, ..., domain, target, method = "auto", options = list(), role = NA,
                          trained = FALSE, skip = FALSE, id = recipes::rand_id("ot_adapt")) {
  call <- environment()
  rlang::check_installed("recipes")
  check_made_by(recipe, "recipe", "recipes::recipe", "recipe", call)
  terms <- rlang::enquos(...)
  check_setting_names(terms[nzchar(names(terms))], names(formals())[-2:-1], NULL, call)
  if (missing(domain)) fail("{.arg domain} must name the column that tells domains apart.", call)
  if (missing(target) || !is.data.frame(target)) {
    fail("{.arg target} must be a data frame of target rows.", call)
  }
  domain <- domain_column(rlang::enquo(domain), names(target), call)
  if (!is.list(options)) fail("{.arg options} must be a named list, not {describe(options)}.", call)
  settings <- c(settings_of(find_method(method, call)), data_options())
  check_setting_names(options, names(settings), method, call)
  resolve_settings(options, settings, call)
  recipes::add_step(recipe, recipes::step(
    "ot_adapt",
    terms = if (length(terms) > 0L) terms else rlang::quos(recipes::all_numeric_predictors()),
    domain = domain, target = without_outcomes(target, recipe), method = method, options = options,
    role = role, trained = trained, skip = skip, id = id
  ))
}

# A bare name is a column, unless there is no such column and it is a variable that holds a name.
domain_column <- function(given, columns, call) {
  name <- if (rlang::quo_is_symbol(given)) rlang::as_name(given)
  if (!isTRUE(name %in% columns) && (is.null(name) || exists(name, rlang::quo_get_env(given)))) {
    value <- rlang::eval_tidy(given)
    if (is.null(name) || rlang::is_string(value)) name <- value
  }
  if (!rlang::is_string(name)) {
    fail("{.arg domain} must be the name of a column, not {describe(name)}.", call)
  }
  columns[match_columns(name, columns, "target", call)]
}

# Earlier steps may need the outcome's column, so it is there, but empty.
without_outcomes <- function(target, recipe) {
  variables <- recipe$var_info
  target <- as.data.frame(target)[intersect(variables$variable, names(target))]
  for (name in variables$variable[variables$role %in% "outcome"]) {
    target[[name]] <- recipe$template[[name]][rep(NA_integer_, nrow(target))]
  }
  target
}

# prep() shows a step only the training rows. The steps before it, as trained on those very rows,
# are in the recipe that is being prepared further up the stack.
earlier_steps <- function(step, call) {
  for (frame in rev(sys.frames())) {
    if (exists("training", frame, inherits = FALSE) && inherits(frame$x, "recipe")) {
      place <- match(step$id, vapply(frame$x$steps, `[[`, character(1L), "id"))
      if (!is.na(place)) {
        return(frame$x$steps[seq_len(place - 1L)])
      }
    }
  }
  fail("This step can be prepared only as part of its recipe.", call)
}

domains_of <- function(data, column, arg, call) {
  domains <- as.character(data[[match_columns(column, names(data), arg, call)]])
  if (anyNA(domains)) {
    fail(c(
      "Column {some(column)} of {.arg {arg}} gives no domain in row {some(which(is.na(domains)))}.",
      i = "If it is a factor, it needs the levels of all domains in the training rows too."
    ), call)
  }
  domains
}

#' @exportS3Method recipes::prep
prep.step_ot_adapt <- function(x, training, info = NULL, ...) {
  call <- environment()
  outcomes <- info$variable[info$role %in% "outcome"]
  x$columns <- setdiff(
    recipes::recipes_eval_select(x$terms, training, info), c(x$domain, outcomes)
  )
  target <- tibble::as_tibble(x$target)
  for (step in earlier_steps(x, call)) {
    if (!step$skip) target <- recipes::bake(step, new_data = target)
  }
  in_training <- domains_of(training, x$domain, "training", call)
  in_target <- domains_of(target, x$domain, "target", call)
  x$source_domains <- setdiff(in_training, in_target)
  if (length(x$source_domains) == 0L) {
    fail(c(
      "{.arg target} has rows of every domain in the training rows: {some(unique(in_training))}.",
      i = "Leave the source's rows out of {.arg target}."
    ), call)
  }
  source <- training[in_training %in% x$source_domains, ]
  x$fit <- if (length(x$columns) > 0L) {
    options <- c(list(batch = in_target), x$options)
    options <- fill_in(options, source_options(source, outcomes, info))
    rlang::inject(ot_adapt(source[x$columns], target, method = x$method, !!!options))
  }
  x$trained <- TRUE
  x
}

source_options <- function(source, outcomes, info) {
  labels <- if (length(outcomes) == 1L && is.null(dim(source[[outcomes]]))) source[[outcomes]]
  weights <- recipes::get_case_weights(info, source)
  list(labels = labels, source_weights = if (!is.null(weights)) as.double(weights))
}

#' @exportS3Method recipes::bake
bake.step_ot_adapt <- function(object, new_data, ...) {
  call <- environment()
  if (is.null(object$fit)) {
    return(new_data)
  }
  fit <- upgrade(object$fit, call)
  domains <- domains_of(new_data, object$domain, "new_data", call)
  known <- c(object$source_domains, levels(fit$target$batch))
  if (!all(domains %in% known)) {
    fail(c(
      "{.arg new_data} has the unknown domain {some(setdiff(domains, known))}.",
      i = "The step knows {some(known)}. Put rows of each other domain in its {.arg target}."
    ), call)
  }
  rows <- which(!domains %in% object$source_domains)
  moved <- ot_transform(fit, new_data[rows, ], to = "source", batch = domains[rows])
  for (name in fit$source$schema$numbers) {
    column <- new_data[[name]]
    column[rep_len(seq_along(domains) %in% rows, length(column))] <- moved[[name]]
    new_data[[name]] <- column + 0
  }
  new_data
}

#' @export
print.step_ot_adapt <- function(x, width = max(20, getOption("width") - 30), ...) {
  recipes::print_step(x$columns, x$terms, x$trained, "Transport to the source of ", width)
  invisible(x)
}

#' @export
tidy.step_ot_adapt <- function(x, ...) {
  terms <- if (x$trained) x$columns else recipes::sel2char(x$terms)
  tibble::tibble(terms = unname(terms), method = x$method, id = x$id)
}

#' @importFrom generics required_pkgs
#' @export
required_pkgs.step_ot_adapt <- function(x, ...) "otadapt"
