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
#' @return A factor, a matrix with a column for each class, or a numeric vector, with an entry for
#'   each row. It is `NA` where a predictor is missing or infinite.
#' @examples
#' set.seed(1)
#' fit <- ot_adapt(class ~ ., ot_moons(100), ot_moons(100, angle = 20))
#' predict(fit, ot_moons(4, angle = 20))
#' predict(fit, c(x1 = 0, x2 = 1), type = "prob")
#' @export
predict.ot_adapt <- function(object, newdata, type = NULL, ...) {
  call <- environment()
  check_dots_empty(..., call = call)
  check_made_by(object, "ot_adapt", "ot_adapt", "object", call)
  if (is.null(object$labels)) {
    fail("The fit has no {.arg labels} to predict. {.fn ot_transform} corrects values.", call)
  }
  types <- if (is.factor(object$labels)) c("class", "prob") else "numeric"
  type <- check_choice(type %||% types[1L], types, "type", call)
  new <- if (missing(newdata)) fitted_rows(object, "target") else read_rows(
    object, newdata, "target", call
  )
  result <- apply_model(object$model, new$rows, type, call)
  if (type == "prob") result[new$places, , drop = FALSE] else unname(result[new$places])
}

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
#' @return `newdata`, with its plain numeric predictors moved, in their own names and units, and
#'   every other column as it was. They are `NA` in a row where a predictor is missing or infinite.
#' @examples
#' lab <- iris[1:50, ]
#' other_lab <- transform(iris[1:50, ], Sepal.Length = 1.1 * Sepal.Length + 2)
#' fit <- ot_adapt(~ . - Species, lab, other_lab, method = "exact", scale = "domain")
#' head(ot_transform(fit, other_lab, to = "source"))
#' @export
ot_transform <- function(fit, newdata, to, fraction = 1, ...) {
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
  new <- if (missing(newdata)) fitted_rows(fit, from) else read_rows(fit, newdata, from, call)

  moved <- undo_scaling(move(fit$to[[to]], new$rows), fit$scaling[[to]])
  if (fraction < 1) {
    moved <- fraction * moved + (1 - fraction) * (
      new$values %||% undo_scaling(new$rows, fit$scaling[[from]])
    )
  }
  if (anyNA(new$places) || length(new$places) == 0L) moved <- moved[new$places, , drop = FALSE]
  if (missing(newdata)) {
    return(decode(fit$schema, moved))
  }
  result <- replace_numbers(fit$schema, new$table, moved, "newdata", call)
  if (is.null(dim(newdata))) stats::setNames(c(result), names(newdata)) else result
}

# `rows` are the complete rows, scaled, and `places` says where each row is among them.
fitted_rows <- function(fit, domain) {
  list(rows = if (domain == "source") fit$x else fit$y, places = fit[[paste0(domain, "_places")]])
}

read_rows <- function(fit, newdata, domain, call) {
  new <- read_complete_rows(fit$schema, newdata, call)
  c(new, list(rows = apply_scaling(new$values, fit$scaling[[domain]])))
}

read_complete_rows <- function(schema, newdata, call) {
  empty <- identical(nrow(newdata), 0L)
  table <- if (empty) newdata else as_table(newdata, "newdata", call, length(schema$widths))
  values <- encode(schema, table, "newdata", call)
  complete <- seq_len(nrow(values))
  incomplete <- incomplete_rows(values)
  if (length(incomplete) > 0L) complete <- complete[-incomplete]
  places <- rep(NA_integer_, nrow(values))
  places[complete] <- seq_along(complete)
  # With no complete row, one stand-in lets the models give a result of the right kind.
  values <- if (length(complete) > 0L) take_rows(values, complete) else matrix(0, 1L, ncol(values))
  check_finite(values, "newdata", call)
  list(table = table, values = values, places = places)
}
