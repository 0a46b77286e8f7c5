# A shift and a scale for each column, which match two batches' moments after both are reweighted
# to the same shares of the populations. Both are shrunk by empirical Bayes.

# (x - from) * scale + to. NULL leaves a part out.
scale_mover <- function(from, scale, to) {
  structure(list(from = from, to = to, scale = scale), class = "ot_scale_mover")
}

#' @export
move.ot_scale_mover <- function(mover, rows) map_columns(rows, mover$from, mover$scale, mover$to)

#' @export
reverse.ot_scale_mover <- function(mover) {
  scale_mover(mover$to, if (!is.null(mover$scale)) 1 / mover$scale, mover$from)
}

# In fewer rows, the log of a variance is too far from normal to be shrunk safely.
least_scaled_rows <- 4.5

# A batch that is shifted by a standard deviation or more has a gain of its own too. This is the
# prior standard deviation of its log.
likely_gain <- 0.3

# `own` and `goal` are mixed moments, and the goal's are unbiased. `columns` is what column_traits()
# gives. `reach` is the share of the difference between batches that falls to this one. Gives
# `log_scale` and `shift`, for x * exp(log_scale) + shift.
estimate_scaling <- function(own, goal, columns, reach = 1, shrink = shrink_effects) {
  own$variance <- own$within * own$size / max(own$size - 1, 1e-3) + own$between
  goal$variance <- goal$within + goal$between
  varies <- function(moments) moments$variance > 1e-26 * moments$mean^2
  free <- !columns$fixed & varies(goal)
  rows <- min(own$size, goal$size)
  chance <- reach^2 * (1 / own$size + 1 / goal$size)
  differences <- goal$mean - own$mean
  # A population that the goal holds only once shows no spread, so a little of the total counts.
  spread <- sqrt(goal$within + goal$between / goal$size)
  shifted <- which(free & !columns$sparse)
  distances <- differences[shifted] / spread[shifted]

  log_scale <- numeric(length(spread))
  scaled <- which(free & !columns$sparse & varies(own))
  if (rows > least_scaled_rows && length(scaled) > 0L) {
    size <- mean(distances^2)
    size <- size * signal_share(size / chance, min(columns$dependence$dof, length(shifted)))
    ratios <- log_spread_ratios(own, goal, columns$kurtosis, scaled)
    log_scale[scaled] <- shrink(
      ratios$values, reach^2 * ratios$noise, columns$dependence, likely_gain^2 * min(size, 1)
    )
  }

  # Constant columns are matched exactly, unless the rows are too few to show that they are.
  steps <- differences * (!columns$fixed & !columns$sparse & rows > 2.5)
  noise <- reach^2 * (exp(-2 * log_scale[shifted]) / own$size + 1 / goal$size)
  # What is left of a shift would pass for the effect of a covariate that differs between batches.
  steps[shifted] <- spread[shifted] * shrink(distances, noise, columns$dependence, 0, columns$keeps)
  # The rest of the difference is chance, and is rescaled like any row's deviation.
  shift <- steps - (goal$mean - steps) * expm1(log_scale)

  counted <- which(free & columns$sparse & goal$mean > 0)
  ratios <- log_mean_ratios(own, goal, counted)
  log_scale[counted] <- shrink(ratios$values, reach^2 * ratios$noise, columns$dependence)
  list(log_scale = log_scale, shift = shift)
}

# With the mean and variance of the log of a chi-square, widened for heavy tails. Few rows can't
# show that tails are light.
log_spread_ratios <- function(own, goal, kurtosis, columns) {
  half_dof <- (c(own$size, goal$size) - 1) / 2
  bias <- diff(digamma(half_dof) - log(half_dof))
  list(
    values = (log(goal$variance[columns] / own$variance[columns]) - bias) / 2,
    noise = sum(trigamma(half_dof)) / 8 * (pmax(kurtosis[columns], 2 + 20 / (20 + own$size)) - 1)
  )
}

# As for counts, half a typical value is added to each sum, and the variance of a sum's log is about
# one typical value over the sum.
log_mean_ratios <- function(own, goal, columns) {
  half <- goal$variance[columns] / goal$mean[columns] * (1 / own$size + 1 / goal$size) / 2
  means <- list(own = abs(own$mean[columns]) + half, goal = goal$mean[columns] + half)
  list(values = log(means$goal / means$own), noise = half * (1 / means$own + 1 / means$goal))
}

scaling_mover <- function(scaling) {
  scale_mover(NULL, if (any(scaling$log_scale != 0)) exp(scaling$log_scale), scaling$shift)
}

# Where a scaling takes one point.
image_of <- function(scaling, point) point * exp(scaling$log_scale) + scaling$shift

# The scaling with this log scale that takes `point` to `image`, in the columns that are `shifted`.
scaling_through <- function(log_scale, point, image, shifted = TRUE) {
  list(log_scale = log_scale, shift = (image - point * exp(log_scale)) * shifted)
}

# `scaling`, and then the inverse of `other`.
relative_scaling <- function(scaling, other) {
  list(
    log_scale = scaling$log_scale - other$log_scale,
    shift = (scaling$shift - other$shift) * exp(-other$log_scale)
  )
}

# The scaling that takes every point this `share` of the way.
partial_scaling <- function(scaling, share) {
  list(log_scale = log1p(share * expm1(scaling$log_scale)), shift = share * scaling$shift)
}

no_scaling <- function(count) list(log_scale = numeric(count), shift = numeric(count))
