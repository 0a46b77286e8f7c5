#' @importFrom generics augment
#' @export
generics::augment

#' Add predictions, and a measure of drift, to target rows
#'
#' A fit is only as good as its target is like the rows that arrive later. `.distance` shows when
#' they drift away. It is a row's distance to the nearest fitted target row that differs from it,
#' over the median of that distance among the fitted rows, with columns scaled by the target's
#' spread. So rows like the target's lie around 1, and a batch whose median is well above that needs
#' a fit of its own.
#'
#' @param x An `ot_adapt`, or an `ot_tune`.
#' @inheritParams predict.ot_adapt
#' @return `newdata` as a data frame, with the columns `.distance` and, if the fit has labels,
#'   either `.pred`, or `.pred_class` and a probability `.pred_<class>` for each class. They are
#'   `NA` where a predictor is missing or infinite.
#' @examples
#' set.seed(1)
#' fit <- ot_adapt(class ~ ., ot_moons(200), ot_moons(200, angle = 20))
#' augment(fit, ot_moons(4, angle = 20))
#'
#' drift <- function(angle) median(augment(fit, ot_moons(200, angle))$.distance)
#' sapply(c(same = 20, later = 40, much_later = 60), drift)
#' @export
augment.ot_adapt <- function(x, newdata, ..., batch = NULL) {
  call <- environment()
  check_dots_empty(..., call = call)
  check_made_by(x, "ot_adapt", "ot_adapt", "x", call)
  table <- if (!missing(newdata)) read_table(x$schema, newdata, call)
  over_target <- function(apply) over_rows(x, table, "target", batch, call, apply)
  predicted <- function(type) over_target(predictor(type, call))
  added <- if (is.factor(x$labels)) {
    prob <- as.data.frame(predicted("prob"))
    names <- make.unique(paste0(".pred_", c("class", names(prob))))
    stats::setNames(c(list(predicted("class")), prob), names)
  } else if (!is.null(x$labels)) {
    list(.pred = predicted("numeric"))
  }
  added$.distance <- over_target(function(fit, rows, values) relative_distances(fit, rows))
  result <- as_frame(table %||% decode(x$schema, over_target(function(fit, rows, values) {
    undo_scaling(rows, fit$scaling$target)
  })))
  result[names(added)] <- added
  result
}

#' @rdname augment.ot_adapt
#' @export
augment.ot_tune <- function(x, ...) augment(x$fit, ...)

relative_distances <- function(fit, rows) {
  scaling <- soft_scaling(fit$y, fit$b)
  fitted <- take_rows(fit$y, which(fit$b > 0))
  fitted <- apply_scaling(take_rows(fitted, which(!duplicated(first_equal_row(fitted)))), scaling)
  to_nearest_other <- function(rows) {
    cost <- nearest(fitted, rows, "euclidean", k = min(2L, nrow(fitted)))$cost
    ifelse(cost[, 1L] > 0, cost[, 1L], cost[, ncol(cost)])
  }
  some_fitted <- fitted[thin(fitted, rep(1, nrow(fitted)), 300L)$rows, , drop = FALSE]
  typical <- or_one(stats::median(to_nearest_other(some_fitted)))
  to_nearest_other(apply_scaling(rows, scaling)) / typical
}
