# The rows of one batch from which its correction is estimated.

# A row is a stray if its most extreme cell is this many times as far out as those of 19 rows in 20.
stray_factor <- 4
# Pairs of rows behind a typical gap, which they give to about 10%.
gap_pairs <- 128L

# Has the rows `x`, their `weights` (which sum to their effective number), `classes` and
# `covariates`, and the columns' `moments`, `gaps` and `survey`. `order` sorts the rows whatever
# their order and units. Rows without weight, and strays, are left out.
correction_sample <- function(x, weights, classes = NULL, survey = survey_columns(x),
                              covariates = NULL) {
  sample <- measured_sample(
    list(x = x, weights = weights, classes = classes, covariates = covariates, survey = survey)
  )
  strays <- stray_rows(sample)
  sample$weights[strays] <- 0
  if (length(strays) > 0L) measured_sample(sample) else sample
}

sample_rows <- function(sample, rows) {
  by_row <- c("x", "weights", "classes", "covariates")
  replace(sample, by_row, lapply(sample[by_row], pick_rows, rows))
}

measured_sample <- function(sample) {
  if (any(sample$weights == 0)) sample <- sample_rows(sample, which(sample$weights > 0))
  x <- sample$x
  weights <- normalise(sample$weights)
  sample$weights <- weights / sum(weights^2)
  sample$moments <- column_moments(x, weights)
  direction <- sin(seq_len(ncol(x))^2) * inverse_spread(sample$moments$variance)
  sample$order <- order(multiply(x, matrix(direction)), weights)
  sample$gaps <- log_gaps(x, spaced_sample(sample, gap_pairs))
  sample
}

# Over pairs of these `rows` that are in the same group: the `count` of those that differ in each
# column, and the `sum` of the logs of their distances.
log_gaps <- function(x, rows, groups = 0L * rows) {
  chain <- scrambled(seq_along(rows))
  chain <- chain[order(groups[chain])]
  links <- which(diff(groups[chain]) == 0L)
  links <- links[spaced_places(length(links), 2L * gap_pairs)]
  pairs <- list(first = rows[chain[links]], second = rows[chain[links + 1L]])
  .Call(ffi_log_gaps, c(list(x = x), pairs), NULL)
}

pick_rows <- function(x, rows) if (is.matrix(x)) x[rows, , drop = FALSE] else x[rows]

add_up <- function(parts) Reduce(`+`, parts)

inverse_spread <- function(variance) (variance > 0) / sqrt(variance + (variance == 0))

# At most `most` of 1 to `count`, evenly spaced.
spaced_places <- function(count, most) {
  most <- min(count, most)
  as.integer(ceiling((seq_len(most) - 0.4142) * count / most))
}

scrambled <- function(values) values[order(sin(seq_along(values)^2))]

# At most `most` rows that stand for the sample, in an order that depends on their values alone.
spaced_sample <- function(sample, most) sample$order[spaced_places(length(sample$order), most)]

# The sample with only those rows.
thinned_sample <- function(sample, most) {
  rows <- spaced_sample(sample, most)
  replace(sample_rows(sample, rows), "order", list(seq_along(rows)))
}

# One over each column's unit: the geometric mean of the gaps between unequal values of one batch.
# Unlike the standard deviation it is not inflated by strays or by the distances between
# populations, and not deflated by zeros. `log_scales` rescale the batches first.
gap_multipliers <- function(gaps, log_scales = list(0)) {
  sums <- add_up(Map(function(gap, scale) gap$sum + gap$count * scale, gaps, log_scales))
  counts <- add_up(lapply(gaps, `[[`, "count"))
  (counts > 0) * exp(-sums / pmax(counts, 1))
}

# Distances are taken from the most central row, since a stray drags the mean along.
stray_rows <- function(sample) {
  count <- nrow(sample$x)
  if (count < 4L) {
    return(integer())
  }
  multiplier <- gap_multipliers(list(sample$gaps))
  from <- function(centre) {
    .Call(ffi_row_extremes, list(x = sample$x, centre = centre, multiplier = multiplier), NULL)
  }
  central <- sample$order[which.min(from(sample$moments$mean)[sample$order])]
  extremes <- from(sample$x[central, ])
  place <- floor(0.95 * count)
  usual <- sort.int(extremes, partial = place)[place]
  which(extremes > stray_factor * max(usual, 2))
}
