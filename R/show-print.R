#' @export
print.ot_adapt <- function(x, ...) {
  fit <- upgrade(x)
  method <- find_method(fit$method, NULL)
  labels <- fit$source$labels
  print_fields(sprintf("<ot_adapt> %s (\"%s\")", method$title, fit$method), c(
    Source = describe_rows(fit$source),
    Sites = if (!is.null(fit$source$batch)) some(levels(fit$source$batch)),
    Target = describe_rows(fit$target),
    Batches = if (!is.null(fit$target$batch)) some(levels(fit$target$batch)),
    Columns = describe_columns(fit$source$schema),
    Labels = describe_labels(labels),
    Learner = if (!is.null(labels)) target_model(fit, 1L)$name,
    Settings = describe_settings(shown_settings(fit, method))
  ))
  forced <- fit$targets[[1L]]$solution$forces_shares && is.factor(labels)
  notes <- c(
    fit_notes(fit), if (forced) "This method forces the source's class shares on the target."
  )
  writeLines(strwrap(notes, width = getOption("width") - 2L, indent = 2L, exdent = 2L))
  invisible(x)
}

# The settings that act. Defaults that come from the data differ between batches.
shown_settings <- function(fit, method) {
  settings <- fit$settings
  if (length(fit$targets) == 1L) settings <- fill_in(settings, fit$targets[[1L]]$solution$defaults)
  settings[idle_options(method, settings, fit$source$labels)] <- NULL
  Filter(rlang::is_scalar_atomic, settings)
}

fit_notes <- function(fit, most = 3L) {
  notes <- lapply(utils::head(fit$targets, most), function(target) {
    c(weights_note(target$solution$report$weights), target$solution$notes)
  })
  if (is.null(fit$target$batch) || all(lengths(notes) == 0L)) {
    return(notes[[1L]])
  }
  c(
    paste0(utils::head(levels(fit$target$batch), most), ": ", lapply(notes, paste, collapse = " ")),
    if (length(fit$targets) > most) "`$batches` gives the other fits, which print their own notes."
  )
}

weights_note <- function(weights) {
  if (!is.null(weights)) {
    shown <- sprintf("%.0f%% \"%s\"", 100 * weights, names(explainers()))
    paste0("Model weights: ", paste(shown, collapse = ", "), ".")
  }
}

describe_rows <- function(domain) {
  count <- length(domain$rows)
  paste0(
    count, if (count == 1L) " row" else " rows",
    if (count < domain$size) sprintf(" (and %d incomplete, left out)", domain$size - count),
    if (!is.null(domain$missing)) {
      sprintf(", with %s%% of cells missing", signif(100 * mean(domain$missing), 2L))
    }
  )
}

describe_columns <- function(schema) {
  if (schema$matrix && is.null(schema$numbers)) {
    return(paste(length(schema$widths), "by position"))
  }
  some(predictor_names(schema), 12L)
}

describe_labels <- function(labels) {
  if (is.null(labels)) {
    return("none")
  }
  paste0(
    if (is.factor(labels)) paste("classes", some(levels(labels), 8L)) else "a numeric outcome",
    if (anyNA(labels)) sprintf(" (%d unlabelled)", sum(is.na(labels)))
  )
}
