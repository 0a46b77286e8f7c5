# A correction takes a batch's rows to where they would lie without its batch effect, in their own
# columns and units. Its parts, all but the first and last optional:
#
#   scaling  a shift and a scale for each column (mover-scale.R)
#   shape    an affine map or curves, in place of that for some columns (mover-shape.R)
#   local    a displacement that changes smoothly between populations (mover-local.R)
#   kept     the effects of covariates, which pass through (mover-keep.R)
#   outcome  a last step along a numeric outcome, from the target's labels (method-values.R)
#   support  the values that each column can take (mover-support.R)
correction_mover <- function(parts, support, kept = NULL) {
  structure(c(parts, list(kept = kept, support = support)), class = "ot_correction_mover")
}

#' @export
move.ot_correction_mover <- function(mover, rows) {
  effect <- if (!is.null(mover$kept)) kept_effect(mover$kept, rows)
  given <- without_kept(mover$kept, rows, effect)
  moved <- move_globally(mover, given)
  if (!is.null(mover$local)) {
    moved <- take_steps(moved, local_steps(mover$local, given), has_flag(mover$support, "sparse"))
  }
  moved <- move(mover$outcome %||% identity_mover(), with_kept(mover$kept, moved, effect))
  restore_support(mover$support, rows, moved)
}

move_globally <- function(mover, rows) {
  scaled <- move(mover$scaling, rows)
  if (is.null(mover$shape)) scaled else reshape_columns(mover$shape, rows, scaled)
}

#' @export
reverse.ot_correction_mover <- function(mover) {
  back <- list(scaling = reverse(mover$scaling), shape = mover$shape)
  if (!is.null(back$shape)) back$shape$mover <- reverse(back$shape$mover)
  structure(list(forward = mover, back = back), class = "ot_reversed_correction")
}

# The local map and the kept effects depend on the row that is sought, so it is found by iteration.
reversal_steps <- 12L

#' @export
move.ot_reversed_correction <- function(mover, rows) {
  forward <- mover$forward
  sparse <- has_flag(forward$support, "sparse")
  direct <- is.null(forward$local) && is.null(forward$kept)
  images <- if (is.null(forward$outcome)) rows else move(reverse(forward$outcome), rows)
  effect <- 0
  steps <- NULL
  for (step in seq_len(if (direct) 1L else reversal_steps)) {
    moved <- without_kept(forward$kept, images, effect)
    if (!is.null(steps)) moved <- undo_steps(moved, steps, sparse)
    given <- move_globally(mover$back, moved)
    found <- with_kept(forward$kept, given, effect)
    if (!is.null(forward$kept)) {
      found[, forward$kept$exact] <- rows[, forward$kept$exact]
      effect <- (effect + kept_effect(forward$kept, found)) / 2
    }
    if (!is.null(forward$local)) {
      latest <- local_steps(forward$local, given)
      steps <- ((steps %||% latest) + latest) / 2
    }
  }
  restore_support(forward$support, rows, found)
}

correction_names <- c(
  scale = "a shift and a scale for each column", affine = "an affine map that mixes the columns",
  curve = "a monotone curve for each column", pairs = "a regression on the paired rows"
)

describe_correction <- function(mover) {
  paste0(
    correction_names[[mover$shape$kind %||% "scale"]],
    if (!is.null(mover$local)) ", and a local map",
    if (!is.null(mover$kept)) ", which keeps the covariates' effects"
  )
}
