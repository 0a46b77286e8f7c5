#' @export
print.ot_adapt <- function(x, ...) {
  print_fields(sprintf("<ot_adapt> %s (\"%s\")", x$title, x$method), c(
    Source = describe_rows(x$source_places),
    Target = describe_rows(x$target_places),
    Batches = if (!is.null(x$batches)) some(names(x$batches)),
    Columns = describe_columns(x$schema),
    Labels = describe_labels(x$labels),
    Learner = x$model$name,
    Settings = describe_settings(x$settings)
  ))
  forced <- x$forces_shares && is.factor(x$labels)
  notes <- c(
    x$notes, batch_notes(x$batches),
    if (forced) "This method forces the source's class shares on the target."
  )
  writeLines(strwrap(notes, width = getOption("width") - 2L, indent = 2L, exdent = 2L))
  invisible(x)
}

batch_notes <- function(fits, most = 3L) {
  notes <- vapply(fits, function(fit) paste(fit$notes, collapse = " "), character(1L))
  if (any(nzchar(notes))) {
    c(
      utils::head(paste0(names(fits), ": ", notes), most),
      if (length(fits) > most) "`$batches` holds the other fits, which print their own notes."
    )
  }
}

describe_settings <- function(settings) {
  paste(names(settings), "=", vapply(settings, format, character(1L), digits = 3L), collapse = ", ")
}

describe_rows <- function(places) {
  left_out <- sum(is.na(places))
  count <- length(places) - left_out
  paste0(
    count, if (count == 1L) " row" else " rows",
    if (left_out > 0L) sprintf(" (and %d incomplete, left out)", left_out)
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

report_fields <- function(x) {
  c(
    Objective = sprintf("%s (gap %s)", format(x$objective, digits = 6L), signif(x$gap, 2L)),
    Converged = sprintf("%s, after %.0f iterations", if (x$converged) "yes" else "NO", x$iterations)
  )
}

print_fields <- function(title, fields) {
  keys <- paste0("  ", format(paste0(names(fields), ":")))
  writeLines(c(title, unlist(Map(wrap_list, keys, fields), use.names = FALSE)))
}

# Breaks only between quoted names, so that the user's text stays whole.
wrap_list <- function(key, field) {
  items <- strsplit(field, '(?<=",) (?=")', perl = TRUE)[[1L]]
  lines <- paste(key, items[1L])
  for (item in items[-1L]) {
    longer <- paste(lines[length(lines)], item)
    if (nchar(longer, "bytes") <= getOption("width")) {
      lines[length(lines)] <- longer
    } else {
      lines <- c(lines, paste(strrep(" ", nchar(key)), item))
    }
  }
  lines
}
