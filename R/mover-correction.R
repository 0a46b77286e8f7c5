# Smooth corrections of one domain's values toward another's, in the original columns. A `sample`
# is a list of `x`, `weights` and `classes` (a factor, or NULL).
#
# The plain correction shifts and scales each column. An affine map or a monotone curve for each
# column replaces it only where two halves of the data agree on what that adds.

fit_correction <- function(kind, from, to) {
  switch(kind,
    scale = scale_correction(from, to),
    affine = affine_correction(from, to),
    curve = curve_correction(from, to)
  )
}

correction_names <- c(
  scale = "a shift and a scale for each column", affine = "an affine map that mixes the columns",
  curve = "a monotone curve for each column"
)

column_shape <- function(sample) {
  moments <- column_moments(sample$x, sample$weights)
  varying <- sqrt(moments$variance) > 1e-14 * abs(moments$mean)
  spread <- ifelse(varying, sqrt(moments$variance), 1)
  noise <- (pmax(moments$kurtosis, 1.01, na.rm = TRUE) - 1) * sum(sample$weights^2) / 4
  list(mean = moments$mean, spread = spread, varying = varying, log_noise = noise)
}

# The columns' log scales are drawn toward their common value, as far as their noise warrants.
scale_correction <- function(from, to) {
  from <- column_shape(from)
  to <- column_shape(to)
  both <- from$varying & to$varying
  log_scale <- ifelse(both, log(to$spread / from$spread), 0)
  if (sum(both) >= 4L) {
    noise <- (from$log_noise + to$log_noise)[both]
    common <- stats::weighted.mean(log_scale[both], 1 / noise)
    real <- max(0, mean((log_scale[both] - common)^2) - stats::median(noise))
    log_scale[both] <- common + (log_scale[both] - common) * real / (real + noise)
  }
  structure(list(from = from$mean, to = to$mean, scale = exp(log_scale)), class = "ot_scale_mover")
}

#' @export
move.ot_scale_mover <- function(mover, rows) map_columns(rows, mover$from, mover$scale, mover$to)

# The Gaussian map, with a ridge that is small next to each column's own variance.
affine_correction <- function(from, to) {
  shapes <- lapply(list(from, to), function(sample) {
    mean <- column_moments(sample$x, sample$weights)$mean
    rows <- shift_columns(sample$x, -mean)
    list(mean = mean, covariance = multiply(rows * sample$weights, rows, cross = TRUE))
  })
  variances <- diag(shapes[[1L]]$covariance) + diag(shapes[[2L]]$covariance)
  ridge <- diag(1e-6 * variances + 1e-20 * or_one(max(variances)), length(variances))
  roots <- lapply(shapes, function(shape) list(root = chol(shape$covariance + ridge)))
  affine_mover(
    shapes[[1L]]$mean, shapes[[2L]]$mean, 0, list(gaussian_matrix(roots[[1L]], roots[[2L]]))
  )
}

weighted_quantiles <- function(values, weights, levels) {
  order <- order(values)
  values[order][pmin(findInterval(levels, cumsum(weights[order])) + 1L, length(values))]
}

# A natural spline through the two columns' quantiles, stored as a table and made to rise.
curve_correction <- function(from, to) {
  levels <- (seq_len(200L) - 0.4142) / 200
  curves <- lapply(seq_len(ncol(from$x)), function(k) {
    given <- weighted_quantiles(from$x[, k], from$weights, levels)
    wanted <- weighted_quantiles(to$x[, k], to$weights, levels)
    knots <- unique(given[c(1L, 25L, 70L, 130L, 175L, 200L)])
    if (length(knots) < 4L) {
      slope <- or_one(stats::sd(wanted)) / or_one(stats::sd(given))
      return(list(at = mean(given) + 0:1, value = mean(wanted) + slope * 0:1))
    }
    at <- unique(stats::approx(knots, n = 41L, ties = "ordered")$y)
    ends <- c(1L, length(knots))
    basis <- cbind(1, splines::ns(c(given, at), knots = knots[-ends], Boundary.knots = knots[ends]))
    fitted <- seq_along(given)
    line <- stats::.lm.fit(basis[fitted, ], wanted)
    usable <- seq_len(line$rank)
    values <- basis[-fitted, line$pivot[usable], drop = FALSE] %*% line$coefficients[usable]
    list(at = at, value = cummax(values))
  })
  structure(list(curves = curves), class = "ot_curve_mover")
}

#' @export
move.ot_curve_mover <- function(mover, rows) {
  for (k in seq_along(mover$curves)) {
    at <- mover$curves[[k]]$at
    value <- mover$curves[[k]]$value
    piece <- findInterval(rows[, k], at, all.inside = TRUE)
    rows[, k] <- value[piece] + (rows[, k] - at[piece]) * (diff(value) / diff(at))[piece]
  }
  rows
}

sample_rows <- function(sample, rows) {
  list(
    x = sample$x[rows, , drop = FALSE], weights = normalise(sample$weights[rows]),
    classes = sample$classes[rows]
  )
}

# What a richer correction adds to the plain one is fitted on each of two halves. The product of the
# two estimates its true size, and their difference its noise.
choose_correction <- function(from, to) {
  rows <- 1 / max(sum(from$weights^2), sum(to$weights^2))
  if (ncol(from$x) > 100L || rows < max(40, 4 * ncol(from$x))) {
    return("scale")
  }
  probe <- from$x[thin(from$x, from$weights, 500L)$rows, , drop = FALSE]
  unit <- 1 / column_shape(to)$spread
  kinds <- c("affine", "curve")
  signal <- noise <- c(0, 0)
  for (draw in 1:3) {
    folds <- lapply(
      list(from, to), function(sample) dealt_folds(sample$x, sample$classes, 2L, draw)
    )
    extras <- lapply(1:2, function(half) {
      halves <- Map(sample_rows, list(from, to), lapply(folds, `==`, half))
      moved <- function(kind) move(fit_correction(kind, halves[[1L]], halves[[2L]]), probe)
      plain <- moved("scale")
      vapply(kinds, function(kind) c(map_columns(moved(kind) - plain, NULL, unit, NULL)), c(plain))
    })
    signal <- signal + colMeans(extras[[1L]] * extras[[2L]])
    noise <- noise + colMeans((extras[[1L]] - extras[[2L]])^2) / 4
  }
  gain <- signal - 2 * noise
  if (max(gain) > 1e-10) kinds[which.max(gain)] else "scale"
}
