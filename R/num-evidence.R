# Empirical Bayes for many noisy estimates at once.

# The log odds against any effect, before seeing the data. Chance then passes for an effect about
# once in 500 times.
effect_charge <- 4

# The probability that there is an effect, when `dof` squared estimates average `ratio` times their
# noise. The likelihood ratio is that of a free variance against the noise's own.
effect_probability <- function(ratio, dof, charge = effect_charge) {
  ratio <- pmin(pmax(ratio, 1), 1e100)
  stats::plogis(dof / 2 * (ratio - 1 - log(ratio)) - charge)
}

# The share of such estimates that is signal.
signal_share <- function(ratio, dof, charge = effect_charge) {
  effect_probability(ratio, dof, charge) * (1 - 1 / pmax(ratio, 1))
}

# Posterior means of effects with a common part and a normal part of their own. `noise` holds the
# estimates' variances, and `dependence` is that of column_dependence(). An estimate that stands out
# even among so many is not drawn toward the rest. The common part has at least the variance
# `expected`. With `twice`, what is left of each estimate is shrunk and added too: that leaves less
# of it, and is still no worse than estimating nothing.
shrink_effects <- function(estimates, noise, dependence, expected = 0, twice = FALSE) {
  count <- length(estimates)
  if (count == 0L) {
    return(estimates)
  }
  dof <- min(dependence$dof, count)
  common <- sum(estimates / noise) / sum(1 / noise)
  common_noise <- max(dependence$common, 1 / count) / mean(1 / noise)
  common <- common *
    max(signal_share(common^2 / common_noise, 1), expected / (expected + common_noise))
  squares <- (estimates - common)^2 / noise
  ratio <- mean(squares)
  spread <- signal_share(ratio, dof) * ratio / mean(1 / noise)
  kept <- spread / (spread + noise)
  far <- which(squares > 2 * effect_charge)
  kept[far] <- pmax(kept[far], signal_share(squares[far], 1, 2 * effect_charge + log(count)))
  common + (estimates - common) * if (twice) kept * (2 - kept) else kept
}

# From centred rows: how many independent columns they are worth (`dof`), and the variance of the
# mean of the standardised columns (`common`). Too few rows get the cautious answer.
column_dependence <- function(rows) {
  count <- nrow(rows)
  variance <- colMeans(rows^2)
  if (count < 4L || !any(variance > 0)) {
    return(list(dof = 1, common = 1))
  }
  rows <- map_columns(rows, NULL, ifelse(variance > 0, 1 / sqrt(variance), 0), NULL)
  columns <- sum(variance > 0)
  products <- row_products(rows)
  between_rows <- (sum(products^2) - sum(diag(products)^2)) / (count * (count - 1))
  list(dof = columns^2 / max(between_rows, columns), common = mean(rowSums(rows)^2) / columns^2)
}
