# Batches, given as a column's name or as a value for each row.

# A factor, without unused levels.
read_batch <- function(batch, table, call, arg = "batch") {
  if (is.null(batch)) {
    return(NULL)
  }
  batch <- column_or_values(batch, table, call)
  if (inherits(batch, "POSIXlt")) batch <- as.POSIXct(batch)
  count <- nrow(table$values)
  if (!is.atomic(batch) || length(batch) != count) {
    fail(paste(
      "{.arg {arg}} must name a column of {.arg {table$arg}}, or have a value for each of its",
      "{count} row{?s}, not {describe(batch)}."
    ), call)
  }
  as_batches(batch, arg, call)
}

# A batch's name does not depend on which other batches come with it.
as_batches <- function(values, arg, call) {
  values <- named_values(unname(values))
  if (inherits(values, "POSIXct")) {
    times <- sort(unique(values))
    values <- factor(match(values, times), seq_along(times), time_names(times))
  }
  if (is.integer(values)) values <- as.double(values)
  if (!is_category(values)) values <- factor(values)
  droplevels(as_categories(values, sprintf("`%s`", arg), call))
}

time_names <- function(times) without_midnight(sub("[.]?0+$", "", format(times, "%F %H:%M:%OS6")))

without_midnight <- function(names) sub("^([0-9]{4}-[0-9]{2}-[0-9]{2}) 00:00:00$", "\\1", names)

# The batch of each row of the `table`, among those of the `fitted` domain; NULL if that has none.
match_batches <- function(batch, table, fitted, call) {
  known <- levels(fitted$batch)
  if (is.null(known)) {
    if (!is.null(batch)) fail("{.arg batch} was not given when the fit was made.", call)
    return(NULL)
  }
  if (is.null(batch) && !names_column(fitted$schema$batch_column, table)) {
    fail("The fit has several batches, so {.arg batch} must say which each row is in.", call)
  }
  batch <- batch %||% fitted$schema$batch_column
  if (length(batch) == 1L && !names_column(batch, table)) batch <- rep(batch, nrow(table$values))
  batch <- read_batch(batch, table, call)
  levels(batch) <- without_midnight(levels(batch))
  places <- match_categories(batch, without_midnight(known))
  unseen <- unique(as.character(batch[is.na(places) & !is.na(batch)]))
  if (length(unseen) > 0L) {
    fail(c(
      "Batch {some(unseen)} was not in the fit.",
      i = "It has {some(known)}. {.fn update} makes a fit for other batches."
    ), call)
  }
  factor_from_codes(places, known)
}

# The number of one batch of the `fitted` domain, by default the first.
batch_number <- function(batch, fitted, call) {
  if (is.null(batch)) {
    return(1L)
  }
  if (length(batch) != 1L || is.na(batch)) {
    fail("{.arg batch} must be one batch, not {describe(batch)}.", call)
  }
  as.integer(match_batches(batch, list(values = matrix(0)), fitted, call))
}
