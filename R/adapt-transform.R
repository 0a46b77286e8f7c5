#' Move rows from one domain to the other
#'
#' Corrects the values of rows, fitted or new, so that they look like rows of the other domain.
#' [ot_methods] says how each method moves a row. A row's result does not depend
#' on the other rows in `newdata`.
#'
#' @param fit An `ot_adapt`, an `ot_tune` or an [ot_correction].
#' @param newdata Rows of the domain that `to` does not name, as a matrix, a data frame, or a vector
#'   for one row. By default, the numeric predictors of that domain's rows in the fit.
#' @param to `"source"` to move target rows into the source, or `"target"` for the reverse. Left
#'   out for an `ot_correction`, whose rows go to where its batches meet.
#' @param fraction A number from 0 to 1: how far along the straight line each row goes.
#' @param ... Must be empty.
#' @inheritParams predict.ot_adapt
#' @return `newdata`, with its plain numeric predictors moved, in their own names and units, and
#'   every other column as it was. Missing values stay `NA`, and so does each row that
#'   [predict()][predict.ot_adapt] can't use.
#' @examples
#' lab <- iris[1:50, ]
#' other_lab <- transform(iris[1:50, ], Sepal.Length = 1.1 * Sepal.Length + 2)
#' fit <- ot_adapt(~ . - Species, lab, other_lab, method = "exact", scale = "domain")
#' head(ot_transform(fit, other_lab, to = "source"))
#' @export
ot_transform <- function(fit, newdata, to, fraction = 1, ..., batch = NULL, assay = NULL) {
  call <- environment()
  check_dots_empty(..., call = call)
  if (inherits(fit, "ot_correction")) {
    if (!missing(to)) fail("{.arg to} has no effect on an {.cls ot_correction}.", call)
    rows <- if (!missing(newdata)) newdata
    return(apply_correction(upgrade(fit, call), rows, fraction, batch, assay, call))
  }
  fit <- check_fit(fit, "fit", call)
  if (missing(to)) {
    fail("{.arg to} must say where the rows go: {.val source} or {.val target}.", call)
  }
  to <- check_choice(to, c("source", "target"), "to", call)
  from <- other_side(to)
  fraction <- check_number(fraction, "fraction", call, min = 0, max = 1)
  schema <- fit[[from]]$schema
  table <- if (!missing(newdata)) read_table(newdata, "newdata", call, schema, assay)
  check_dense_result(table, schema, call)
  rows <- asked_rows(fit, table, from, batch, call)
  moved <- without_filled_cells(move_rows(fit, rows, to, fraction), rows)
  if (is.null(table)) decode(schema, moved) else restore_values(table, schema, moved, call)
}

# In the original units.
move_rows <- function(fit, rows, to, fraction = 1) {
  over_batches(rows, function(number) {
    mover <- target_mover(fit, number, to)
    scaling <- target_scaling(fit, number)
    function(x) {
      moved <- undo_scaling(move(mover, apply_scaling(x, scaling[[other_side(to)]])), scaling[[to]])
      part_way(x, moved, fraction)
    }
  })
}

part_way <- function(from, to, fraction) {
  if (fraction == 1) to else fraction * to + (1 - fraction) * from
}
