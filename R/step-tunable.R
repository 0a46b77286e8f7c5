# The parameters that tidymodels can tune, each with the powers of ten that it spans by default.
step_parameters <- list(
  entropy = c(-2, 0), eta = c(-2, 1), shrinkage = c(-2, 0), lambda_map = c(-3, 1)
)

# What is given as `tune()` is a call until it has been chosen.
check_step_settings <- function(method, parameters, options, call) {
  if (!is.list(options)) fail("{.arg options} must be a named list, not {describe(options)}.", call)
  given <- c(Filter(Negate(is.null), parameters), options)
  names <- if (is.call(method)) known_methods() else list(method)
  methods <- lapply(names, find_method, call)
  settings <- c(unlist(lapply(methods, settings_of), recursive = FALSE), data_options())
  check_setting_names(given, unique(names(settings)), if (!is.call(method)) method, call)
  if (!is.call(method)) resolve_settings(Filter(Negate(is.call), given), settings, call)
}

# The step's settings for ot_adapt(). If the method was tuned, some may belong to another.
step_options <- function(step, method) {
  given <- c(Filter(Negate(is.null), unclass(step)[names(step_parameters)]), step$options)
  if (is.null(step$options$penalty) && "penalty" %in% names(method$parameters)) given$eta <- NULL
  given[names(given) %in% c(names(settings_of(method)), names(data_options()))]
}

#' @importFrom generics tunable
#' @export
tunable.step_ot_adapt <- function(x, ...) {
  penalties <- lapply(unname(step_parameters), function(range) {
    list(pkg = "dials", fun = "penalty", range = range)
  })
  names <- c("method", names(step_parameters))
  constant <- function(value) rep(value, length(names))
  as_tidy(list(
    name = names, call_info = c(list(list(pkg = "otadapt", fun = "ot_method")), penalties),
    source = constant("recipe"), component = constant("step_ot_adapt"),
    component_id = constant(x$id)
  ))
}

#' @rdname step_ot_adapt
#' @param values A character vector: the methods to try.
#' @export
ot_method <- function(values = c("none", "auto", "gaussian", "sinkhorn")) {
  call <- environment()
  rlang::check_installed("dials")
  for (value in values) check_choice(value, known_methods(), "values", call)
  dials::new_qual_param("character", values, label = c(ot_method = "Adaptation method"))
}
