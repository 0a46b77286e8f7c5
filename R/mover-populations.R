# The populations that batches share, as a mixture of Gaussians in the embedding. Batch b sees
# anchor k at mu_k + delta_bk, and delta_b is a Gaussian process over the anchors whose variance is
# estimated. The E step is entropic transport from a batch's rows to the anchors, with the anchors'
# marginal relaxed: neighbouring anchors should get the pooled proportions, and distant ones any.

mixture <- list(
  rows_per_anchor = 30, most_anchors = 100L,
  least_anchors = c(6L, 10L), # Small batches first share a few, or each would get its own
  least_useful = 4L, # Fewer would straddle populations
  anchors_per_axis = 5L, # More would cut low-dimensional populations into slivers
  entropy = 2, # In residual variances, which makes the plan the mixture's posterior
  pull = 2 / 3, # Sinkhorn's exponent, penalty / (penalty + entropy)
  most_boost = 5, # A bound on the potentials, so that no share is worth a long way
  # The squared distance, in residual variances, within which shares are tied. It grows with the
  # amplitude of the local effects, since they make an anchor's place in a batch less certain.
  least_tie = 4, tie_growth = 16, most_tie = 28,
  absent = 0.1, # A batch lacks an anchor if it has less than this much of its due there
  beside = 1 / 3, # Of the total variance: far nearer than populations are to each other
  smoothness = 20, # In squared residuals: the squared distance over which a batch effect changes
  shares_charge = 3, # Batches that share no anchor cost as much as 20 times the local effects
  first_amplitude = 0.02 # Small, so that a change of shares is the first explanation to be tried
)

# For the first fit and the second. Anchors need rows of two batches, and must not outweigh the
# data.
anchor_counts <- function(sizes, axes) {
  rows <- sum(sizes)
  as.integer(pmin(
    pmax(round(rows / mixture$rows_per_anchor), pmin(mixture$least_anchors, rows %/% 8L)),
    max(mixture$least_anchors, mixture$anchors_per_axis * axes), mixture$most_anchors,
    min(mean(sizes), sort(sizes, decreasing = TRUE)[2L]) %/% 2L
  ))
}

# Whether batches, matched in their moments, still fill the embedding differently: in their counts
# or in their means within cells.
batches_differ <- function(zs, cells) {
  batch <- rep(seq_along(zs), vapply(zs, nrow, integer(1L)))
  found <- quantise(do.call(rbind, zs), min(cells, max(mixture$least_anchors)))
  counts <- unclass(table(batch, found$cluster))
  expected <- outer(rowSums(counts), colSums(counts)) / sum(counts)
  group <- batch + length(zs) * (found$cluster - 1L)
  # Each cell has its own variances, since those in a heavy tail are far wider.
  variances <- rowsum(found$residuals^2, found$cluster) / pmax(colSums(counts) - 1, 1)
  sums <- rowsum(found$residuals * inverse_spread(variances)[found$cluster, ], group)
  statistics <- c(sum((counts - expected)^2 / expected), sum(sums^2 / counts[counts > 0]))
  dof <- pmax(c(prod(dim(counts) - 1), sum((colSums(counts > 0) - 1) * (variances > 0))), 1)
  any(effect_probability(statistics / dof, dof) > 0.5)
}

# `zs` are the registered batches, and `classes` their codes, with 0 for unknown. Gives a gate for
# each batch, the `kernel` between anchors, the local effects' `amplitude`, the residuals'
# `covariance`, the anchors' `class_shares` and the rows' `shares`. It may start from a `coarse`
# fit.
fit_populations <- function(zs, classes, count, rounds, coarse = NULL) {
  known <- max(unlist(classes))
  groups <- coarse$shares %||% if (known > 0L) {
    lapply(classes, function(codes) 1 * outer(codes, seq_len(known), `==`))
  }
  amplitude <- coarse$amplitude %||% mixture$first_amplitude
  start <- first_anchors(zs, groups, count, if (known > 0L) free_shift else amplitude)
  plans <- start$plans
  model <- list(anchors = start$centres, covariance = start$covariance)
  # A first fit is compared with others by its amplitude, and known classes leave no guess.
  model$most_amplitude <- if (is.null(coarse) || known > 0L) 10 * free_shift else most_amplitude
  model$amplitude <- min(amplitude, model$most_amplitude)
  for (round in seq_len(rounds)) {
    model <- update_anchors(model, plans, zs, classes)
    plans <- Map(assign_rows, zs, classes, model$effects, model$counts, list(model))
    model$covariance <- add_up(lapply(plans, `[[`, "scatter")) / sum(lengths(classes))
  }
  model$gates <- lapply(plans, `[[`, "gate")
  model$shares <- lapply(plans, `[[`, "shares")
  model$shift_variance <- shift_variance(model)
  model[c("gates", "kernel", "amplitude", "shift_variance", "covariance", "class_shares", "shares")]
}

# The variance between the batches' overall shifts, in the units of the amplitude.
shift_variance <- function(model) {
  shifts <- do.call(rbind, Map(mean_row, model$effects, lapply(model$counts, normalise)))
  sum(apply(shifts, 2L, stats::var)) / (sum(diag(model$covariance)) + least_variance)
}

# What a fit has to assume: local effects, and differences in shares, which are measured by how much
# of a row's batch its anchor tells.
mixture_cost <- function(populations) {
  joint <- proportions(do.call(cbind, lapply(populations$shares, colSums)) + least_count)
  entropy <- function(shares) -sum(shares * log(shares))
  told <- 1 - (entropy(joint) - entropy(rowSums(joint))) / entropy(colSums(joint))
  log(populations$amplitude + mixture$first_amplitude) + mixture$shares_charge * told
}

# The mean share of a batch that lies at anchors which another batch does not lack.
matched_share <- function(populations) {
  shares <- proportions(do.call(cbind, lapply(populations$shares, colSums)), 2L)
  mean(colSums(pmin(shares, (rowSums(shares) - shares) / mixture$absent)))
}

# Anchors that are placed before the batches overlap would each serve one batch. So rows first move
# with their `groups`, if they have shares of any, and each group has an anchor.
first_anchors <- function(zs, groups, count, amplitude) {
  centres <- NULL
  if (!is.null(groups)) {
    counts <- lapply(groups, function(shares) colSums(shares) + least_count)
    means <- Map(function(shares, z, count) multiply(shares, z, TRUE) / count, groups, zs, counts)
    found <- local_effects(effect_process(counts, diag(length(counts[[1L]])), amplitude), means)
    zs <- Map(function(z, shares, effects) z - multiply(shares, effects), zs, groups, found$effects)
    centres <- found$centres[add_up(counts) >= 0.5, , drop = FALSE]
  }
  found <- quantise(do.call(rbind, zs), max(count - NROW(centres), 1L), centres)
  batch <- rep(seq_along(zs), vapply(zs, nrow, integer(1L)))
  plans <- lapply(unname(split(found$cluster, batch)), function(cluster) {
    list(shares = diag(nrow(found$centres))[cluster, , drop = FALSE])
  })
  covariance <- multiply(found$residuals, found$residuals, TRUE) / length(batch)
  list(plans = plans, centres = found$centres, covariance = covariance)
}

update_anchors <- function(model, plans, zs, classes) {
  shares <- lapply(plans, `[[`, "shares")
  counts <- lapply(shares, function(batch) colSums(batch) + least_count)
  means <- Map(function(batch, z, count) multiply(batch, z, TRUE) / count, shares, zs, counts)
  distances <- squared_distances(model$anchors, model$anchors)
  residual <- sum(diag(model$covariance)) + least_variance
  model$kernel <- exp(-distances / (mixture$smoothness * residual))
  process <- effect_process(counts, model$kernel, model$amplitude, constant = free_shift)
  found <- local_effects(process, means)
  balance <- amplitude_balance(process, found, diag(model$covariance))
  model$amplitude <- next_amplitude(model$amplitude, balance, model$most_amplitude)
  model[c("anchors", "effects")] <- found[c("centres", "effects")]
  model$distances <- distances
  model$scatter <- residual + total_variance(model$anchors, normalise(add_up(counts)))
  model$counts <- counts
  model$total <- add_up(counts)
  model["class_shares"] <- list(anchor_classes(do.call(rbind, shares), unlist(classes)))
  model
}
