# The first stage of a correction from pairs: each column's difference, regressed on that column
# and its neighbours.

# The columns, and for a spectrum their first and second differences: a gain, a shift in wavelength
# and a change of resolution.
filter_features <- function(rows, count) {
  if (count == 1L) {
    return(list(rows))
  }
  width <- ncol(rows)
  before <- rows[, c(1L, seq_len(width - 1L)), drop = FALSE]
  after <- rows[, c(seq_len(width)[-1L], width), drop = FALSE]
  list(rows, after - before, after + before - 2 * rows)
}

#' @export
move.ot_filter_mover <- function(mover, rows) {
  features <- filter_features(shift_columns(rows, -mover$centre), length(mover$slopes))
  rows + add_up(Map(function(x, slope) map_columns(x, NULL, slope, NULL), features, mover$slopes))
}

# Least squares in a moving window for a spectrum, and otherwise for each column with shrinkage.
fit_filter <- function(from, to, related) {
  centre <- colMeans(from)
  features <- filter_features(shift_columns(from, -centre), if (related) 3L else 1L)
  differences <- shift_columns(to - from, -colMeans(to - from))
  slopes <- (if (related) window_slopes else column_slopes)(features, differences)
  structure(list(centre = centre, slopes = slopes), class = "ot_filter_mover")
}

column_slopes <- function(features, differences) {
  x <- features[[1L]]
  sizes <- colSums(x^2)
  slopes <- colSums(x * differences) * inverse_spread(sizes)^2
  residuals <- differences - map_columns(x, NULL, slopes, NULL)
  free <- which(sizes > 0)
  noise <- colSums(residuals^2)[free] / sizes[free] / max(nrow(x) - 2L, 1L) + 1e-12
  list(replace(slopes, free, shrink_effects(slopes[free], noise, column_dependence(residuals))))
}

# The features are nearly orthogonal, so a few sweeps of coordinate descent solve every window.
window_slopes <- function(features, differences) {
  width <- ncol(differences)
  reach <- ceiling(pairing$window * width)
  moving_sum <- function(values) {
    sums <- c(0, cumsum(values))
    sums[pmin(seq_len(width) + reach, width) + 1L] - sums[pmax(seq_len(width) - reach, 1L)]
  }
  products <- function(y) lapply(features, function(x) moving_sum(moving_sum(colSums(x * y))))
  gram <- lapply(features, products)
  wanted <- products(differences)
  slopes <- lapply(wanted, `*`, 0)
  for (k in rep(seq_along(features), 10L)) {
    size <- abs(gram[[k]][[k]])
    others <- add_up(Map(`*`, gram[[k]][-k], slopes[-k]))
    slopes[[k]] <- (wanted[[k]] - others) / (size + 1e-3 * mean(size) + 1e-300)
  }
  slopes
}
