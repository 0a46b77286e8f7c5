#' Predict labels in the target domain
#'
#' Gives the class or the numeric outcome of target rows, fitted or new. A row's result does not
#' depend on the other rows in `newdata`.
#'
#' @param object An `ot_adapt`.
#' @param newdata Rows of the target domain, as a matrix, a data frame, or a vector for one row. By
#'   default, the target rows of the fit.
#' @param type `"class"` or `"prob"` for classes, and `"numeric"` for a numeric outcome. The default
#'   follows the labels. `"novelty"` is each row's probability of being of no kind that the source
#'   has, under any method and also without labels; [ot_auto] gives the formula.
#' @param abstain If `TRUE`, rows whose novelty is over 0.5 get `NA`.
#' @param ... Must be empty.
#' @param batch For a fit with batches: the name of a column of `newdata` (by default, the one that
#'   the fit used), a batch for each row, or one for all. A batch that the fit has not seen is an
#'   error.
#' @param assay For [containers]: the assay of `newdata`, by default the one that the fit read.
#' @return A factor, a matrix with a column for each class, or a numeric vector, with an entry for
#'   each row. It is `NA` for a row with an infinite cell or with no cell at all, and for any
#'   incomplete row if the fit was made under `na.omit` or `na.fail`.
#' @examples
#' set.seed(1)
#' fit <- ot_adapt(class ~ ., ot_moons(100), ot_moons(100, angle = 20))
#' predict(fit, ot_moons(4, angle = 20))
#' predict(fit, c(x1 = 0, x2 = 1), type = "prob")
#'
#' two_species <- iris[iris$Species != "setosa", ]
#' fit <- ot_adapt(Species ~ ., two_species, iris[-(1:20), ])
#' table(predict(fit, iris, abstain = TRUE), iris$Species, useNA = "ifany")
#' @export
predict.ot_adapt <- function(object, newdata, type = NULL, ..., abstain = FALSE, batch = NULL,
                             assay = NULL) {
  call <- environment()
  check_dots_empty(..., call = call)
  fit <- check_fit(object, "object", call)
  labels <- fit$source$labels
  if (is.null(labels) && !identical(type, "novelty")) {
    fail("The fit has no {.arg labels} to predict. {.fn ot_transform} corrects values.", call)
  }
  types <- c(default_type(labels), if (is.factor(labels)) "prob", "novelty")
  type <- check_choice(type %||% types[1L], types, "type", call)
  if (check_flag(abstain, "abstain", call) && type == "novelty") {
    fail("{.arg abstain} has no effect when {.arg type} is {.val novelty}.", call)
  }
  table <- if (!missing(newdata)) read_table(newdata, "newdata", call, fit$target$schema, assay)
  rows <- asked_rows(fit, table, "target", batch, call)
  if (type == "novelty") {
    return(predict_novelty(fit, rows, call))
  }
  predicted <- predict_rows(fit, rows, type, call)
  # A matrix recycles the flags over its columns.
  if (abstain) predicted[(predict_novelty(fit, rows, call) > 0.5) %in% TRUE] <- NA
  predicted
}

# The rows of a `table` as a domain, or else the fit's own rows on that `side`.
asked_rows <- function(fit, table, side, batch, call) {
  rows <- fit[[side]]
  if (!is.null(table)) {
    return(read_rows(table, rows, batch, fit$target, call))
  }
  if (side == "source") {
    number <- batch_number(batch, fit$target, call)
    rows$batch <- factor(rep(number, nrow(rows$x)), seq_len(number))
  } else if (!is.null(batch)) {
    fail("{.arg batch} needs {.arg newdata}.", call)
  }
  rows
}

predict_rows <- function(fit, rows, type, call) {
  over_batches(rows, width = ncol(rows$x) + nlevels(fit$source$labels), function(number) {
    model <- target_model(fit, number)
    scaling <- target_scaling(fit, number)$target
    function(x) unname_rows(apply_model(model, apply_scaling(x, scaling), type, call))
  })
}

unname_rows <- function(x) if (is.matrix(x)) `rownames<-`(x, NULL) else unname(x)
