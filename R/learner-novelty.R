# Finds target rows of a kind that the source lacks. A row's displacement is from the mean of its
# nearest source rows. Noise cancels in the mean displacement of neighbouring target rows, and what
# is left, over the spacing of the source there, is the row's offset. It is large for a new kind.

# What the embedded source says: a `$map` to few, whitened coordinates, each row's `$spacing`, and
# the offsets that its own rows have by `$chance` and at `$most`.
train_gauge <- function(source) {
  axes <- principal_axes(source$x, tuned$novelty_axes, 2L)
  rows <- project(source$x, axes)
  map <- class_metric(rows, class_indicators(source$labels) * source$weights)$whitener
  points <- multiply(rows, map)
  count <- min(max(tuned$target_neighbours, tuned$source_neighbours + 1), nrow(points))
  found <- nearest(points, points, "euclidean", k = as.integer(count))
  others <- pmin(1L + seq_len(few_of(points, tuned$source_neighbours, 8)), count)
  spacing <- rowMeans(found$cost[, others, drop = FALSE])
  # Equal rows have no spacing of their own.
  spacing <- spacing + or_one(mean(spacing)) / 10
  own <- displacements(points, spacing, points, found$index[, others, drop = FALSE])
  sharing <- found$index[, seq_len(sharing_rows(points)), drop = FALSE]
  offsets <- offsets_of(neighbour_means(sharing, own))
  limits <- stats::quantile(offsets, c(0.5, 0.95), names = FALSE)
  list(
    map = if (is.null(axes)) map else multiply(axes, map), spacing = spacing,
    chance = or_one(limits[1L]),
    most = or_one(limits[2L]) * (1 + (tuned$novelty_rows / nrow(points))^2)
  )
}

source_neighbours <- function(points, rows) {
  nearest(points, rows, k = few_of(points, tuned$source_neighbours, 8))
}

# The first column is the spacing of the `points` that `index` names.
displacements <- function(points, spacing, rows, index) {
  cbind(neighbour_means(index, cbind(spacing)), rows - neighbour_means(index, points))
}

offsets_of <- function(displacements) {
  sqrt(rowSums(displacements[, -1L, drop = FALSE]^2)) / displacements[, 1L]
}

# The similarity, in the gauge's coordinates, that lays an embedded `target` on the source. It
# starts from the target as it is, unless one of the other `moves` ends clearly closer.
align_target <- function(gauge, source, target, moves) {
  points <- multiply(source$x, gauge$map)
  rows <- multiply(sample_domain(target, tuned$alignment_rows)$x, gauge$map)
  sharing <- nearest(rows, rows, k = sharing_rows(rows))$index
  fits <- lapply(c(list(no_move(target)), moves), function(move) {
    refined_alignment(mapped_similarity(move, gauge$map), points, gauge$spacing, rows, sharing)
  })
  misfits <- vapply(fits, `[[`, numeric(1L), "misfit")
  fits[[which.min(misfits * (1 + tuned$alignment_margin * (seq_along(fits) > 1L)))]]$move
}

# Iterative closest points, trimmed so that novel rows do not pull on the shift.
refined_alignment <- function(move, points, spacing, rows, sharing) {
  for (step in seq_len(tuned$alignment_steps)) {
    moved <- apply_similarity(rows, move)
    own <- displacements(points, spacing, moved, source_neighbours(points, moved)$index)
    shared <- neighbour_means(sharing, own)
    offsets <- offsets_of(shared)
    bound <- or_one(stats::quantile(offsets, tuned$known_share, names = FALSE))
    near <- 1 / (1 + (offsets / bound)^tuned$novelty_slope)
    move$shift <- move$shift - mean_row(shared, normalise(near))[-1L]
  }
  list(move = move, misfit = mean(offsets) / min(move$gain, 1))
}

# The gauge, set to an embedded `target` by the `move` that aligns it. It has each target row's
# `$novelty` and nearest source rows (`$index`), and the `$distance` of the whole: its median offset
# over that of chance.
novelty_model <- function(gauge, source, target, move) {
  points <- multiply(source$x, gauge$map)
  rows <- multiply(target$x, gauge$map)
  centre <- rbind(mean_row(rows, target$weights))
  travel <- sqrt(sum((apply_similarity(centre, move) - centre)^2)) / mean(gauge$spacing)
  rows <- apply_similarity(rows, move)
  index <- source_neighbours(points, rows)$index
  model <- list(
    gauge = gauge, points = points, move = move, rows = rows, index = index,
    displacements = displacements(points, gauge$spacing, rows, index)
  )
  offsets <- shared_offsets(model, rows)
  levels <- stats::quantile(offsets, c(tuned$known_share / 2, 0.5), names = FALSE)
  # Fewer neighbours cancel less noise.
  noise <- sqrt(max(1, sharing_rows(points) / sharing_rows(rows)))
  chance <- gauge$chance * noise
  allowed <- c(tuned$novelty_margin * gauge$most * noise, tuned$novelty_drift * travel)
  model$limit <- sqrt(sum(allowed^2)) +
    tuned$novelty_misfit * max(levels[1L]^2 - chance^2, 0)
  c(model, list(
    novelty = novelty_of(model, offsets, model$displacements), distance = levels[2L] / chance
  ))
}

sharing_rows <- function(rows) few_of(rows, tuned$target_neighbours, 4)

# A number of neighbours, lowered so that they are at most a `part` of the rows.
few_of <- function(rows, count, part) as.integer(min(count, ceiling(nrow(rows) / part)))

shared_offsets <- function(model, rows) {
  found <- nearest(model$rows, rows, k = sharing_rows(model$rows))
  offsets_of(neighbour_means(found$index, model$displacements))
}

# A lone row is novel too if its `own` displacement, in which no noise has cancelled, is far larger.
novelty_of <- function(model, shared, own) {
  offsets <- pmax(shared, offsets_of(own) / sqrt(tuned$target_neighbours))
  novelty <- stats::plogis(tuned$novelty_slope * log(offsets / model$limit))
  replace(novelty, is.na(novelty), 1)
}

# For any embedded `rows` of the target's domain.
novelty_of_rows <- function(model, rows) {
  rows <- apply_similarity(multiply(rows, model$gauge$map), model$move)
  index <- source_neighbours(model$points, rows)$index
  own <- displacements(model$points, model$gauge$spacing, rows, index)
  novelty_of(model, shared_offsets(model, rows), own)
}

# Gives the target the source's mean and total variance.
equalising_move <- function(source, target) {
  moments <- lapply(list(source, target), function(domain) column_moments(domain$x, domain$weights))
  variances <- vapply(moments, function(domain) sum(domain$variance), numeric(1L))
  gain <- if (all(variances > 0)) sqrt(variances[1L] / variances[2L]) else 1
  similarity(moments[[1L]]$mean - gain * moments[[2L]]$mean, gain)
}
