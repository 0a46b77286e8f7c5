#' Diagnostics of a fit
#'
#' Says what the adaptation did to the source, without using any target label. The source is
#' weighted to the class shares that the fit gives the target.
#'
#' @param object An `ot_adapt`.
#' @param ... Must be empty.
#' @param batch For a fit with batches, the one whose distance and spread are measured; by default
#'   the first.
#' @return A `summary.ot_adapt`, a list of:
#' * `distance`: the 2-Wasserstein distance to the target `before` and `after` the source is moved,
#'   in scaled units, on at most 1000 rows of each. Two samples of one distribution are some
#'   distance apart too, so it need not reach 0.
#' * `spread`: the total standard deviation of the moved rows over that of the target. Far below 1,
#'   the rows have collapsed toward their mean, and a smaller `entropy` will help.
#' * `shares`: for classes, a matrix of their shares in the source and those given to the target.
#' @examples
#' set.seed(1)
#' summary(ot_adapt(class ~ ., ot_moons(100), ot_moons(100, angle = 20)))
#' @export
summary.ot_adapt <- function(object, ..., batch = NULL) {
  call <- environment()
  check_dots_empty(..., call = call)
  whole <- object
  object <- one_batch(whole, batch, call)
  weights <- object$a
  if (is.factor(object$labels)) {
    weights <- share_weights(object$labels, weights, object$shares[1L, ])
  }
  distance <- function(x) sample_distance(x, weights, object$y, object$b, 1000L, call)
  structure(
    list(
      fit = whole,
      batch = if (!is.null(whole$batches)) as.character(batch %||% names(whole$batches)[1L]),
      distance = c(before = distance(unmoved_source(object)), after = distance(object$moved)),
      spread = sqrt(total_variance(object$moved, weights) / total_variance(object$y, object$b)),
      shares = if (is.factor(object$labels)) {
        rbind(source = class_shares(object$labels, object$a), whole$shares)
      }
    ),
    class = "summary.ot_adapt"
  )
}

# The source's own values, on the target's scale.
unmoved_source <- function(fit) {
  apply_scaling(undo_scaling(fit$x, fit$scaling$source), fit$scaling$target)
}

#' @export
print.summary.ot_adapt <- function(x, ...) {
  print(x$fit)
  target <- if (is.null(x$batch)) "target" else paste("batch", x$batch)
  print_fields(paste("\nMoved source against", target), c(
    Distance = paste(signif(x$distance, 3L), names(x$distance), collapse = ", "),
    Spread = paste(signif(x$spread, 3L), "times the target's")
  ))
  if (!is.null(x$shares)) {
    writeLines("\nClass shares")
    print(round(x$shares, 3L))
  }
  invisible(x)
}
