# With many columns, moving the rows takes longer than finding a dense plan. Where 1-NN would see
# every row, the neighbours that a trial needs follow from one product of the plan.

# With fewer columns, moving the rows is the quicker way.
least_product_columns <- 33L

# The product is taken in single precision, which drops entries of the plan below 1e-18.
least_narrow_mass <- 1e-9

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
    solution$plan$row_mass > least_narrow_mass
  )
}

split_products <- function(split) {
  source <- split$pair$source
  target <- centred(split$pair$target$x, split$pair$target$weights) / split$spread
  # A row goes to a barycentre plus its offset, so centring the target leaves the offsets alone.
  offsets <- split$anchors$offsets / split$spread
  first <- first_equal_row(source$x)
  twins <- split(seq_along(first), first)[split$anchors$index]
  squared_lengths <- rowSums(target^2)
  offset_costs <- shift_columns(row_products(-offsets, target), squared_lengths / 2)
  anchored <- function(rows) {
    row <- rep(seq_along(rows), lengths(twins[rows]))
    column <- unlist(twins[rows], use.names = FALSE)
    mass <- source$weights[column]
    list(
      row = row, column = column, mass = mass / rowsum(mass, row)[row],
      offset_costs = take_rows(offset_costs, rows),
      offset_lengths = rowSums(take_rows(offsets, rows)^2)
    )
  }
  by_gram <- nrow(target) < 2 * ncol(target)
  list(
    target = target, squared_lengths = squared_lengths, gram = if (by_gram) row_products(target),
    turned_target = if (!by_gram) t(target),
    held_out = anchored(seq_along(twins)), probe = anchored(split$probe$rows)
  )
}

# Gives what trial_by_moving() would.
trial_by_products <- function(plan, split) {
  found <- .Call(
    ffi_circular_neighbours, c(split$products, list(plan = plan$values, row_mass = plan$row_mass)),
    NULL
  )
  cost <- 2 * found$probe_costs[, split$target_probe$rows, drop = FALSE] +
    (found$probe_lengths + split$products$probe$offset_lengths)
  problem <- new_problem(cost, split$probe$weights, split$target_probe$weights)
  list(
    predicted = split$pair$source$labels[found$of_targets][found$of_held_out],
    distance = sqrt(max(solve_exact(problem, NULL, NULL, NULL)$transport_cost, 0))
  )
}
