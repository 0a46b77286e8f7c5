# Corrections from specimens that were measured in both domains. Their differences are regressed on
# their values in two stages: on each column and its neighbours, if cross-validation favours that,
# and then on the whole row, as a Gaussian process whose prior mean is no further change.

pairing <- list(
  axes = 30L, rows = 1000L, # The source's principal axes, and the rows that give them
  # Variances along them are taken to this power, half way to whitening, from this share of the
  # largest on: the strongest are often baselines, and what users measure is in weaker ones.
  tempering = -0.25, floor = 1e-4,
  penalties = 10^seq(1, -6, by = -0.5), # In mean eigenvalues of the pairs' kernel
  related = 0.9, # The correlation between neighbouring columns that marks a spectrum
  window = 0.03, # The share of a spectrum over which a gain or a wavelength shift is steady
  doubtful = 0.5, # A cross-validated error, in the source's variances, that suggests wrong pairs
  folds = 5L, gain = 0.8 # The first stage must cut the cross-validated error to this share
)

chain_mover <- function(steps, back = NULL) {
  structure(list(steps = steps, back = back), class = "ot_chain_mover")
}

#' @export
move.ot_chain_mover <- function(mover, rows) {
  Reduce(function(rows, step) move(step, rows), mover$steps, rows)
}

# A regression is not undone by its inverse, so the way `back` is a fit of its own.
#' @export
reverse.ot_chain_mover <- function(mover) chain_mover(mover$back, mover$steps)

# `pairs` has the numbers of the paired rows of the two domains, which are lists as for
# fit_corrections().
fit_paired_correction <- function(source, target, pairs) {
  domains <- list(source, target)
  support <- shared_support(lapply(domains, function(side) survey_columns(side$x, side$missing)))
  columns <- which(!has_flag(support, "fixed"))
  parts <- list(scaling = scale_mover(NULL, NULL, NULL))
  if (length(columns) > 0L) {
    rows <- lapply(1:2, function(side) domains[[side]]$x[pairs[, side], columns, drop = FALSE])
    count <- nrow(pairs)
    # A pair whose difference is a stray is not of one specimen.
    sample <- correction_sample(rows[[1L]] - rows[[2L]], rep(1, count), seq_len(count))
    rows <- lapply(rows, pick_rows, sample$classes[sample$order])
    metric <- pair_metric(correction_sample(source$x[, columns, drop = FALSE], source$weights))
    ahead <- pair_steps(rows[[2L]], rows[[1L]], metric)
    mover <- chain_mover(ahead$steps, pair_steps(rows[[1L]], rows[[2L]], metric)$steps)
    parts$shape <- list(kind = "pairs", columns = columns, mover = mover, error = ahead$error)
  }
  correction_mover(parts, support)
}

# A spectrum's columns share one unit, and others get their own.
pair_metric <- function(sample) {
  rows <- pick_rows(sample$x, spaced_sample(sample, pairing$rows))
  rows <- shift_columns(rows, -sample$moments$mean)
  width <- ncol(rows)
  neighbours <- sum(rows[, -1L] * rows[, -width]) / or_one(sum(rows^2))
  related <- width > pairing$axes && neighbours > pairing$related
  spread <- sqrt(sample$moments$variance)
  spread[related | spread == 0] <- or_one(mean(spread))
  found <- principal_components(map_columns(rows, NULL, 1 / spread, NULL), pairing$axes)
  relative <- found$variances / or_one(pairing$floor * found$variances[1L])
  list(
    spread = spread, axes = found$axes, related = related,
    factors = (1 + relative)^pairing$tempering
  )
}

# The `steps` of the correction, and their cross-validated mean squared `error` if there are enough
# pairs.
pair_steps <- function(from, to, metric) {
  fit <- function(from, to, filtered) {
    filter <- if (filtered) fit_filter(from, to, metric$related) else identity_mover()
    list(filter, regress_differences(move(filter, from), to, metric))
  }
  fold <- seq_len(nrow(from)) %% pairing$folds
  error <- function(filtered) {
    sum(vapply(split(seq_along(fold), fold), function(out) {
      mover <- chain_mover(fit(pick_rows(from, -out), pick_rows(to, -out), filtered))
      misses <- move(mover, pick_rows(from, out)) - pick_rows(to, out)
      sum(map_columns(misses, NULL, 1 / metric$spread, NULL)^2)
    }, numeric(1L)))
  }
  if (nrow(from) < 4L) {
    return(list(steps = fit(from, to, FALSE)))
  }
  errors <- c(error(FALSE), error(TRUE)) / length(to)
  filtered <- errors[2L] < pairing$gain * errors[1L]
  list(steps = fit(from, to, filtered), error = errors[1L + filtered])
}

pair_doubts <- function(correction) {
  error <- correction$shape$error
  if (isTRUE(error > pairing$doubtful)) {
    sprintf(paste(
      "a pair that is left out is missed by %.1f standard deviations,",
      "so check that `pairs` matches the right rows"
    ), sqrt(error))
  }
}

# Kernel ridge regression. The difference along each axis, and what lies off them, averages over the
# penalties by their marginal likelihoods.
regress_differences <- function(from, to, metric) {
  centres <- lapply(list(from, to), colMeans)
  scaled <- function(rows) map_columns(rows, colMeans(rows), 1 / metric$spread, NULL)
  along <- function(rows) multiply(rows, metric$axes)
  temper <- function(rows) {
    rows + row_products(map_columns(along(rows), NULL, metric$factors - 1, NULL), metric$axes)
  }
  inputs <- temper(scaled(from))
  differences <- scaled(to - from)
  if (!any(inputs != 0)) {
    return(shift_mover(centres[[1L]], centres[[2L]]))
  }
  kernel <- left_singular(inputs)
  seen <- multiply(kernel$vectors, differences, cross = TRUE)
  rest <- seen - row_products(along(seen), metric$axes)
  squares <- function(rows) cbind(along(rows)^2, pmax(rowSums(rows^2) - rowSums(along(rows)^2), 0))
  unexplained <- colSums(squares(differences - multiply(kernel$vectors, seen)))
  penalties <- mean(kernel$values) * pairing$penalties
  noise_shares <- 1 / (1 + outer(kernel$values, penalties, `/`))
  fits <- log(crossprod(squares(seen), noise_shares) + unexplained + 1e-300) * (1 - nrow(from)) / 2
  odds <- row_softmax(shift_columns(fits, colSums(log(noise_shares)) / 2))
  gains <- tcrossprod(1 / outer(kernel$values, penalties, `+`), odds)
  last <- ncol(gains)
  weights <- row_products(along(seen) * gains[, -last], metric$axes) + rest * gains[, last]
  reader <- t(temper(multiply(kernel$vectors, inputs, cross = TRUE))) / metric$spread
  affine_mover(
    centres[[1L]], centres[[2L]], 1, list(reader, map_columns(weights, NULL, metric$spread, NULL))
  )
}
