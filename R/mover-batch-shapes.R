# Shapes for batches whose populations are not known.

# Whether one kind of shape makes the batches alike, so that no difference in shares is needed. The
# few largest can show that it does not. A curve could also pour one cluster into the next, so the
# batches must have none.
alike_but_for_shape <- function(samples, support, scalings, space) {
  sizes <- vapply(samples, function(sample) nrow(sample$x), integer(1L))
  largest <- utils::head(order(-sizes), 4L)
  traits <- list(sparse = has_flag(support, "sparse"), fixed = space$multiplier == 0)
  columns <- shaped_columns(traits, sizes[largest[2L]] / 2)
  if (length(columns) == 0L) {
    return(FALSE)
  }
  largest <- largest[sizes[largest] >= sizes[largest[2L]] / 2]
  given <- lapply(samples[largest], `[[`, "x")
  scaled <- Map(move, lapply(scalings[largest], scaling_mover), given)
  embedding <- embedding_under(no_scaling(length(space$origin)), space)
  if (any(vapply(lapply(scaled, move, mover = embedding), is_clustered, NA))) {
    return(FALSE)
  }
  as_fitted <- function(x) {
    x <- x[, columns, drop = FALSE]
    list(x = x, weights = rep(1 / nrow(x), nrow(x)), order = column_orders(x))
  }
  makes_alike <- function(fitter) {
    goal <- as_fitted(scaled[[1L]])
    reshaped <- Map(function(given, scaled) {
      shape <- list(columns = columns, mover = fitter(as_fitted(given), goal))
      reshape_columns(shape, given, scaled)
    }, given[-1L], scaled[-1L])
    zs <- lapply(c(scaled[1L], reshaped), move, mover = embedding)
    !batches_differ(zs, max(mixture$least_anchors))
  }
  !is.null(Find(makes_alike, shape_fitters()))
}

# For each batch NULL, or its `shape` and the `changes` that this makes to its populations' means.
batch_shapes <- function(samples, parts, meeting, reference, each) {
  counts <- lapply(meeting$moments, `[[`, "count")
  goals <- reference %||% seq_along(samples)
  goal_counts <- add_up(counts[goals])
  jobs <- lapply(seq_along(samples), function(b) {
    others <- pmax(goal_counts - counts[[b]] * (b %in% goals), least_count)
    traits <- meeting$columns
    traits$fixed <- traits$fixed | meeting$silent[[b]] | Reduce(`&`, meeting$silent[goals])
    columns <- shaped_columns(traits, sum(pmin(counts[[b]], others)))
    if (length(columns) > 0L && !b %in% reference) {
      list(
        sample = thinned_sample(samples[[b]], shape_limits$most_rows), columns = columns,
        shares = matched_shares(counts[[b]], others), scaling = parts[[b]]$scaling
      )
    }
  })
  able <- which(lengths(jobs) > 0L)
  if (length(able) > 0L) {
    pooled <- Map(function(sample, part, count) {
      rows <- shape_sample(sample, ceiling(shape_limits$most_rows * sum(count) / sum(goal_counts)))
      list(x = move(part$scaling, rows$x), shares = rows$shares)
    }, samples[goals], parts[goals], counts[goals])
    goal <- lapply(c(x = "x", shares = "shares"), function(name) {
      do.call(rbind, lapply(pooled, `[[`, name))
    })
    jobs[able] <- each(jobs[able], batch_shape, goal)
  }
  jobs
}

batch_shape <- function(job, goal) {
  own <- shape_sample(job$sample)
  scaled <- move(job$scaling, own$x)
  wanted <- length(job$shares) == 1L ||
    spreads_differ(list(x = scaled, shares = own$shares), goal, job$shares, job$columns)
  shape <- if (wanted) fit_shape(own, goal, job$shares, job$columns)
  if (!is.null(shape)) {
    changes <- multiply(own$shares, reshape_columns(shape, own$x, scaled) - scaled, cross = TRUE)
    list(shape = shape, changes = changes / (colSums(own$shares) + least_count))
  }
}
