# A `pair` is the two domains as a method sees them: scaled, and with their cost once it is needed.
# Tuning adds `init`, a plan to start from; `one_way`, as it never moves rows to the source; and
# `plan_suffices`, if a dense plan may be returned alone.

new_pair <- function(domains, settings) {
  scaling <- fit_scaling(domains, settings$scale)
  domains$x <- apply_scaling(domains$x, scaling$source)
  domains$y <- apply_scaling(domains$y, scaling$target)
  c(domains, list(scaling = scaling, metric = settings$metric, cost_scale = settings$cost_scale))
}

# Adds `divisor`, and `cost` in the form that is quickest to solve.
with_cost <- function(pair, call) {
  if (!is.null(pair[["cost"]])) {
    return(pair)
  }
  plain <- lazy_cost(pair$x, pair$y, pair$metric)
  if (has_dear_entries(pair$x)) plain <- cheapest_form(plain, call)
  pair$divisor <- or_one(switch(pair$cost_scale,
    none = 1,
    max = cost_range(part_of_cost(plain, which(pair$a > 0), which(pair$b > 0)))$max,
    spread = cost_spread(pair, plain, call)
  ))
  pair$cost <- with_classes(cheapest_form(scaled_cost(plain, pair$divisor), call), pair)
  pair
}

# With `transposed`, the targets are its rows.
pair_lazy_cost <- function(pair, transposed = FALSE) {
  points <- if (transposed) list(pair$y, pair$x) else list(pair$x, pair$y)
  with_classes(lazy_cost(points[[1L]], points[[2L]], pair$metric, pair$divisor), pair, transposed)
}

with_classes <- function(cost, pair, transposed = FALSE) {
  if (!forbids_pairs(pair)) {
    return(cost)
  }
  codes <- lapply(list(pair$labels, pair$target_labels), class_codes)
  class_cost(cost, codes[[1L + transposed]], codes[[2L - transposed]])
}

# A plan does not change when a constant is added to a row or a column of the cost. What it does
# respond to is the gain from swapping the partners of two rows, whose typical size this is.
cost_spread <- function(pair, cost, call, count = 101L) {
  rows <- spaced_rows(pair$x, pair$a, count)
  sample <- cost_matrix(part_of_cost(cost, rows, spaced_rows(pair$y, pair$b, count)), call)
  other <- (seq_len(count) * 37L) %% count + 1L
  swapped <- sample - sample[other, ]
  gains <- abs(swapped - swapped[, other])
  gains <- gains[gains > 1e-13 * (sample + sample[other, other])]
  if (length(gains) > 0L) stats::median(gains) else max(sample)
}
