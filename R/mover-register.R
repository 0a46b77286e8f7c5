# A first alignment of embedded batches, by translation. Each batch in turn is laid on those before
# it by entropic transport with both marginals relaxed, so that a population may have any share or
# none. That has local optima, so several starts are compared.

registration <- list(
  axes = 5L, # Populations part along the leading axes, and the rest add only noise to a match
  rows = 200L, atlas_rows = 300L, # Enough to see a population of 2%
  clusters = 6L, starts = 3L, # Each cluster is laid on each of the atlas's, and the best are tried
  entropy = 1.2, # In residual variances: a kernel a little narrower than a population
  pull = 0.3, # Sinkhorn's exponent, penalty / (penalty + entropy); more would blur populations
  steps = 8L, overshoot = 1.5, # A plain step covers about half of the remaining way
  moving = 0.1, # The charge for moving at all: a part that matches as it lies is no accident
  charge = 0.15 # For each e-fold of the translation's squared length, which breaks ties
)

# In the embedding's units, a spread so small that it only keeps tied rows from giving zeros.
least_variance <- 1e-6

# A shift for each of the batches `zs`. `classes` are their rows' codes, with 0 for unknown.
register_batches <- function(zs, classes) {
  places <- lapply(classes, function(codes) spaced_places(length(codes), registration$rows))
  zs <- Map(pick_rows, zs, places)
  classes <- Map(`[`, classes, places)
  axes <- main_axes(zs)
  shifts <- rep(list(numeric(nrow(axes))), length(zs))
  for (b in seq_along(zs)[-1L]) {
    # The atlas changes little once it holds many batches.
    if (b <= 8L || log2(b) %% 1 == 0) {
      atlas <- do.call(rbind, zs[seq_len(b - 1L)])
      rows <- spaced_places(nrow(atlas), registration$atlas_rows)
      onto <- point_cloud(multiply(pick_rows(atlas, rows), axes), unlist(classes)[rows])
      centre <- colMeans(atlas)
    }
    along <- best_translation(point_cloud(multiply(zs[[b]], axes), classes[[b]]), onto)
    shift <- centre - colMeans(zs[[b]])
    shifts[[b]] <- drop(shift + axes %*% (along - crossprod(axes, shift)))
    zs[[b]] <- shift_columns(zs[[b]], shifts[[b]])
  }
  shifts
}

centred_scatter <- function(z) {
  z <- shift_columns(z, -colMeans(z))
  multiply(z, z, cross = TRUE)
}

# The leading principal axes within batches.
main_axes <- function(zs) {
  axes <- eigen(add_up(lapply(zs, centred_scatter)), symmetric = TRUE)$vectors
  axes[, seq_len(min(ncol(axes), registration$axes)), drop = FALSE]
}

few_clusters <- function(z) quantise(z, max(1L, min(registration$clusters, nrow(z) %/% 8L)))

point_cloud <- function(z, classes) {
  clusters <- few_clusters(z)
  list(
    z = z, classes = classes, centres = clusters$centres, sizes = tabulate(clusters$cluster),
    scatter = multiply(clusters$residuals, clusters$residuals, TRUE),
    spacing = if (nrow(z) > 1L) nearest(z, z, k = 2L)$cost[, 2L] else 0
  )
}

# The misfit of one side is the mean log distance from its rows to the other side, over the other
# side's own spacing: a nearest-neighbour estimate of a Kullback-Leibler divergence.
# The better side counts, since the other may have more populations.
best_translation <- function(from, to) {
  by_classes <- class_translation(from, to)
  if (!is.null(by_classes)) {
    return(by_classes)
  }
  covariance <- (from$scatter + to$scatter) / (nrow(from$z) + nrow(to$z))
  variance <- leading_variance(covariance) + least_variance
  mean_log <- function(distances) mean(log(distances + variance))
  spacing <- c(mean_log(to$spacing), mean_log(from$spacing))
  charge <- function(shift) {
    length <- sum(shift^2) / exp(mean(spacing))
    registration$charge * log1p(length) + registration$moving * length / (1 + length)
  }
  between <- colMeans(to$z) - colMeans(from$z)
  starts <- c(list(0 * between, between), cluster_translations(from, to, variance, charge))
  shifts <- lapply(starts, slide, from$z, to$z, registration$entropy * variance)
  misfits <- vapply(shifts, function(shift) {
    moved <- shift_columns(from$z, shift)
    sides <- c(mean_log(nearest(to$z, moved)$cost), mean_log(nearest(moved, to$z)$cost))
    max(min(sides - spacing), 0) + charge(shift)
  }, numeric(1L))
  shifts[[which.min(misfits)]]
}

# The distinct translations that lay one cluster on another, and the rest best on each other.
cluster_translations <- function(from, to, variance, charge) {
  counts <- c(length(from$sizes), length(to$sizes))
  shifts <- pick_rows(to$centres, rep(seq_len(counts[2L]), each = counts[1L])) -
    pick_rows(from$centres, rep(seq_len(counts[1L]), counts[2L]))
  # After one translation, two centres are as far apart as it is from their own translation.
  alike <- 4 * variance
  apart <- squared_distances(shifts, shifts)
  logs <- array(log(apart + alike), c(nrow(shifts), counts))
  side <- function(margin, sizes) {
    drop(matrix(do.call(pmin.int, asplit(logs, margin)), nrow(shifts)) %*% normalise(sqrt(sizes)))
  }
  order <- order(pmin(side(3L, from$sizes), side(2L, to$sizes)) + apply(shifts, 1L, charge))
  first_alike <- max.col(apart[order, order, drop = FALSE] <= alike, "first")
  best <- utils::head(order[first_alike == seq_along(order)], registration$starts)
  lapply(best, function(k) shifts[k, ])
}

# The translation that matches the means of the known classes; NULL if none is in both.
class_translation <- function(from, to) {
  shared <- setdiff(intersect(from$classes, to$classes), 0L)
  if (length(shared) > 0L) {
    members <- lapply(list(from, to), function(cloud) outer(cloud$classes, shared, `==`))
    shares <- matched_shares(colSums(members[[1L]]), colSums(members[[2L]]))
    means <- Map(function(cloud, member) {
      drop(crossprod(member %*% (shares / colSums(member)), cloud$z))
    }, list(from, to), members)
    means[[2L]] - means[[1L]]
  }
}

# Alternates between the plan and the translation. A translation changes only the potentials, so one
# kernel serves every step.
slide <- function(start, x, y, entropy) {
  centre <- colMeans(y)
  x <- shift_columns(x, start - centre)
  y <- shift_columns(y, -centre)
  cost <- squared_distances(x, y)
  entropy <- max(entropy, min(cost) / 2)
  kernel <- exp(cost * (-1 / entropy))
  tilt <- function(z, shift) {
    exponents <- drop(z %*% shift) * (2 / entropy)
    exp(exponents - max(exponents)) + 1e-100
  }
  shift <- 0 * start
  y_scaling <- 1
  for (step in seq_len(registration$steps)) {
    x_tilt <- tilt(x, -shift)
    y_tilt <- tilt(y, shift)
    x_reach <- function() x_tilt * drop(kernel %*% (y_scaling * y_tilt)) + 1e-300
    x_scaling <- x_reach()^-registration$pull
    y_reach <- y_tilt * drop(crossprod(kernel, x_scaling * x_tilt)) + 1e-300
    y_scaling <- y_reach^-registration$pull
    matched <- normalise(y_reach * y_scaling) %*% y - normalise(x_scaling * x_reach()) %*% x
    shift <- shift + registration$overshoot * (drop(matched) - shift)
  }
  start + shift
}
