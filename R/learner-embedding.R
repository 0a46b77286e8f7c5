# The space in which the default method compares rows. It is fitted on the source alone: columns are
# scaled softly, outlying values are damped, and the leading principal components are kept.

# At most about `most` rows, in an order that depends on their values alone, and with stray cells
# brought in. `$rows` are their positions in the `domain`.
working_sample <- function(domain, most) {
  classes <- if (is.factor(domain$labels)) domain$labels
  sample <- sample_domain(new_domain(domain$x, domain$weights, classes, domain$batch), most)
  without_strays(slice_domain(sample, order(row_keys(sample$x))))
}

without_strays <- function(domain) {
  replace(domain, "x", list(fence_columns(domain$x, 1 + tuned$stray_share * nrow(domain$x))))
}

# A quiet column is weighed down, unless it tells the classes apart: then it is only in small units.
# `$sd` is what remains of each column's spread, and has a mean square of 1.
column_scaling <- function(source) {
  moments <- column_moments(source$x, source$weights)
  sd <- varying_spread(moments)
  width <- length(sd)
  typical <- typical_spread(sd)
  floor <- typical * tuned$quiet_floor * width / (width + tuned$quiet_columns)
  telling <- (explained_share(source, moments) * pmax(1 - sd / typical, 0))^2
  spread <- pmin(sd + floor, ifelse(sd > 0, sd / telling, Inf))
  spread <- spread * or_one(sqrt(mean((sd / spread)^2)))
  list(centre = moments$mean, spread = spread, sd = sd / spread)
}

varying_spread <- function(moments) {
  sd <- sqrt(moments$variance)
  sd * (sd > 1e-14 * abs(moments$mean))
}

typical_spread <- function(sd) or_one(stats::median(sd[sd > 0]))

# Each column's R^2 on the classes, less what chance gives within three standard errors.
explained_share <- function(source, moments) {
  members <- class_indicators(source$labels) * source$weights
  apart <- shift_columns(class_means(source$x, members), -moments$mean)
  free <- ncol(members) - 1
  chance <- (free + 3 * sqrt(2 * free)) / effective_rows(source$weights)
  pmax(mean_row(apart^2, colSums(members)) / moments$variance - chance, 0, na.rm = TRUE)
}

# Returns the `preparation`, and the `rows` of `x` under it.
fit_preparation <- function(x, scaling, knee = NULL) {
  rows <- apply_scaling(x, scaling)
  strong <- principal_axes(rows, tuned$strong_axes, 2L)
  preparation <- list(scaling = scaling, strong = strong, knee = knee %||% fit_knee(rows, strong))
  list(preparation = preparation, rows = damp(preparation, rows))
}

# Damping helps only if what the `strong` axes leave has heavy tails. The `rows` are in no order
# that matters, so evenly spaced ones are a fair sample.
fit_knee <- function(rows, strong) {
  if (!is.null(strong)) {
    rows <- take_rows(rows, seq(1L, nrow(rows), ceiling(nrow(rows) / tuned$alignment_rows)))
    squares <- (rows - row_products(multiply(rows, strong), strong))^2
    excess <- mean_square(squares) / or_one(mean(squares))^2 - 3
    tuned$knee * (1 + (tuned$light_tails / max(excess, 0.01))^2)
  }
}

# NULL if there are no more columns than axes.
principal_axes <- function(rows, count, steps) {
  count <- min(count, nrow(rows))
  if (ncol(rows) > count) leading_axes(list(rows), count, steps)
}

# Returns the `embedding`, and the source's `rows` in it.
fit_embedding <- function(source) {
  prepared <- fit_preparation(source$x, column_scaling(source))
  axes <- principal_axes(unit_rows(prepared$rows), tuned$components, tuned$axis_steps)
  list(
    embedding = list(preparation = prepared$preparation, axes = axes),
    rows = project(prepared$rows, axes)
  )
}

embed_rows <- function(embedding, rows) {
  project(prepare(embedding$preparation, rows), embedding$axes)
}

# The same for a `target` that is standardised by its own moments. Its axes are the source's, and
# then some for what those miss.
own_embedding <- function(embedding, target) {
  scaling <- own_column_scaling(embedding$preparation$scaling, target)
  prepared <- fit_preparation(target$x, scaling, embedding$preparation$knee)
  axes <- embedding$axes
  rows <- project(prepared$rows, axes)
  count <- min(tuned$extra_axes, nrow(rows) %/% 4L, ncol(target$x) - ncol(rows))
  if (count > 0L) {
    missed <- prepared$rows - row_products(rows, axes)
    extra <- leading_axes(list(missed), count, 2L)
    axes <- cbind(axes, extra)
    rows <- cbind(rows, multiply(missed, extra))
  }
  list(embedding = list(preparation = prepared$preparation, axes = axes), rows = rows)
}

# Each column's ratio of spreads is pulled toward the common one.
own_column_scaling <- function(scaling, target) {
  moments <- column_moments(target$x, target$weights)
  sd <- varying_spread(moments) / scaling$spread
  common <- or_one(sqrt(mean(sd^2)))
  prior <- tuned$scale_prior * typical_spread(scaling$sd)
  ratio <- (sd + prior * common) / (scaling$sd + prior)
  list(centre = moments$mean, spread = scaling$spread * ratio * or_one(sqrt(mean((sd / ratio)^2))))
}

# Rows of many coordinates end near the unit sphere, where a change of gain does not move them.
# Rows of few keep their lengths' order. `variance` is that of one coordinate.
toward_sphere <- function(rows, variance = mean_square(rows)) {
  unit_rows(rows, tuned$sphere * variance)
}

# The classes' `$means` and `$totals`, and the `$whitener` of the variation within them.
class_metric <- function(rows, members, shrinkage = tuned$shrinkage) {
  moments <- class_moments(list(rows), list(members))
  list(
    means = moments$means, totals = moments$totals,
    whitener = whitener(moments$covariance, shrinkage)
  )
}

# A sample's rows, as far as they count against a prior.
discounted_rows <- function(weights) 1 / (1 / effective_rows(weights) + 1 / tuned$most_rows)
