# Covariates whose effect is kept.

# The variables of `keep` for the rows of a `table`, as a data frame.
keep_frame <- function(keep, table, call) {
  count <- nrow(table$values)
  if (inherits(keep, "formula")) {
    return(formula_variables(keep, table, call))
  }
  if (is.character(keep) && length(keep) < count && all(vapply(keep, names_column, NA, table))) {
    return(list2DF(table_columns(table, keep, call), count))
  }
  keep <- as_covariate_frame(keep, call)
  if (nrow(keep) != count || ncol(keep) == 0L) {
    fail("{.arg keep} must have a row for each of the {count} of {.arg {table$arg}}.", call)
  }
  plain_frame(stats::setNames(as.list(keep), make.unique(names(keep))), count)
}

# Unlike list2DF(), this takes matrix columns.
plain_frame <- function(columns, count) {
  structure(columns, class = "data.frame", row.names = .set_row_names(count))
}

as_covariate_frame <- function(keep, call) {
  if (is.data.frame(keep) || is.matrix(keep) || inherits(keep, "DataFrame")) {
    return(as.data.frame(keep))
  }
  if (!is.atomic(keep) || length(dim(keep)) > 2L) {
    fail("{.arg keep} must be a formula, a data frame or a matrix, not {describe(keep)}.", call)
  }
  list2DF(list(keep = keep))
}

# As in lm(), a variable that is not a column is looked for where the formula was written.
formula_variables <- function(formula, table, call) {
  names <- all.vars(formula)
  if (length(formula) != 2L || length(names) == 0L || "." %in% names) {
    fail("{.arg keep} must be a one-sided formula that names its variables.", call)
  }
  count <- nrow(table$values)
  found <- table_columns(table, Filter(function(name) names_column(name, table), names), call)
  for (name in setdiff(names, names(found))) {
    value <- get0(name, environment(formula))
    if (is.null(value) || is.function(value) || !NROW(value) %in% c(1L, count)) {
      fail("{.arg keep} has variable {some(name)}, which {.arg {table$arg}} lacks.", call)
    }
    if (NROW(value) == count) found[[name]] <- value
  }
  plain_frame(found, count)
}

# How variables become columns: the `terms`, the `levels` of factors, and each column's term as its
# `labels`. `frames` are those of all domains, so that every level is seen.
keep_design <- function(keep, frames, call) {
  frame <- rlang::try_fetch(do.call(rbind, frames), error = function(error) {
    fail("The source's and the target's {.arg keep} must have the same variables.", call)
  })
  formula <- if (inherits(keep, "formula")) keep else stats::as.formula(quote(~.), baseenv())
  if (inherits(keep, "formula")) {
    named <- setdiff(all.names(keep), names(frame))
    environment(formula) <- slim_environment(named, environment(keep))
  }
  model <- keep_model_frame(formula, frame, NULL, call)
  terms <- stats::terms(model)
  design <- list(terms = terms, levels = stats::.getXlevels(terms, model))
  design$labels <- attr(keep_columns(design, frame, call), "terms")
  design
}

keep_model_frame <- function(formula, frame, levels, call) {
  classed <- vapply(frame, is.object, NA)
  frame[classed] <- lapply(frame[classed], plain_covariate)
  rlang::try_fetch(
    stats::model.frame(formula, frame, xlev = levels, na.action = stats::na.pass),
    error = function(error) {
      reason <- conditionMessage(error)
      fail(c("Can't evaluate {.arg keep}.", x = "{reason}"), call)
    }
  )
}

plain_covariate <- function(column) {
  if (inherits(column, c("Date", "POSIXct"))) as.double(column) else named_values(column)
}

# A double matrix with a row for each of the `frame`.
keep_columns <- function(design, frame, call) {
  model <- keep_model_frame(design$terms, frame, design$levels, call)
  # A factor with one level has no contrasts, and no effect.
  single <- vapply(model, function(column) is.factor(column) && nlevels(column) < 2L, NA) |
    names(model) %in% names(which(lengths(design$levels) < 2L))
  model[single] <- lapply(model[single], function(column) 0 * is.na(column))
  columns <- stats::model.matrix(design$terms, model)
  labels <- c("intercept", attr(design$terms, "term.labels"))[attr(columns, "assign") + 1L]
  bad <- which(!is.finite(columns), arr.ind = TRUE)
  if (nrow(bad) > 0L) {
    fail(c(paste(
      "{.arg keep} is missing or infinite in row {some(sort(unique(bad[, 1L])))},",
      "for {some(unique(labels[bad[, 2L]]))}."
    ), i = "Impute the covariate, or drop those rows."), call)
  }
  structure(matrix(as.double(columns), nrow(columns)), terms = labels)
}

with_covariates <- function(domain, design, frame, call) {
  domain$covariates <- keep_columns(design, frame, call)[domain$rows, , drop = FALSE]
  domain$schema$keep <- design
  domain
}

# A target takes the covariates of its `source`: from `keep`, or else from its own columns.
with_target_covariates <- function(target, source, keep, table, call) {
  design <- source$schema$keep
  if (is.null(design)) {
    if (!is.null(keep)) fail("{.arg keep} was not given when the fit was made.", call)
    return(target)
  }
  with_covariates(target, design, keep_frame(keep %||% design$terms, table, call), call)
}

# The frames of the source's and the target's covariates.
paired_frames <- function(keep, tables, call) {
  if (inherits(keep, "formula") || is.character(keep)) {
    return(lapply(tables, keep_frame, keep = keep, call = call))
  }
  if (!is.list(keep) || is.data.frame(keep) || length(keep) != 2L) {
    fail(paste(
      "{.arg keep} must be a one-sided formula, or a list of the source's and the target's",
      "data frames, not {describe(keep)}."
    ), call)
  }
  if (setequal(names(keep), c("source", "target"))) keep <- keep[c("source", "target")]
  unname(Map(keep_frame, keep, tables, list(call)))
}

# The `batches` (lists with `covariates` and `weights`), with only independent covariates. A
# combination of them that is constant within every batch can't be told from the batch effects.
estimable_batches <- function(batches, labels, call) {
  if (is.null(batches[[1L]]$covariates)) {
    return(batches)
  }
  used <- lapply(batches, function(batch) batch$covariates[batch$weights > 0, , drop = FALSE])
  centre <- function(x) centred(x, rep(1 / nrow(x), nrow(x)))
  overall <- centre(do.call(rbind, used))
  sizes <- sqrt(colSums(overall^2))
  found <- qr(map_columns(overall, NULL, 1 / (sizes + (sizes == 0)), NULL))
  kept <- sort(found$pivot[seq_len(found$rank)])
  if (length(kept) > 0L) {
    within <- do.call(rbind, lapply(used, centre))[, kept, drop = FALSE]
    spectrum <- eigen(crossprod(map_columns(within, NULL, 1 / sizes[kept], NULL)), TRUE)
    lost <- rowSums(spectrum$vectors[, spectrum$values < 1e-12, drop = FALSE]^2) > 1e-8
    if (any(lost)) {
      fail(c(
        "{.arg keep} is confounded with the batches, in {some(unique(labels[kept[lost]]))}.",
        i = "No batch varies in it, so its effect can't be told from theirs.",
        i = "Drop it from {.arg keep}, or give {.arg pairs} to {.fn ot_adapt}."
      ), call)
    }
  }
  lapply(batches, function(batch) {
    batch$covariates <- if (length(kept) > 0L) batch$covariates[, kept, drop = FALSE]
    batch
  })
}
