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
#' @param new_data Another name for `newdata`, as tidymodels spells it.
#' @return `newdata`, or the sample data of a container, as a tibble with any row names in
#'   `.rownames`. It gains the columns `.distance`, `.novelty` and, if the fit has labels,
#'   either `.pred`, or `.pred_class` and a probability `.pred_<class>` for each class. They are
#'   `NA` where [predict()][predict.ot_adapt] gives `NA`.
#' @examples
#' set.seed(1)
#' fit <- ot_adapt(class ~ ., ot_moons(200), ot_moons(200, angle = 20))
#' augment(fit, ot_moons(4, angle = 20))
#'
#' drift <- function(angle) median(augment(fit, ot_moons(200, angle))$.distance)
#' sapply(c(same = 20, later = 40, much_later = 60), drift)
#' @export
augment.ot_adapt <- function(x, newdata = NULL, ..., new_data = NULL, batch = NULL, assay = NULL) {
  call <- environment()
  check_dots_empty(..., call = call)
  fit <- check_fit(x, "x", call)
  schema <- fit$target$schema
  if (!is.null(newdata) && !is.null(new_data)) {
    fail("Give {.arg newdata} or {.arg new_data}, not both.", call)
  }
  newdata <- newdata %||% new_data
  table <- if (!is.null(newdata)) read_table(newdata, "newdata", call, schema, assay)
  rows <- asked_rows(fit, table, "target", batch, call)
  added <- prediction_columns(fit, rows, call)
  added$.distance <- over_batches(rows, function(number) {
    scaling <- target_scaling(fit, number)$target
    gauge <- distance_gauge(scaled_domain(target_domain(fit, number), scaling))
    function(x) gauge(apply_scaling(x, scaling))
  })
  added$.novelty <- predict_novelty(fit, rows, call)
  given <- if (is.null(table)) {
    decode(schema, without_filled_cells(over_batches(rows, function(number) identity), rows))
  } else if (is.data.frame(newdata)) {
    restore_table(table, newdata)
  } else {
    sample_data(table)
  }
  result <- as.data.frame(given)
  result[names(added)] <- added
  as_tidy(result)
}

# Thousands of genes would bury the predictions, so assays and sparse rows are left out.
sample_data <- function(table) {
  if (is.null(table$samples) && !is_sparse(table$values)) {
    return(table$values)
  }
  samples <- table$samples %||% list2DF(nrow = nrow(table$values))
  if (!anyDuplicated(rownames(table$values))) rownames(samples) <- rownames(table$values)
  samples
}

prediction_columns <- function(fit, rows, call) {
  labels <- fit$source$labels
  if (!is.factor(labels)) {
    return(if (!is.null(labels)) list(.pred = predict_rows(fit, rows, "numeric", call)))
  }
  prob <- predict_rows(fit, rows, "prob", call)
  # Only a user's learner may call a class that is not the likeliest.
  class <- if (is.list(fit$settings$learner)) {
    predict_rows(fit, rows, "class", call)
  } else {
    from_probabilities(prob, "class")
  }
  names <- make.unique(paste0(".pred_", c("class", colnames(prob))))
  stats::setNames(c(list(class), as.data.frame(prob)), names)
}

#' @rdname augment.ot_adapt
#' @export
augment.ot_tune <- augment.ot_adapt

# Rows nearer than this, in standard deviations, differ only by rounding.
same_row_distance <- 1e-9

# The median is steady on this many rows.
gauge_rows <- 300L

# The function that gives `.distance` for rows that are scaled as the `target` is.
distance_gauge <- function(target) {
  scaling <- soft_scaling(target$x, target$weights)
  fitted <- take_rows(target$x, which(target$weights > 0))
  fitted <- apply_scaling(take_rows(fitted, which(!duplicated(first_equal_row(fitted)))), scaling)
  to_nearest_other <- function(rows) {
    cost <- nearest(fitted, rows, "euclidean", k = min(2L, nrow(fitted)))$cost
    ifelse(cost[, 1L] > same_row_distance, cost[, 1L], cost[, ncol(cost)])
  }
  some_fitted <- take_rows(fitted, thin(fitted, rep(1, nrow(fitted)), gauge_rows)$rows)
  typical <- or_one(stats::median(to_nearest_other(some_fitted)))
  function(rows) to_nearest_other(apply_scaling(rows, scaling)) / typical
}
