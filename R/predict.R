#' Predict labels in the target domain
#'
#' Applies the learner that was trained on the transported source. A row's result does not depend
#' on the other rows in `newdata`.
#'
#' @param object An `ot_adapt` that was fitted with labels.
#' @param newdata Rows of the target domain, as a matrix, a data frame, or a vector for one row. By
#'   default, the target rows of the fit.
#' @param type `"class"` or `"prob"` for classes, and `"numeric"` for a numeric outcome. The default
#'   follows the labels.
#' @param ... Must be empty.
#' @param batch For a fit with batches: the name of a column of `newdata` (by default, the one that
#'   the fit used), a batch for each row, or one for all. A batch that the fit has not seen is an
#'   error.
#' @return A factor, a matrix with a column for each class, or a numeric vector, with an entry for
#'   each row. It is `NA` where a predictor is missing or infinite.
#' @examples
#' set.seed(1)
#' fit <- ot_adapt(class ~ ., ot_moons(100), ot_moons(100, angle = 20))
#' predict(fit, ot_moons(4, angle = 20))
#' predict(fit, c(x1 = 0, x2 = 1), type = "prob")
#' @export
predict.ot_adapt <- function(object, newdata, type = NULL, ..., batch = NULL) {
  call <- environment()
  check_dots_empty(..., call = call)
  check_made_by(object, "ot_adapt", "ot_adapt", "object", call)
  if (is.null(object$labels)) {
    fail("The fit has no {.arg labels} to predict. {.fn ot_transform} corrects values.", call)
  }
  types <- c(default_type(object$labels), if (is.factor(object$labels)) "prob")
  type <- check_choice(type %||% types[1L], types, "type", call)
  table <- if (!missing(newdata)) read_table(object$schema, newdata, call)
  over_rows(object, table, "target", batch, call, predictor(type, call))
}

default_type <- function(labels) if (is.factor(labels)) "class" else "numeric"

predictor <- function(type, call) {
  function(fit, rows, values) unname_rows(apply_model(fit$model, rows, type, call))
}

unname_rows <- function(x) if (is.matrix(x)) `rownames<-`(x, NULL) else unname(x)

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

read_table <- function(schema, newdata, call) {
  if (identical(nrow(newdata), 0L)) newdata else as_table(
    newdata, "newdata", call, length(schema$widths)
  )
}

# Calls `apply(fit, scaled rows, unscaled rows)` on the complete rows of each batch, a chunk at a
# time, and puts the results in the order of the rows. A null `table` stands for the fitted rows.
over_rows <- function(fit, table, domain, batch, call, apply) {
  fits <- fit$batches %||% list(fit)
  if (is.null(table)) {
    return(over_fitted_rows(fit, domain, batch, call, apply))
  }
  values <- encode(fit$schema, table, "newdata", call)
  number <- replace(batch_numbers(fit, batch, table, call), incomplete_rows(values), NA)
  chunk <- (seq_along(number) - 1L) %/% max(
    2000L, 1000000L %/% (ncol(values) + nlevels(fit$labels))
  )
  groups <- unname(split(seq_along(number), number + length(fits) * chunk))
  run <- function(fit, values) {
    apply(fit, apply_scaling(check_finite(values, "newdata", call), fit$scaling[[domain]]), values)
  }
  results <- lapply(groups, function(rows) run(fits[[number[rows[1L]]]], take_rows(values, rows)))
  # With no complete row, a stand-in gives a result of the right kind.
  if (length(groups) == 0L) results <- list(run(fits[[1L]], matrix(0, 1L, ncol(values))))
  in_row_order(results, replace(number, unlist(groups), seq_len(sum(lengths(groups)))))
}

over_fitted_rows <- function(fit, domain, batch, call, apply) {
  if (domain == "source") {
    fit <- one_batch(fit, batch, call)
    return(in_row_order(list(apply(fit, fit$x, NULL)), fit$source_places))
  }
  if (!is.null(batch)) fail("{.arg batch} needs {.arg newdata}.", call)
  results <- lapply(unname(fit$batches) %||% list(fit), function(fit) apply(fit, fit$y, NULL))
  places <- fit$target_places
  in_row_order(results, if (is.null(fit$batches)) places else order(order(fit[["batch"]]))[places])
}

# `places` says where each row is among the stacked results.
in_row_order <- function(results, places) {
  stacked <- if (length(results) == 1L) {
    results[[1L]]
  } else {
    do.call(if (is.matrix(results[[1L]])) rbind else c, results)
  }
  if (identical(places, seq_len(NROW(stacked)))) {
    return(stacked)
  }
  if (is.matrix(stacked)) stacked[places, , drop = FALSE] else stacked[places]
}
