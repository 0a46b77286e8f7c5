# A rising curve for each column, stored as a table that extends linearly.

curve_levels <- (seq_len(200L) - 0.4142) / 200
# The knots, among those levels. Six follow a smooth response, and not the sample's noise.
curve_knots <- c(1L, 25L, 70L, 130L, 175L, 200L)
curve_points <- 31L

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

#' @export
reverse.ot_curve_mover <- function(mover) {
  mover$curves <- lapply(mover$curves, function(curve) list(at = curve$value, value = curve$at))
  mover
}

# Natural splines through the quantiles of two lists of `x`, `weights` and each column's `order`.
fit_curves <- function(from, to) {
  curves <- lapply(seq_len(ncol(from$x)), function(k) {
    fit_curve(column_quantiles(from, k), column_quantiles(to, k))
  })
  structure(list(curves = curves), class = "ot_curve_mover")
}

column_orders <- function(x) {
  matrix(order(by_column(seq_len(ncol(x)), x), x) - 1L, nrow(x)) %% nrow(x) + 1L
}

column_quantiles <- function(sample, k) {
  order <- sample$order[, k]
  places <- findInterval(curve_levels, cumsum(sample$weights[order])) + 1L
  sample$x[order[pmin.int(places, length(order))], k]
}

fit_curve <- function(given, wanted) {
  slope <- or_one(sqrt(sum((wanted - mean(wanted))^2) / sum((given - mean(given))^2)))
  if (!is.finite(slope)) slope <- 1
  knots <- unique(given[curve_knots])
  count <- length(knots)
  if (count < 4L) {
    step <- or_one(abs(mean(given))) * 0:1
    return(list(at = mean(given) + step, value = mean(wanted) + slope * step))
  }
  place <- seq.int(1, count, length.out = curve_points)
  piece <- pmin.int(floor(place), count - 1L)
  at <- unique(knots[piece] + (place - piece) * diff(knots)[piece])
  basis <- natural_basis(c(given, at), knots)
  fitted <- seq_along(given)
  line <- stats::.lm.fit(basis[fitted, ], wanted)
  usable <- seq_len(line$rank)
  values <- drop(basis[-fitted, line$pivot[usable], drop = FALSE] %*% line$coefficients[usable])
  # A curve that rises a little everywhere can be reversed.
  least <- slope / 1000 * (at - at[1L])
  list(at = at, value = cummax(values - least) + least)
}

# Cubic between the knots and linear beyond them, as truncated powers.
natural_basis <- function(x, knots) {
  count <- length(knots)
  width <- knots[count] - knots[1L]
  x <- (x - knots[1L]) / width
  knots <- (knots[-count] - knots[1L]) / width
  beyond <- pmax.int(x - rep(knots, each = length(x)), 0)
  powers <- matrix(beyond * beyond * beyond / rep(1 - knots, each = length(x)), length(x))
  cbind(1, x, powers[, -(count - 1L)] - powers[, count - 1L])
}
