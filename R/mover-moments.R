# The moments of a batch by population: the `count` of rows in each, and a row of `mean` and of
# `variance` for each.

# What an empty population counts as, so that it has no weight and no NaN.
least_count <- 1e-9

# The share of these `rows` of a sample in each population; NULL if there is only one. It comes from
# the sample's `gate` and what is known of its classes, or from its classes alone.
population_shares <- function(sample, rows) {
  classes <- pick_rows(sample$classes, rows)
  if (!is.null(sample$gate)) {
    shares <- gate_shares(sample$gate, pick_rows(sample$x, rows))
    given_classes(shares, classes, sample$class_shares)
  } else if (is.factor(classes)) {
    class_indicators(classes)
  } else if (is.matrix(classes)) {
    classes
  }
}

population_moments <- function(sample) {
  centre <- sample$moments$mean
  covariates <- sample$covariates
  if (is.null(population_shares(sample, 1L)) && is.null(covariates)) {
    return(list(
      count = sum(sample$weights), mean = t(centre), variance = t(sample$moments$variance)
    ))
  }
  sums <- list(0)
  for (rows in row_chunks(nrow(sample$x), ncol(sample$x))) {
    shares <- population_shares(sample, rows) %||% matrix(1, length(rows))
    shares <- shares * sample$weights[rows]
    x <- shift_columns(take_rows(sample$x, rows), -centre)
    terms <- c(list(x, x * x), if (!is.null(covariates)) list(take_rows(covariates, rows)))
    sums <- add_lists(sums, c(list(colSums(shares)), lapply(terms, multiply, x = shares, TRUE)))
  }
  count <- unname(sums[[1L]]) + least_count
  means <- lapply(sums[-1L], `/`, count)
  moments <- list(
    count = count, mean = shift_columns(means[[1L]], centre),
    variance = abs(means[[2L]] - means[[1L]]^2)
  )
  if (is.null(covariates)) moments else at_mean_covariates(moments, means[[3L]], sample$relative)
}

add_lists <- function(first, second) Map(`+`, first, second)

# Runs of rows, short enough that what is computed for them stays in the cache.
row_chunks <- function(count, width) {
  size <- max(256L, min(2048L, 2^21 %/% width))
  lapply(seq.int(1L, count, by = size), function(first) first:min(count, first + size - 1L))
}

# The shares of the populations that make two batches' means most precise to compare.
matched_shares <- function(first, second) normalise(first * second / (first + second))

# The moments of a mixture of the populations, and the number of rows that they are worth.
mixed_moments <- function(moments, shares) {
  average <- function(values) drop(multiply(t(shares), values))
  mean <- average(moments$mean)
  between <- if (length(shares) > 1L) average(shift_columns(moments$mean, -mean)^2) else 0
  list(
    mean = mean, within = average(moments$variance), between = between,
    size = 1 / sum(shares^2 / moments$count)
  )
}

# Each population's mean over the batches.
pooled_means <- function(moments) {
  add_up(lapply(moments, function(batch) batch$mean * batch$count)) /
    add_up(lapply(moments, `[[`, "count"))
}

rescale_moments <- function(moments, scaling) {
  scale <- exp(scaling$log_scale)
  list(
    count = moments$count, mean = map_columns(moments$mean, NULL, scale, scaling$shift),
    variance = map_columns(moments$variance, NULL, scale^2, NULL)
  )
}

# Enough rows to show how the columns depend on each other.
dependence_rows <- 64L

sample_dependence <- function(sample, moments) {
  rows <- spaced_sample(sample, dependence_rows)
  shares <- population_shares(sample, rows) %||% matrix(1, length(rows))
  column_dependence(pick_rows(sample$x, rows) * rowSums(shares) - multiply(shares, moments$mean))
}

# What estimate_scaling() needs to know of the columns.
column_traits <- function(samples, support, dependence) {
  sizes <- vapply(samples, function(sample) sum(sample$weights), numeric(1L))
  kurtosis <- Map(function(sample, share) {
    share * replace(sample$moments$kurtosis, !is.finite(sample$moments$kurtosis), 3)
  }, samples, sizes / sum(sizes))
  # A sample's kurtosis is mostly too low, so none counts as below that of the typical column.
  kurtosis <- add_up(kurtosis)
  kurtosis <- pmax(kurtosis, stats::median(kurtosis))
  list(
    sparse = has_flag(support, "sparse"), fixed = has_flag(support, "fixed"),
    kurtosis = kurtosis, dependence = dependence, keeps = isTRUE(samples[[1L]]$keeps)
  )
}
