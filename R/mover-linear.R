# The linear part of a mover: the movers that are its `steps`, and whether it `mixes` the columns.
# NULL if it has none.
linear_part <- function(mover) UseMethod("linear_part")

#' @export
linear_part.default <- function(mover) {
  mixes <- inherits(mover, c("ot_affine_mover", "ot_chain_mover"))
  if (mixes || inherits(mover, c("ot_identity_mover", "ot_scale_mover"))) {
    list(steps = list(mover), mixes = mixes)
  }
}

#' @export
linear_part.ot_correction_mover <- function(mover) linear_correction(mover, mover, identity)

#' @export
linear_part.ot_reversed_correction <- function(mover) {
  linear_correction(mover$back, mover$forward, reverse)
}

# `parts` has the scaling and shape of the `correction`, in the direction that `turn` gives.
linear_correction <- function(parts, correction, turn) {
  shape <- if (!identical(parts$shape$kind, "curve")) parts$shape
  free <- !has_flag(correction$support, "fixed")
  unbounded <- fix_columns(list(flags = raw(length(free)), closed = FALSE), !free)
  kept <- correction$kept
  if (!is.null(kept)) kept$reader <- kept$reader[, 0L, drop = FALSE]
  steps <- list(correction_mover(list(scaling = parts$scaling, shape = shape), unbounded, kept))
  if (!is.null(correction$outcome)) {
    steps <- append(steps, list(turn(correction$outcome)), as.integer(identical(turn, identity)))
  }
  list(steps = steps, mixes = !is.null(shape) || !is.null(correction$outcome))
}
