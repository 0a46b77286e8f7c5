# With many columns, moving the rows takes longer than finding a dense plan. Where 1-NN would see
# every row, the neighbours that a trial needs follow from one product of the plan.

# With fewer columns, moving the rows is the quicker way.
least_product_columns <- 33L

suits_products <- function(pair, cost) {
  source <- pair$source
  all(
    ncol(source$x) >= least_product_columns, is.matrix(cost$values),
    cost$metric %in% c("sqeuclidean", "euclidean"), is.factor(source$labels),
    !anyNA(source$labels), is.null(pair$shares), is.null(pair$target$labels),
    !is_light(source$weights), !is_light(pair$target$weights)
  )
}

has_products <- function(solution, split, settings) {
  all(
    !is.null(split$products), inherits(solution, "ot_plan_solution"),
    inherits(solution$plan, "ot_dense_plan"), is.null(solution$sample),
    needs_learner(solution, settings), identical(settings$learner %||% "1nn", "1nn"),
    solution$plan$row_mass > 0
  )
}

split_products <- function(split) {
  source <- split$pair$source
  target <- centred(split$pair$target$x, split$pair$target$weights)
  first <- first_equal_row(source$x)
  twins <- split(seq_along(first), first)[split$anchors$index]
  entries <- function(twins) {
    rows <- unlist(twins, use.names = FALSE)
    list(row = rep(seq_along(twins), lengths(twins)), column = rows, mass = source$weights[rows])
  }
  list(
    target = target, gram = if (nrow(target) < 2 * ncol(target)) row_products(target),
    anchors = entries(twins), probe_anchors = entries(twins[split$probe$rows]),
    offset_costs = shift_columns(
      -row_products(split$anchors$offsets, target), rowSums(target^2) / 2
    )
  )
}

# Gives what trial_by_moving() would.
trial_by_products <- function(plan, split) {
  found <- .Call(
    ffi_circular_neighbours, c(split$products, list(plan = plan$values, row_mass = plan$row_mass)),
    NULL
  )
  anchors <- split$products$probe_anchors
  weights <- anchors$mass / plan$row_mass[anchors$column]
  means <- function(values) {
    sparse_means(anchors$row, anchors$column, weights, values, length(split$probe$rows))
  }
  images <- multiply(means(plan$values), split$pair$target$x) / drop(means(matrix(plan$row_mass)))
  list(
    predicted = split$pair$source$labels[found$of_targets][found$of_held_out],
    probe = images + take_rows(split$anchors$offsets, split$probe$rows)
  )
}
