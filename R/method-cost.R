# The cost between the rows of a pair. Pairs of rows with different known classes are forbidden.

# Its `$values`, in the form that is quickest to solve, and the `$metric` and `$divisor` in them.
pair_cost <- function(pair, metric, cost_scale, call) {
  plain <- lazy_cost(pair$source$x, pair$target$x, metric)
  if (has_dear_entries(pair$source$x)) plain <- cheapest_form(plain, call)
  weighed <- lapply(pair[c("source", "target")], function(domain) which(domain$weights > 0))
  divisor <- or_one(switch(cost_scale,
    none = 1,
    max = cost_range(part_of_cost(plain, weighed$source, weighed$target))$max,
    spread = cost_spread(pair, plain, call)
  ))
  values <- with_classes(cheapest_form(scaled_cost(plain, divisor), call), pair)
  list(values = values, metric = metric, divisor = divisor)
}

offered_cost <- function(pair, settings, start, call) {
  start$cost %||% pair_cost(pair, settings$metric, settings$cost_scale, call)
}

pair_lazy_cost <- function(pair, metric, divisor) {
  with_classes(lazy_cost(pair$source$x, pair$target$x, metric, divisor), pair)
}

forbids_pairs <- function(pair) is.factor(pair$source$labels) && is.factor(pair$target$labels)

with_classes <- function(cost, pair) {
  if (!forbids_pairs(pair)) {
    return(cost)
  }
  class_cost(cost, class_codes(pair$source$labels), class_codes(pair$target$labels))
}

# A plan does not change when a constant is added to a row or a column of the cost. What it does
# respond to is the gain from swapping the partners of two rows, whose typical size this is.
cost_spread <- function(pair, cost, call, count = 101L) {
  rows <- spaced_rows(pair$source$x, pair$source$weights, count)
  columns <- spaced_rows(pair$target$x, pair$target$weights, count)
  sample <- cost_matrix(part_of_cost(cost, rows, columns), call)
  other <- (seq_len(count) * 37L) %% count + 1L
  swapped <- sample - sample[other, ]
  gains <- abs(swapped - swapped[, other])
  gains <- gains[gains > 1e-13 * (sample + sample[other, other])]
  if (length(gains) > 0L) stats::median(gains) else max(sample)
}

# Labelled targets can draw only on their own class and on unlabelled sources.
check_class_masses <- function(pair, call) {
  if (!forbids_pairs(pair)) {
    return(invisible())
  }
  supply <- class_totals(pair$source$labels, pair$source$weights)
  demand <- class_totals(pair$target$labels, pair$target$weights)
  unlabelled <- sum(pair$source$weights[is.na(pair$source$labels)])
  short <- demand > supply + 1e-14
  if (sum((demand - supply)[short]) > unlabelled + 1e-14) {
    fail(c(
      "No plan is possible: the class masses can't meet {.arg target_labels}.",
      x = paste(
        "Class {some(names(demand)[short])} is {some(signif(demand[short], 3))} of the target,",
        "but only {some(signif(supply[short], 3))} of the source."
      )
    ), call, "infeasible")
  }
}
