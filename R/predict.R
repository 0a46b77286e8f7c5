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
