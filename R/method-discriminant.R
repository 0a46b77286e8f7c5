method_discriminant <- function() {
  list(
    title = "transport of classes in a learned metric",
    own_learner = TRUE,
    parameters = list(
      scale = scale_setting("overall"),
      entropy = setting(0.2, check_number, above = 0),
      marginal_penalty = setting(0.2, check_number, above = 0, infinite = TRUE),
      shrinkage = setting(0.5, check_number, above = 0)
    ),
    estimates_shares = TRUE,
    grid = function(settings) list(shrinkage = c(2, 0.5, 0.1), marginal_penalty = c(0.05, 0.2, 1)),
    solve = function(pair, settings, start, call) {
      class_labels(pair, "discriminant", call)
      task <- class_task(pair)
      solution_by_classes(pair, label_by_discriminant(task, settings, call), task)
    }
  )
}

discriminant_rounds <- 8L

# Alternates between a metric, learned from the source's labels and the target's soft ones, and
# relaxed transport from the classes to the target rows in that metric.
label_by_discriminant <- function(task, settings, call) {
  space <- joint_space(task)
  shares <- task$target_shares %||% task$shares
  pull <- if (is.null(task$target_shares)) settings$marginal_penalty / settings$entropy else Inf
  wanted <- shares
  assign <- function(cost) assign_classes(cost, task, wanted, pull, call)
  soft <- NULL
  for (round in seq_len(discriminant_rounds)) {
    trust <- (round - 1) / (discriminant_rounds - 1)
    source <- space$source(share_weights(task$labels, task$a, shares))
    metric <- learn_metric(source, space$target, task, soft, trust, settings$shrinkage)
    soft <- assign(class_costs(metric, task) / settings$entropy)$soft
    # The graph is the dearest step, and changes slowly.
    if (round %% 3L == 1L) graph <- label_graph(metric$target, ncol(soft))
    # Squaring undoes the blur of the smoothing.
    assigned <- assign(-2 * t(log(smooth_labels(soft, graph) + 1e-200)))
    soft <- assigned$soft
    shares <- colSums(soft * task$b)
  }
  model <- c(space$map, list(
    name = "nearest labelled target rows", whitener = metric$whitener, points = metric$target,
    prob = soft
  ))
  list(prob = soft, model = structure(model, class = "ot_discriminant_model"), plan = assigned$plan)
}

# Each domain is standardised by its own moments. Those of the source are taken under the target's
# class shares, since a difference in shares would otherwise pass for a shift.
joint_space <- function(task) {
  prepared <- fit_preparation(task$y, task$b)
  preparation <- prepared$preparation
  target <- prepared$rows
  if (!is_wide(task$x)) {
    return(list(
      source = function(weights) apply_scaling(task$x, soft_scaling(task$x, weights)),
      target = target, map = list(preparation = preparation)
    ))
  }
  source <- fit_preparation(task$x, task$a)$rows
  axes <- principal_axes(
    lapply(list(source, target), unit_rows), (nrow(source) + nrow(target)) %/% 4L
  )
  source <- project(source, axes)
  target <- project(target, axes)
  centre <- column_moments(target, task$b)$mean
  list(
    source = function(weights) unit_rows(centred(source, weights)),
    target = unit_rows(shift_columns(target, -centre)),
    map = list(preparation = preparation, axes = axes, centre = centre)
  )
}

# Whitens the variation within classes, and with it the directions in which a class differs between
# the domains.
learn_metric <- function(source, target, task, soft, trust, shrinkage) {
  in_source <- class_indicators(task$labels) * (task$a * nrow(source))
  in_target <- if (trust > 0) soft * (trust * task$b * nrow(target))
  moments <- class_moments(
    list(source, target)[seq_len(1L + (trust > 0))], list(in_source, in_target)
  )
  covariance <- moments$covariance
  if (trust > 0) {
    mean_of <- function(rows, members) multiply(members, rows, TRUE) / (colSums(members) + 1e-9)
    common <- pmin(task$shares, colSums(soft * task$b))
    apart <- (mean_of(source, in_source) - mean_of(target, in_target)) * sqrt(common)
    covariance <- covariance + 0.25 * multiply(apart, apart, cross = TRUE)
  }
  whitener <- whitener(covariance, shrinkage)
  metric <- lapply(
    list(source = source, target = target, means = moments$means), multiply, whitener
  )
  metric$to_means <- distances_to_means(metric, moments$totals, is_wide(task$x))
  if (is_wide(task$x)) metric[1:2] <- lapply(metric[1:2], unit_rows)
  c(metric, list(whitener = whitener))
}

# Wide data are compared by direction, within the span of the class means.
distances_to_means <- function(metric, totals, wide) {
  points <- metric[c("means", "target")]
  if (wide) {
    centre <- colSums(points$means * totals) / sum(totals)
    points <- lapply(points, shift_columns, -centre)
    if (nrow(points$means) <= ncol(points$means)) {
      points <- lapply(points, multiply, orthonormal(t(points$means)))
    }
    points <- lapply(points, unit_rows, 1)
  }
  cost_matrix(
    lazy_cost(points$means, points$target, if (wide) "sqeuclidean" else "euclidean"), NULL
  )
}

# From each class to each target row: partly to its mean, and partly to its two nearest rows.
class_costs <- function(metric, task) {
  distance <- if (is_wide(task$x)) "sqeuclidean" else "euclidean"
  to_rows <- .Call(ffi_class_distances, list(
    cost = lazy_cost(metric$source, metric$target, distance), k = 2L,
    members = split(seq_along(task$labels) - 1L, task$labels)
  ), NULL)
  in_spreads <- function(cost) {
    contrast <- cost - rowMeans(cost)
    contrast <- contrast - by_column(colMeans(contrast), contrast)
    cost / max(sqrt(mean(contrast^2)), 1e-9 * mean(cost), 1e-300)
  }
  0.35 * in_spreads(metric$to_means) + 0.65 * in_spreads(to_rows)
}

# Every target row is served in full. The classes' masses are only pulled toward `shares`.
assign_classes <- function(cost, task, shares, pull, call) {
  known <- which(!is.na(task$known))
  cost <- cost - by_column(cost[cbind(max.col(-t(cost), "first"), seq_len(ncol(cost)))], cost)
  cost <- pmin(cost, 200)
  cost[, known] <- 200
  cost[cbind(as.integer(task$known[known]), known)] <- 0
  problem <- new_problem(cost, shares, task$b, 1, marginal_penalty = c(pull, Inf))
  plan <- solve_problem(problem, NULL, list(tol_marginal = 1e-6), call)
  list(soft = t(plan_matrix(plan, call)) / task$b, plan = plan)
}

# Each row is joined to itself, a little, and to its nearest neighbours. A hub counts for less.
label_graph <- function(points, classes) {
  count <- nrow(points)
  edges <- neighbour_edges(points, min(6L, max(1L, count %/% (2L * classes))))
  row <- c(edges$from, edges$to)
  column <- c(edges$to, edges$from)
  mass <- 1 / sqrt(tabulate(row, count)[column])
  list(
    row = c(row, seq_len(count)), column = c(column, seq_len(count)),
    mass = c(mass, rep(1e-9, count))
  )
}

# Label spreading (Zhou et al. 2004).
smooth_labels <- function(soft, graph) {
  smooth <- soft
  for (step in 1:10) {
    neighbours <- sparse_means(graph$row, graph$column, graph$mass, smooth, nrow(soft))
    smooth <- 0.8 * neighbours + 0.2 * soft
  }
  smooth
}
