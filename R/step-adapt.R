#' Correct rows by their site, in a recipe
#'
#' A step for the recipes package. The recipe's training rows are the source, and stay as they are.
#' Rows of another site, or *domain*, are moved into the source by [ot_transform()], so a model that
#' was trained on the source applies to them. The objective is that of the `method` of [ot_adapt()].
#'
#' The `domain` column says which rows are which. If it is a predictor, the step gives it the role
#' `"domain"` instead. If it is a factor, it needs the levels of all domains.
#'
#' * **Without `target`**, each domain that was not in the training rows is adapted when it is
#'   baked, from its own rows. So bake a site's rows together: a row's result depends on the others.
#'   Use this form to tune by leaving one site out, with `rsample::group_vfold_cv()`. Folds that
#'   split rows at random have no new site, and can't tell the methods apart.
#' * **With `target`**, each domain in it is adapted once, when the recipe is prepared, and any
#'   other new domain is an error. A row's result then depends on that row alone.
#'
#' If the recipe has one outcome, it supplies the source's labels, from which the default method
#' estimates each domain's class shares. It is never read in other rows. Several training domains
#' are that method's `source_batch`, and case weights weigh the source rows.
#'
#' The default method warns if its trust in a domain is low. For the diagnostics of a prepared
#' `step`, call [glance()][glance.ot_adapt] on `step$fit`, or without `target` on
#' `update(step$source_fit, rows)` for the rows of one domain.
#'
#' @section Tuning:
#' `method`, `entropy`, `eta`, `shrinkage` and `lambda_map` may be `tune()`. A method takes those of
#' them that it has. `ot_method()` is the dials parameter for `method`.
#'
#' @param recipe A recipe, from [recipes::recipe()].
#' @param ... Selectors for the columns to correct; see [recipes::selections]. By default, all
#'   numeric predictors. Outcomes and the `domain` column are never among them.
#' @param domain The name of a column, quoted or not.
#' @param target `NULL`, or a data frame of target rows, with the `domain` column and the predictors
#'   as the recipe first gets them. They pass through the earlier steps. The prepared step keeps
#'   only the columns that it needs.
#' @param method A string: a method of [ot_adapt()].
#' @param entropy,eta,shrinkage,lambda_map Numbers, or `NULL` for the method's defaults.
#' @param options A named list of that method's other parameters, and of options of [ot_adapt()].
#' @param role,trained,skip,id As in every step; see [recipes::step_center()].
#' @return `recipe`, with the step added. Once it is prepared, `tidy()` on the step gives its
#'   `terms`, `method` and `id`. With `target`, its `$fit` is the [ot_adapt()] fit.
#' @examplesIf requireNamespace("recipes", quietly = TRUE)
#' first <- transform(iris[c(TRUE, FALSE), ], lab = "first")
#' second <- transform(iris[c(FALSE, TRUE), ], lab = "second", Petal.Length = Petal.Length + 2)
#'
#' corrected <- recipes::recipe(Species ~ ., first) |>
#'   step_ot_adapt(domain = lab) |>
#'   recipes::prep()
#' recipes::bake(corrected, second)
#' @export
step_ot_adapt <- function(recipe, ..., domain, target = NULL, method = "auto", entropy = NULL,
                          eta = NULL, shrinkage = NULL, lambda_map = NULL, options = list(),
                          role = NA, trained = FALSE, skip = FALSE,
                          id = paste0("ot_adapt_", length(recipe$steps) + 1L)) {
  call <- environment()
  rlang::check_installed("recipes")
  check_made_by(recipe, "recipe", "recipes::recipe", "recipe", call)
  terms <- rlang::enquos(...)
  check_setting_names(terms[nzchar(names(terms))], names(formals())[-2:-1], NULL, call)
  if (missing(domain)) fail("{.arg domain} must name the column that tells domains apart.", call)
  if (!is.null(target) && !is.data.frame(target)) {
    fail("{.arg target} must be a data frame of target rows.", call)
  }
  variables <- summary(recipe, original = TRUE)
  domain <- domain_column(rlang::enquo(domain), c(variables$variable, names(target)), call)
  parameters <- mget(names(step_parameters))
  check_step_settings(method, parameters, options, call)
  if (identical(variables$role[variables$variable == domain], "predictor")) {
    recipe <- recipes::update_role(recipe, !!domain, new_role = "domain")
  }
  absent <- NULL
  if (!is.null(target)) {
    inputs <- setdiff(variables$variable, variables$variable[variables$role %in% "outcome"])
    target <- as.data.frame(target)[intersect(inputs, names(target))]
    rownames(target) <- NULL
    absent <- setdiff(variables$variable[variables$role %in% "predictor"], names(target))
  }
  class(recipe) <- union("ot_recipe", class(recipe))
  recipes::add_step(recipe, rlang::exec(
    recipes::step, "ot_adapt",
    terms = slim_selectors(terms, variables$variable), domain = domain, target = target,
    absent = absent, method = method, !!!parameters, options = options, role = role,
    trained = trained, skip = skip, id = id
  ))
}

slim_selectors <- function(terms, columns) {
  if (length(terms) == 0L) {
    terms <- list(rlang::new_quosure(quote(recipes::all_numeric_predictors()), baseenv()))
  }
  rlang::as_quosures(lapply(terms, function(term) {
    named <- setdiff(all.names(term), if (rlang::quo_is_symbol(term)) columns)
    rlang::quo_set_env(term, slim_environment(named, rlang::quo_get_env(term)))
  }))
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
  match_columns(name, unique(columns), "recipe", call)
  name
}

#' @export
print.step_ot_adapt <- function(x, width = max(20, getOption("width") - 30), ...) {
  recipes::print_step(x$columns, x$terms, x$trained, "Transport to the source of ", width)
  invisible(x)
}

#' @export
tidy.step_ot_adapt <- function(x, ...) {
  terms <- unname(if (x$trained) x$columns else recipes::sel2char(x$terms))
  method <- if (is.character(x$method)) x$method else NA_character_
  as_tidy(list(terms = terms, method = rep(method, length(terms)), id = rep(x$id, length(terms))))
}

#' @importFrom generics required_pkgs
#' @export
required_pkgs.step_ot_adapt <- function(x, ...) "otadapt"
