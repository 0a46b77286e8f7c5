# Trains and applies the step.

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
  target <- ready_target(x, call)
  in_training <- domains_of(training, x$domain, "training", call)
  in_target <- if (!is.null(target)) domains_of(target, x$domain, "target", call)
  x$source_domains <- setdiff(in_training, in_target)
  if (length(x$source_domains) == 0L) {
    fail(c(
      "{.arg target} has rows of every domain in the training rows: {some(unique(in_training))}.",
      i = "Leave the source's rows out of {.arg target}."
    ), call)
  }
  x[c("fit", "source_fit", "baked_target")] <- NULL
  x$trained <- TRUE
  if (length(x$columns) == 0L) {
    return(x)
  }
  source <- training[in_training %in% x$source_domains, ]
  method <- find_method(x$method, call)
  options <- fill_in(step_options(x, method), source_options(source, x, method, outcomes, info))
  if (is.null(target)) {
    x$source_fit <- fit_source(source[x$columns], method, options, call)
  } else {
    x$fit <- rlang::exec(
      ot_adapt, source[x$columns], target, method = x$method, batch = in_target, !!!options
    )
  }
  x
}

source_options <- function(source, step, method, outcomes, info) {
  labels <- if (length(outcomes) == 1L && is.null(dim(source[[outcomes]]))) source[[outcomes]]
  weights <- recipes::get_case_weights(info, source)
  by_site <- length(step$source_domains) > 1L &&
    !"source_batch" %in% idle_options(method, step$options, labels)
  list(
    labels = labels, source_weights = if (!is.null(weights)) as.double(weights),
    source_batch = if (by_site) as.character(source[[step$domain]])
  )
}

# A fit with no target yet, for update(). The source stands in for the form that targets will have.
fit_source <- function(source, method, given, call) {
  settings <- resolve_settings(given, settings_of(method), call)
  inputs <- list(source = source, target = source, labels = given$labels)
  domains <- read_domains(inputs, resolve_settings(given, data_options(), call), call)
  new_fit(
    method$name, slim_settings(settings), domains$source, slice_domain(domains$target, integer()),
    train_source(domains$source, method, settings, call), list(), NULL,
    identical(given$target_shares, "estimate")
  )
}

#' @exportS3Method recipes::bake
bake.step_ot_adapt <- function(object, new_data, ...) {
  call <- environment()
  if (length(object$columns) == 0L) {
    return(new_data)
  }
  domains <- domains_of(new_data, object$domain, "new_data", call)
  rows <- which(!domains %in% object$source_domains)
  if (length(rows) > 0L) {
    others <- new_data[rows, ]
    fit <- step_fit(object, others, domains[rows], call)
    moved <- ot_transform(fit, others, to = "source", batch = domains[rows])
  }
  for (name in object$columns[are_plain_numbers(new_data[object$columns])]) {
    column <- without_class(new_data[[name]]) + 0
    if (length(rows) > 0L) {
      column[rep_len(seq_along(domains) %in% rows, length(column))] <- moved[[name]]
    }
    new_data[[name]] <- column
  }
  new_data
}

# The fit for these `rows`, whose `domains` are not the source's.
step_fit <- function(step, rows, domains, call) {
  if (is.null(step[["fit"]])) {
    shares <- step$options$target_shares
    return(update(step$source_fit, rows, batch = domains, target_shares = shares))
  }
  fit <- upgrade(step[["fit"]], call)
  known <- c(step$source_domains, levels(fit$target$batch))
  if (!all(domains %in% known)) {
    fail(c(
      "{.arg new_data} has the unknown domain {some(setdiff(domains, known))}.",
      i = "The step knows {some(known)}.",
      i = "Put rows of each other domain in its {.arg target}, or leave {.arg target} out."
    ), call)
  }
  fit
}
