#' How tables and labels are read
#'
#' The rules that [ot_adapt()], [ot_tune()] and [step_ot_adapt()] share. Rows are samples. See also
#' [containers].
#'
#' Columns are matched by name, so the target may have them in another order and may have others,
#' which are never read. Numeric and logical columns are measurements. Factors, and terms such as
#' `log(x)`, count in the cost but are not changed by [ot_transform()]. Text that looks like numbers
#' or like an ID is an error.
#'
#' A missing value counts as its expected value, given the row's other cells, under probabilistic
#' principal components of its own domain; it stays `NA` in corrected values. A row with no cell at
#' all is left out.
#'
#' Factors, strings, logicals and codes with value labels (from haven) are classes. So are \eqn{n}
#' whole numbers with at most \eqn{\min(20, \max(3, n / 2))}{min(20, max(3, n / 2))} distinct
#' values; other numbers are a numeric outcome. `print()` says which reading was taken.
#'
#' In classes, batches and factors, a blank is missing and space around a name is ignored. Names
#' that differ only in letter case are an error, unless you wrap the values in [I()].
#'
#' @section Options:
#' \describe{
#'   \item{`outcome`}{`"class"` or `"numeric"`, to overrule the reading of `labels` above.}
#'   \item{`columns`}{`"all"` (the default) needs every predictor in the target. `"shared"` uses
#'     those that both domains have.}
#'   \item{`assay`}{The assay to read from Bioconductor and Seurat objects; see [containers].}
#'   \item{`na.action`}{For missing predictors: `na.pass` (the default) uses the cells that are
#'     there, as described above; `na.omit` leaves out the row; `na.fail` is an error.}
#' }
#' @name ot_data
NULL

# Checks the users' data once, and gives the domains that everything else works on.

# The options that say how to read the data; those that need the data are checked with it.
data_options <- function() {
  c(target_options(), list(
    source_weights = setting(NULL),
    source_batch = setting(NULL),
    assay = setting(NULL),
    outcome = choice_setting("auto", "class", "numeric"),
    columns = choice_setting("all", "shared"),
    na.action = setting("fill", check_na_action)
  ))
}

target_options <- function() {
  list(
    target_weights = setting(NULL), target_labels = setting(NULL), target_shares = setting(NULL),
    keep = setting(NULL), pairs = setting(NULL)
  )
}

# `$source`, `$target`, and the target's class `$shares` as far as they are given.
read_domains <- function(inputs, options, call) {
  source <- read_table(inputs$source, "source", call, assay = options$assay)
  terms <- predictor_terms(source, inputs, options, call)
  count <- if (is.null(terms)) ncol(source$values) else length(terms$columns)
  like_source <- list(widths = seq_len(count), assay = source$assay)
  target <- read_table(inputs$target, "target", call, like_source, options$assay)
  check_assay_acts(options$assay, list(source, target), call)
  oriented <- !is.null(options$pairs) || !is.null(source$assay) || !is.null(target$assay)
  if (!oriented) check_orientation(source$values, target$values, call)
  if (options$columns == "shared") terms <- shared_terms(terms, source, target, call)

  schema <- new_schema(source$values, terms, environment(inputs$formula), call)
  schema[c("fills", "assay")] <- list(options$na.action == "fill", source$assay)
  schema$reduction <- fit_reduction(list(source, target), schema, call)
  frames <- if (!is.null(options$keep)) paired_frames(options$keep, list(source, target), call)
  x <- encode(schema, source$values, "source", call)
  labels <- read_labels(inputs, terms$response, source, options$outcome, call)
  if (!is.null(labels)) check_labels_apart(labels, x, schema, call)
  sites <- read_batch(options$source_batch, source, call, "source_batch")
  source <- usable_domain(
    x, schema, options$source_weights, labels, sites, options$na.action,
    c(x = "source", weights = "source_weights", batch = "source_batch"), call
  )
  if (!is.null(labels) && length(labelled_positions(source)) == 0L) {
    fail("No usable row of {.arg source} has a label.", call)
  }
  if (!is.null(frames)) {
    source <- with_covariates(source, keep_design(options$keep, frames, call), frames[[1L]], call)
    options$keep <- frames[[2L]]
  }
  read_target(fill_domain(source, NULL), target, options, call)
}

# The same, for a `source` that has been read.
read_target <- function(source, table, options, call) {
  y <- encode(source$schema, table$values, "target", call)
  schema <- schema_like(source$schema, table$values)
  schema$assay <- table$assay
  if (names_column(options$batch, table)) schema$batch_column <- options$batch
  known <- column_or_values(options$target_labels, table, call)
  known <- check_target_labels(known, source$labels, nrow(y), call)
  target <- usable_domain(
    y, schema, options$target_weights, known, read_batch(options$batch, table, call),
    options$na.action, c(x = "target", weights = "target_weights", batch = "batch"), call
  )
  target <- with_target_covariates(target, source, options$keep, table, call)
  if (!is.null(options$pairs)) target <- with_partners(target, source, options$pairs, call)
  if (is.factor(known)) levels(source$labels) <- levels(known)
  list(
    source = source, target = fill_domain(target, other = source),
    shares = check_target_shares(options$target_shares, source$labels, source$weights, call)
  )
}

# The rows of `x` that can be used, with their missing cells still NA. `args` has the user's names
# for `x`, `weights` and `batch`.
usable_domain <- function(x, schema, weights, labels, batch, na_action, args, call) {
  missing <- check_cells(x, na_action, args[["x"]], call)
  weights <- check_weights(weights, nrow(x), args[["weights"]], call)
  domain <- new_domain(x, weights, labels, batch, missing = unname(missing), schema = schema)
  rows <- if (is.null(missing)) domain$rows else usable_rows(x, na_action == "fill")
  if (length(rows) == 0L) fail("Every row of {.arg {args[['x']]}} has a missing value.", call)
  if (length(rows) < nrow(x)) domain <- slice_domain(domain, rows)
  if (is.null(domain$weights)) fail("{.arg {args[['weights']]}} is zero in every usable row.", call)
  if (!is.null(batch)) {
    absent <- domain$rows[is.na(domain$batch)]
    if (length(absent) > 0L) {
      fail("{.arg {args[['batch']]}} is missing in row {some(absent)}.", call)
    }
    domain$batch <- droplevels(domain$batch)
  }
  domain
}

# What expand_formula() gives, without the columns that options name; NULL for every column.
predictor_terms <- function(source, inputs, options, call) {
  available <- colnames(source$values)
  named <- c(list(inputs$labels), options[c("batch", "source_batch")])
  reserved <- available[available %in% unlist(named[lengths(named) == 1L])]
  if (is.null(inputs$formula)) {
    return(if (length(reserved) > 0L) list(columns = setdiff(available, reserved)))
  }
  if (!has_names(available)) fail("A formula needs column names in {.arg source}.", call)
  terms <- expand_formula(inputs$formula, available, call)
  terms$columns <- setdiff(terms$columns, reserved)
  terms
}

shared_terms <- function(terms, source, target, call) {
  if (!has_names(colnames(source$values)) || !has_names(colnames(target$values))) {
    fail('{.code columns = "shared"} needs column names in {.arg source} and {.arg target}.', call)
  }
  terms$columns <- intersect(terms$columns %||% colnames(source$values), colnames(target$values))
  if (length(terms$columns) + length(terms$calls) == 0L) {
    fail("{.arg source} and {.arg target} have no predictor in common.", call)
  }
  terms
}

# Samples that are named alike in both domains are seldom this many times the features.
most_paired_rows_per_column <- 20

# Genes and wavelengths often come in rows. Then the domains share their row names.
check_orientation <- function(source, target, call) {
  features <- function(x) {
    names <- if (!is.data.frame(x) || .row_names_info(x) > 0L) rownames(x)
    if (is.character(names) && !all(grepl("^[0-9.]+$", names, useBytes = TRUE))) names
  }
  names <- features(source)
  if (is.null(names) || mean(names %in% features(target)) <= 0.5) {
    return(invisible())
  }
  alike <- any(colnames(source) %in% colnames(target))
  if (nrow(source) > ncol(source) * if (alike) most_paired_rows_per_column else 1) {
    fail(c(
      "{.arg source} and {.arg target} share their row names, so the rows look like features.",
      i = "Rows must be samples: transpose both with {.fn t}.",
      i = "If they are the same samples measured twice, give {.arg pairs}, or drop the row names."
    ), call)
  }
}

read_labels <- function(inputs, response, source, outcome, call) {
  count <- nrow(source$values)
  if (is.null(response)) {
    labels <- column_or_values(inputs$labels, source, call)
    return(if (!is.null(labels)) check_labels(labels, count, outcome, "labels", call))
  }
  if (!is.null(inputs$labels)) {
    fail("Give the labels in the formula or as {.arg labels}, not both.", call)
  }
  names <- all.vars(response)
  if (!is.name(response)) names <- Filter(function(name) names_column(name, source), names)
  columns <- list2DF(table_columns(source, names, call), count)
  labels <- evaluate_term(response, columns, names, environment(inputs$formula), "source", call)
  check_labels(labels, count, outcome, deparse1(response), call)
}
