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
  fit <- check_fit(object, "object", call)
  number <- batch_number(batch, fit$target, call)
  pair <- target_pair(fit, number)
  source <- pair$source
  target <- pair$target
  moved <- moved_source(target_solution(fit, number, pair), pair)
  weights <- source$weights
  if (is.factor(source$labels)) {
    weights <- share_weights(source$labels, weights, fit$shares[number, ])
  }
  distance <- function(x) sample_distance(x, weights, target$x, target$weights, 1000L, call)
  structure(
    list(
      fit = fit, batch = levels(fit$target$batch)[number],
      distance = c(before = distance(unmoved_source(fit, number)), after = distance(moved)),
      spread = sqrt(total_variance(moved, weights) / total_variance(target$x, target$weights)),
      shares = if (is.factor(source$labels)) {
        rbind(source = class_shares(source$labels, source$weights), fit$shares)
      }
    ),
    class = "summary.ot_adapt"
  )
}

# The source's own values, on the target's scale.
unmoved_source <- function(fit, number) {
  apply_scaling(fit$source$x, target_scaling(fit, number)$target)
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
