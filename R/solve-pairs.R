# Work on pairs of clouds. Pair k is between the clouds `first[k]` and `second[k]` of a list.

# In the order of a `dist`.
all_pairs <- function(count) {
  before <- seq_len(count - 1L)
  list(first = rep.int(before, count - before), second = sequence(count - before, before + 1L))
}

check_pair_memory <- function(count, call) {
  pairs <- count * (count - 1) / 2
  way_out <- "Compare fewer clouds at a time."
  if (pairs > .Machine$integer.max / 2) {
    fail(c("{count} clouds make too many pairs.", i = way_out), call, "memory")
  }
  check_memory(64 * pairs, sprintf("Comparing all pairs of %d clouds", count), way_out, call)
}

# Compiled code counts from 0.
compiled_pairs <- function(pairs) list(first = pairs$first - 1L, second = pairs$second - 1L)

# A number for each pair, from `work(first, second)`.
in_turn <- function(pairs, work) {
  count <- length(pairs$first)
  show <- progress_bar("Comparing clouds")
  started <- proc.time()[["elapsed"]]
  vapply(seq_len(count), function(k) {
    if (k > 1L && proc.time()[["elapsed"]] > started + 1) show((k - 1) / count)
    work(pairs$first[k], pairs$second[k])
  }, 0)
}

# The error of an entropic optimum is about the square of this error in its marginals.
optimum_tolerance <- 1e-7

# The optimum of ot_solve() for each pair, under the distance to the power `p`, which is 1 or 2.
pair_optima <- function(clouds, pairs, p, entropy, call) {
  sizes <- cloud_sizes(clouds)
  largest <- which.max(as.double(sizes[pairs$first]) * sizes[pairs$second])
  size <- sizes[c(pairs$first[largest], pairs$second[largest])]
  optima <- .Call(ffi_pair_optima, c(
    solving_arguments(clouds, size, entropy > 0, call), compiled_pairs(pairs),
    pair_function = metrics[[power_metric(p)]], entropy = entropy, tolerance = optimum_tolerance,
    max_iter = 20000
  ), progress_bar("Comparing clouds"))
  if (anyNA(optima)) {
    fail(c(
      "The solver did not converge: {.arg entropy} is too small for the spread of the data.",
      i = "{.code entropy = 0} gives the exact distance."
    ), call, "convergence")
  }
  optima
}

power_metric <- function(p) if (p == 2) "sqeuclidean" else "euclidean"

# Beyond this multiple of the costs, more entropy changes a divergence by less than it adds
# rounding.
most_entropy <- 1e6

# The Sinkhorn divergence of each pair. A cloud's term with itself is found once.
divergences <- function(clouds, pairs, p, entropy, call) {
  between_means <- 0
  if (p == 2) {
    centred <- centre_clouds(clouds)
    clouds <- centred$clouds
    between_means <- c(stats::dist(centred$means))^2
  }
  diameter <- sqrt(ncol(clouds[[1L]]$x)) * extent(lapply(clouds, `[[`, "x"))
  entropy <- min(entropy, most_entropy * diameter^p)
  own <- seq_along(clouds)
  both <- list(first = c(pairs$first, own), second = c(pairs$second, own))
  optima <- pair_optima(clouds, both, p, entropy, call)
  crossed <- optima[seq_along(pairs$first)]
  itself <- optima[length(crossed) + own]
  divergence <- crossed - (itself[pairs$first] + itself[pairs$second]) / 2
  # The root would magnify what is left of equal terms.
  divergence * (divergence > 10 * optimum_tolerance^2 * (crossed + entropy)) +
    between_means * (between_means > .Machine$double.eps * crossed)
}

# A column for each direction.
random_directions <- function(columns, slices, call) {
  what <- sprintf("Drawing %.0f directions", slices)
  check_memory(matrix_bytes(columns, slices), what, "Use fewer {.arg slices}.", call)
  .Call(ffi_directions, list(columns = columns, slices = slices), NULL)
}

sliced_distances <- function(clouds, pairs, p, directions, call) {
  rows <- sum(as.double(cloud_sizes(clouds)))
  bytes <- matrix_bytes(rows, 2 * min(ncol(directions), nrow(directions) + 7, 128) + 4)
  check_memory(bytes, sprintf("Sorting %.0f rows", rows), "Use fewer rows.", call)
  .Call(
    ffi_sliced, c(list(clouds = clouds, directions = directions, p = p), compiled_pairs(pairs)),
    progress_bar("Comparing clouds")
  )
}
