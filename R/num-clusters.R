# k-means, for rows that are already in an order that depends on their values alone.

squared_distances <- function(x, y) .Call(ffi_cost_matrix, list(cost = point_pairs(x, y)), NULL)

# Gives the `centres`, each row's `cluster`, and the `residuals`. Beside any `centres` that are
# given, `count` more are seeded in a few rounds, at rows drawn in proportion to their distance from
# those before: that finds small populations, but favours heavy tails less than its square would.
quantise <- function(z, count, centres = NULL) {
  weights <- rep(1, nrow(z))
  for (added in rle(ceiling(seq_len(count) * 4 / count))$lengths) {
    order <- order(weights)
    levels <- (seq_len(added) - 0.4142) / added * sum(weights)
    seeds <- order[findInterval(levels, cumsum(weights[order])) + 1L]
    centres <- rbind(centres, z[seeds, , drop = FALSE])
    found <- nearest(centres, z)
    weights <- sqrt(found$cost[, 1L]) + 1e-150
  }
  for (step in 1:4) {
    if (step > 1L) found <- nearest(centres, z)
    cluster <- cumsum(tabulate(found$index) > 0L)[found$index]
    centres <- sparse_means(cluster, seq_len(nrow(z)), rep(1, nrow(z)), z, max(cluster))
  }
  list(centres = centres, cluster = cluster, residuals = z - centres[cluster, , drop = FALSE])
}

# The variance of the directions that matter: the mean of the eigenvalues, weighted by themselves.
leading_variance <- function(covariance) sum(covariance^2) / max(sum(diag(covariance)), 1e-300)

# A density has two modes if it dips to this share of the lower one, with this much mass each side.
valley <- c(depth = 0.65, mass = 0.05)

# Whether the rows have several modes along either of their first two principal axes.
is_clustered <- function(z) {
  z <- shift_columns(z, -colMeans(z))
  any(apply(multiply(z, principal_components(z, 2L)$axes), 2L, function(values) {
    density <- stats::density(values, n = 128L)$y
    lower_mode <- pmin(cummax(density), rev(cummax(rev(density))))
    inner <- abs(cumsum(density) / sum(density) - 0.5) < 0.5 - valley[["mass"]]
    any(inner & density < valley[["depth"]] * lower_mode)
  }))
}
