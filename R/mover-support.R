# The values that each column can take, read from the data, and which a correction must keep to. A
# support has a byte of flags for each column, since every batch's mover holds one.

support_flags <- c(
  non_negative = 1L, proportion = 2L, zeros = 4L, sparse = 8L, whole = 16L, fixed = 32L
)

# A column with this share of zeros can't be shifted without losing them, so it is only rescaled.
sparse_share <- 0.1

# Whole numbers of so few values are codes or grades, unless they include 0 in a table so wide that
# they must be rare counts.
most_codes <- 5
widest_coded_table <- 100L

# Of the cells that are not `missing`. A `silent` column has nothing but zeros.
survey_columns <- function(x, missing = NULL) {
  if (!is.null(missing)) x[missing] <- NA
  survey <- .Call(ffi_survey_columns, list(x = x), NULL)
  survey$rows <- nrow(x)
  survey$silent <- survey$min >= 0 & survey$max <= 0
  if (ncol(x) > 1L && min(survey$min) >= 0 && any(survey$fractions > 0)) {
    totals <- stats::na.omit(drop(multiply(x, matrix(1, ncol(x)))))
    if (length(totals) > 0L) survey$totals <- range(totals)
  }
  survey
}

# What the `surveys` of the batches have in common. Indicators and codes are fixed. Multiples of a
# round number, such as whole grams in mg, are not counts.
shared_support <- function(surveys) {
  across <- function(name, combine) Reduce(combine, lapply(surveys, `[[`, name))
  non_negative <- across("min", pmin) >= 0
  within_one <- non_negative & across("max", pmax) <= 1
  whole <- non_negative & across("fractions", `+`) == 0
  zeros <- across("zeros", `+`)
  # Zeros are no floor of a column if a batch that should have many stays well clear of them.
  expected <- zeros / across("rows", `+`)
  lacking <- Reduce(`|`, lapply(surveys, function(survey) {
    survey$zeros == 0 & expected * survey$rows > 10 & survey$min > (survey$max - survey$min) / 100
  }))
  codes <- whole & across("max", pmax) - across("min", pmin) < most_codes &
    (zeros == 0 | length(whole) <= widest_coded_table)
  flags <- cbind(
    non_negative, within_one, non_negative & zeros > 0,
    non_negative & expected >= sparse_share & !lacking,
    whole & across("odd", `+`) > 0, (whole & within_one) | codes
  )
  totals <- lapply(surveys, `[[`, "totals")
  closed <- all(lengths(totals) > 0L) && diff(range(totals)) < 1e-6 * max(totals[[1L]])
  list(flags = as.raw(flags %*% support_flags), closed = closed)
}

has_flag <- function(support, name) (support$flags & as.raw(support_flags[[name]])) > 0

fix_columns <- function(support, columns) {
  support$flags[columns] <- support$flags[columns] | as.raw(support_flags[["fixed"]])
  support
}

# Rows that are the parts of one total, if the support is `closed`, keep their sum.
restore_support <- function(support, given, moved) {
  if (!any(support$flags > 0)) {
    return(moved)
  }
  whole <- has_flag(support, "whole")
  moved <- .Call(ffi_restore_support, list(
    given = given, moved = moved, keys = if (any(whole)) row_keys(given), whole = whole,
    lower = c(-Inf, 0)[1L + has_flag(support, "non_negative")],
    upper = c(Inf, 1)[1L + has_flag(support, "proportion")],
    fixed = has_flag(support, "fixed"), zeros = has_flag(support, "zeros")
  ), NULL)
  if (support$closed) {
    free <- !has_flag(support, "fixed")
    totals <- lapply(list(given, moved), function(x) rowSums(x[, free, drop = FALSE]))
    moved[, free] <- moved[, free] * ifelse(totals[[2L]] > 0, totals[[1L]] / totals[[2L]], 1)
  }
  moved
}
