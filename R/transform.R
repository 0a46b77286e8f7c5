#' Move rows from one domain to the other
#'
#' Corrects the values of rows, fitted or new, so that they look like rows of the other domain. The
#' Methods section of [ot_adapt()] says how each method moves a row. A row's result does not depend
#' on the other rows in `newdata`.
#'
#' @param fit An `ot_adapt`, or an `ot_tune`.
#' @param newdata Rows of the domain that `to` does not name, as a matrix, a data frame, or a vector
#'   for one row. By default, the numeric predictors of that domain's rows in the fit.
#' @param to `"source"` to move target rows into the source, or `"target"` for the reverse.
#' @param fraction A number from 0 to 1: how far along the straight line each row goes.
#' @param ... Must be empty.
#' @inheritParams predict.ot_adapt
#' @return `newdata`, with its plain numeric predictors moved, in their own names and units, and
#'   every other column as it was. They are `NA` in a row where a predictor is missing or infinite.
#' @examples
#' lab <- iris[1:50, ]
#' other_lab <- transform(iris[1:50, ], Sepal.Length = 1.1 * Sepal.Length + 2)
#' fit <- ot_adapt(~ . - Species, lab, other_lab, method = "exact", scale = "domain")
#' head(ot_transform(fit, other_lab, to = "source"))
#' @export
ot_transform <- function(fit, newdata, to, fraction = 1, ..., batch = NULL) {
  call <- environment()
  check_dots_empty(..., call = call)
  if (inherits(fit, "ot_tune")) fit <- fit$fit
  check_made_by(fit, "ot_adapt", "ot_adapt", "fit", call)
  if (missing(to)) {
    fail("{.arg to} must say where the rows go: {.val source} or {.val target}.", call)
  }
  to <- check_choice(to, c("source", "target"), "to", call)
  from <- setdiff(c("source", "target"), to)
  fraction <- check_number(fraction, "fraction", call, min = 0, max = 1)
  table <- if (!missing(newdata)) read_table(fit$schema, newdata, call)
  moved <- over_rows(fit, table, from, batch, call, function(fit, rows, values) {
    moved <- undo_scaling(move(fit$to[[to]], rows), fit$scaling[[to]])
    if (fraction == 1) {
      return(moved)
    }
    fraction * moved + (1 - fraction) * (values %||% undo_scaling(rows, fit$scaling[[from]]))
  })
  if (missing(newdata)) {
    return(decode(fit$schema, moved))
  }
  result <- replace_numbers(fit$schema, table, moved, "newdata", call)
  if (is.null(dim(newdata))) stats::setNames(c(result), names(newdata)) else result
}
