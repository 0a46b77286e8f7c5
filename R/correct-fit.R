# A fit holds its rows once, as the domain `data`, and the `corrections` of fit_corrections().
# `reference` is the number of the batch that stays, if any.
new_correction <- function(data, corrections, reference) {
  structure(
    list(version = format_version, data = data, corrections = corrections, reference = reference),
    class = "ot_correction"
  )
}

# The numeric columns, but for those that the other arguments name.
correction_schema <- function(table, batch, keep, labels, except, assay, call) {
  if (missing(batch) || is.null(batch)) {
    fail("{.arg batch} must say which batch each row is in.", call)
  }
  check_assay_acts(assay, list(table), call)
  values <- table$values
  named <- c(
    unlist(Filter(rlang::is_string, list(batch, labels))),
    if (inherits(keep, "formula")) all.vars(keep) else if (is.character(keep)) keep
  )
  named <- c(setdiff(named, names(table$samples)), check_except(except, values, call))
  used <- !(colnames(values) %||% rep(NA, ncol(values))) %in% named
  if (is.data.frame(values)) used <- used & are_plain_numbers(unclass(values))
  if (!any(used)) fail("{.arg x} has no numeric column to correct.", call)
  if (is.data.frame(values)) check_text_numbers(values[!used & !names(values) %in% named], call)
  terms <- if (!all(used)) list(columns = colnames(values)[used])
  schema <- new_schema(values, terms, baseenv(), call, "x")
  schema[c("fills", "assay")] <- list(TRUE, table$assay)
  schema$reduction <- fit_reduction(list(table), schema, call)
  if (names_column(batch, table)) schema$batch_column <- batch
  schema
}

check_except <- function(except, values, call) {
  if (!is.null(except) && !is.character(except)) {
    fail("{.arg except} must be names of columns, not {describe(except)}.", call)
  }
  if (length(except) > 0L) colnames(values)[match_columns(except, colnames(values), "x", call)]
}

# Text passes through, but measurements that were read as text must not do so unnoticed.
check_text_numbers <- function(columns, call) {
  decimal <- vapply(columns, function(column) {
    pattern <- "^\\s*[-+<>]?[0-9]*[.,][0-9]+\\s*$"
    is.character(column) && mean(grepl(pattern, utils::head(column, 1000L), useBytes = TRUE)) > 0.5
  }, NA)
  if (any(decimal)) {
    fail(c(
      "Column {some(names(columns)[decimal])} of {.arg x} holds numbers as text.",
      i = "Convert it to numbers (check the decimal mark), or to a factor if they are groups."
    ), call)
  }
}

fit_correction_to <- function(table, schema, batch, keep, labels, reference, call) {
  count <- nrow(table$values)
  if (!length(batch) %in% c(1L, count) && length(batch) == ncol(table$values)) {
    fail(c(
      "{.arg batch} has a value for each column of {.arg x}, and not for each row.",
      i = "Rows must be samples: transpose {.arg x} with {.fn t}."
    ), call)
  }
  if (!is.null(labels)) {
    labels <- check_label_vector(column_or_values(labels, table, call), count, "labels", call)
    if (is.numeric(labels) && !is_whole(labels)) {
      fail("{.arg labels} must be classes. A numeric outcome belongs in {.arg keep}.", call)
    }
    labels <- as_classes(labels)
  }
  data <- usable_domain(
    encode(schema, table$values, "x", call), schema, NULL, labels, read_batch(batch, table, call),
    "fill", c(x = "x", weights = "x", batch = "batch"), call
  )
  data <- fill_domain(data)
  if (!is.null(keep)) {
    frame <- keep_frame(keep, table, call)
    data <- with_covariates(data, keep_design(keep, list(frame), call), frame, call)
  }
  reference <- reference_number(reference, data$batch, call)
  batches <- lapply(batch_positions(data), function(positions) {
    batch <- slice_domain(data, positions)
    batch$weights <- data$weights[positions]
    batch$classes <- if (!is.null(data$labels)) class_codes(data$labels[positions])
    batch
  })
  corrections <- fit_corrections(
    estimable_batches(batches, data$schema$keep$labels, call), reference,
    each = function(jobs, work, shared) run_shown_jobs(jobs, work, shared, "Correcting batches")
  )
  data[c("weights", "covariates")] <- list(NULL)
  new_correction(data, corrections, reference)
}

reference_number <- function(reference, batch, call) {
  if (is.null(reference)) {
    return(NULL)
  }
  number <- if (is.atomic(reference) && length(reference) == 1L) {
    match_categories(as_batches(reference, "reference", call), levels(batch))
  }
  if (length(number) != 1L || is.na(number)) {
    fail("{.arg reference} must be one of the batches {some(levels(batch))}.", call)
  }
  number
}

# The rows of a domain, corrected, in the order of the user's table. Filled cells keep their values.
# They are written into one matrix as they come, since it may be most of the memory there is.
corrected_rows <- function(fit, rows, fraction = 1) {
  corrected <- matrix(NA_real_, rows$size, ncol(rows$x))
  members <- batch_positions(rows)
  for (number in which(lengths(members) > 0L)) {
    stays <- number %in% fit$reference
    mover <- if (stays) identity_mover() else batch_correction(fit$corrections, number)
    for (chunk in row_chunks(length(members[[number]]), ncol(rows$x))) {
      positions <- members[[number]][chunk]
      x <- take_rows(rows$x, positions)
      corrected[rows$rows[positions], ] <- part_way(x, move(mover, x), fraction)
    }
  }
  corrected
}

corrected_values <- function(fit, rows, fraction = 1) {
  without_filled_cells(corrected_rows(fit, rows, fraction), rows)
}

# ot_transform() for a correction.
apply_correction <- function(fit, newdata, fraction, batch, assay, call) {
  fraction <- check_number(fraction, "fraction", call, min = 0, max = 1)
  schema <- fit$data$schema
  table <- if (!is.null(newdata)) read_table(newdata, "newdata", call, schema, assay)
  check_dense_result(table, schema, call)
  if (is.null(table)) {
    if (!is.null(batch)) fail("{.arg batch} needs {.arg newdata}.", call)
    return(decode(schema, corrected_values(fit, fit$data, fraction)))
  }
  rows <- read_rows(table, fit$data, batch, call = call)
  restore_values(table, schema, corrected_values(fit, rows, fraction), call)
}
