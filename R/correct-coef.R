#' The coefficients of a correction
#'
#' Gives the linear part of the map that [ot_transform()] applies, in the original units. Curves, a
#' local map, kept covariates and the bounds of each column act on top of it. Methods that move rows
#' by a plan or a kernel have no coefficients.
#'
#' @param object An [ot_correction] or an [ot_adapt].
#' @param ... Must be empty.
#' @param to The domain that the map leads to.
#' @return A matrix with a column for each column of the data; with batches, a list of those. If
#'   each column is corrected on its own, the rows are `scale` and `shift`, and a value `x` becomes
#'   `scale * x + shift`. If the columns are mixed, there is a row for each and then `shift`, and
#'   rows `x` become `cbind(x, 1) %*% coef(object)`.
#' @examples
#' lab <- rep(c("a", "b"), 75)
#' x <- as.matrix(iris[1:4]) * ifelse(lab == "b", 1.5, 1)
#' coef(ot_correction(x, lab, reference = "a"))
#' @export
coef.ot_correction <- function(object, ...) {
  call <- environment()
  check_dots_empty(..., call = call)
  fit <- upgrade(object, call)
  batches <- levels(fit$data$batch)
  lapply(stats::setNames(seq_along(batches), batches), function(number) {
    linear_coefficients(batch_correction(fit$corrections, number), fit$data, NULL, NULL, call)
  })
}

#' @rdname coef.ot_correction
#' @export
coef.ot_adapt <- function(object, ..., to = "source") {
  call <- environment()
  check_dots_empty(..., call = call)
  fit <- check_fit(object, "object", call)
  to <- check_choice(to, c("source", "target"), "to", call)
  found <- for_each_batch(fit, function(number, target) {
    scaling <- target_scaling(fit, number)
    linear_coefficients(
      target_mover(fit, number, to), fit$source, scaling[[other_side(to)]], scaling[[to]], call
    )
  })
  if (is.null(fit$target$batch)) found[[1L]] else found
}

# The `mover` acts between the scalings `from` and `to`, on rows like those of the `domain`.
linear_coefficients <- function(mover, domain, from, to, call) {
  linear <- linear_part(mover)
  if (is.null(linear)) {
    fail("This fit moves rows by a plan or a kernel, so it has no coefficients.", call)
  }
  width <- ncol(domain$x)
  if (linear$mixes) {
    check_memory(
      3 * matrix_bytes(width, width), "The matrix of coefficients",
      "{.fn ot_transform} works without it.", call
    )
  }
  # Steps of each column's own size lose no digits.
  steps <- colMeans(abs(take_rows(domain$x, seq_len(min(nrow(domain$x), 100L)))))
  steps[steps == 0] <- 1
  probes <- rbind(if (linear$mixes) diag(steps, width) else steps, 0, deparse.level = 0L)
  images <- undo_scaling(move(chain_mover(linear$steps), apply_scaling(probes, from)), to)
  shift <- images[nrow(images), ]
  slopes <- shift_columns(images[-nrow(images), , drop = FALSE], -shift)
  slopes <- slopes / steps
  names <- column_labels(domain)
  `dimnames<-`(rbind(slopes, shift), list(c(if (linear$mixes) names else "scale", "shift"), names))
}

# A name for each column of a domain's `x`.
column_labels <- function(domain) {
  schema <- domain$schema
  if (!is.null(schema$reduction)) {
    return(paste0("PC", seq_len(ncol(domain$x))))
  }
  terms <- lapply(schema$terms, function(term) {
    if (is.null(term$width)) paste0(term$name, term$levels) else rep(term$name, term$width)
  })
  numbers <- rep(schema$numbers %||% paste0("V", seq_along(schema$widths)), schema$widths)
  make.unique(c(numbers, unlist(terms)))
}
