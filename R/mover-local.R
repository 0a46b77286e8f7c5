# The local map. A gate shares each row among the anchors, by the row's place in an embedding, and
# the row takes the anchors' displacements in those shares. Sparse columns take relative ones.

# A gate has the `embedding` of the rows, `anchors` there, `log_weights` for them, and an `entropy`.
gate_shares <- function(gate, rows) {
  distances <- squared_distances(move(gate$embedding, rows), gate$anchors)
  sharpness <- rep(-1 / gate$entropy, ncol(distances))
  row_softmax(map_columns(distances, NULL, sharpness, gate$log_weights))
}

# Only the anchors' span tells them apart, so with few anchors a gate needs few axes.
slim_gate <- function(gate) {
  axes <- gate$embedding$factors[[1L]]
  if (!is.null(axes) && nrow(gate$anchors) < ncol(axes)) {
    span <- qr.Q(qr(t(gate$anchors), LAPACK = TRUE))
    gate$embedding$factors <- list(multiply(axes, span))
    gate$embedding$to <- drop(gate$embedding$to %*% span)
    gate$anchors <- gate$anchors %*% span
  }
  gate
}

local_steps <- function(local, rows) {
  gate <- local$gate
  entropic_means(
    lazy_cost(gate$anchors, move(gate$embedding, rows)), gate$entropy,
    list(offset = 0 * gate$log_weights, shift = gate$log_weights), local$displacements
  )
}

take_steps <- function(rows, steps, sparse) {
  if (any(sparse)) steps[, sparse] <- steps[, sparse] * rows[, sparse]
  rows + steps
}

undo_steps <- function(rows, steps, sparse) {
  if (any(sparse)) steps[, sparse] <- rows[, sparse] * steps[, sparse] / (1 + steps[, sparse])
  rows - steps
}

# A mean below this many standard deviations is too small to set the ratio for a sparse column.
least_sparse_mean <- 0.1

# Each batch's displacement at each anchor, or NULL without evidence for any. `moments` are those
# after the corrections that are the same everywhere.
local_displacements <- function(moments, silent, populations, support, reference) {
  counts <- lapply(moments, `[[`, "count")
  sizes <- vapply(counts, sum, numeric(1L))
  pooled <- pooled_means(moments)
  variance <- add_up(lapply(moments, function(batch) colSums(batch$variance * batch$count)))
  variance <- variance / sum(sizes)
  free <- lapply(silent, function(out) as.double(!out & !has_flag(support, "fixed")))
  residuals <- Map(function(batch, free) {
    map_columns(batch$mean - pooled, NULL, free, NULL)
  }, moments, free)
  found <- effects_in_space(residuals, counts, variance, populations)
  if (is.null(found)) {
    return(NULL)
  }
  meeting <- if (is.null(reference)) {
    add_up(Map(`*`, found$effects, sizes / sum(sizes)))
  } else {
    found$effects[[reference]]
  }
  sparse <- has_flag(support, "sparse")
  level <- function(effect) {
    means <- (pooled + found$centres + effect)[, sparse, drop = FALSE]
    shift_columns(pmax(means, 0), least_sparse_mean * sqrt(variance[sparse]) + 1e-300)
  }
  lapply(found$effects, function(effect) {
    displacements <- meeting - effect
    if (any(sparse)) displacements[, sparse] <- level(meeting) / level(effect) - 1
    displacements
  })
}

# Effects are large along the embedding's axes, and mostly noise in the thousands of other
# directions, so each part is shrunk on its own evidence.
effects_in_space <- function(residuals, counts, variance, populations) {
  shrunk <- function(means, variance) {
    evident_effects(counts, populations$kernel, populations$amplitude, means, variance)
  }
  axes <- populations$space$axes
  multiplier <- populations$space$multiplier
  # One variance in the embedding's units, so that nearly constant columns do not decide.
  pooled <- function(variance) mean(variance * multiplier^2) * inverse_spread(multiplier^2)^2
  if (is.null(axes)) {
    return(shrunk(residuals, pooled(variance)))
  }
  loadings <- axes * inverse_spread(multiplier^2)
  inside <- lapply(residuals, multiply, axes * multiplier)
  found <- shrunk(inside, diag(populations$covariance))
  if (is.null(found)) {
    return(NULL)
  }
  explained <- rowSums(multiply(loadings, populations$covariance) * loadings)
  outside <- shrunk(
    Map(function(all, part) all - row_products(part, loadings), residuals, inside),
    pooled(pmax(variance - explained, variance / 100))
  )
  widened <- function(part, rest) row_products(part, loadings) + (rest %||% 0)
  list(
    centres = widened(found$centres, outside$centres),
    effects = Map(widened, found$effects, outside$effects %||% list(NULL))
  )
}
