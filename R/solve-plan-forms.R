# An `ot_sparse_plan` lists its `support`, an `ot_dense_plan` has a matrix of `values`, and an
# `ot_gibbs_plan` has the cost and the potentials from which any entry follows.

plan_matrix <- function(plan, call) UseMethod("plan_matrix")

#' @export
plan_matrix.ot_dense_plan <- function(plan, call) plan$values

#' @export
plan_matrix.ot_sparse_plan <- function(plan, call) {
  check_plan_memory(plan, call)
  values <- matrix(0, nrow(plan), ncol(plan))
  values[cbind(plan$support$source, plan$support$target)] <- plan$support$mass
  values
}

#' @export
plan_matrix.ot_gibbs_plan <- function(plan, call) {
  check_plan_memory(plan, call)
  gibbs <- plan$gibbs
  .Call(ffi_entropic_matrix, list(
    cost = gibbs$cost, entropy = plan$entropy, f = gibbs$source$offset, shift = gibbs$source$shift,
    g = gibbs$target$offset, column_mass = plan$column_mass
  ), progress_bar("Writing the plan"))
}

check_plan_memory <- function(plan, call) {
  check_memory(
    matrix_bytes(nrow(plan), ncol(plan)),
    sprintf("A %d x %d plan matrix", nrow(plan), ncol(plan)),
    "Use its {.field potentials}, or {.fn as.data.frame} if the plan is exact.", call
  )
}

# The same plan, no longer tied to its cost.
without_gibbs_form <- function(plan, call) {
  if (!inherits(plan, "ot_gibbs_plan")) {
    return(plan)
  }
  plan$values <- plan_matrix(plan, call)
  plan$gibbs <- NULL
  `class<-`(plan, plan_class("dense"))
}

# The `source`, `target` and `mass` of each positive entry.
plan_entries <- function(plan, call) UseMethod("plan_entries")

#' @export
plan_entries.ot_plan <- function(plan, call) positive_entries(plan_matrix(plan, call))

#' @export
plan_entries.ot_sparse_plan <- function(plan, call) plan$support

positive_entries <- function(values) {
  place <- which(values > 0, arr.ind = TRUE, useNames = FALSE)
  list(source = place[, 1L], target = place[, 2L], mass = values[place])
}

# `values` has a row for each point on the side `of`, "source" or "target". Each point on the other
# side gets their mean, weighted by the mass that joins them; NaN if there is none.
plan_means <- function(plan, values, of) UseMethod("plan_means")

#' @export
plan_means.ot_dense_plan <- function(plan, values, of) {
  mass <- if (of == "target") plan$row_mass else plan$column_mass
  multiply(plan$values, values, cross = of == "source") / mass
}

#' @export
plan_means.ot_sparse_plan <- function(plan, values, of) {
  support <- plan$support
  count <- if (of == "target") nrow(plan) else ncol(plan)
  sparse_means(support[[other_side(of)]], support[[of]], support$mass, values, count)
}

#' @export
plan_means.ot_gibbs_plan <- function(plan, values, of) {
  cost <- if (of == "target") transposed_cost(plan$gibbs$cost) else plan$gibbs$cost
  potential <- plan$gibbs[[of]]
  if (inherits(cost, "ot_lazy_cost")) {
    order <- neighbourly_order(cost$x)
    cost <- part_of_cost(cost, order, seq_len(ncol(cost)))
    potential <- lapply(potential, `[`, order)
    values <- values[order, , drop = FALSE]
  }
  entropic_means(cost, plan$entropy, potential, values)
}

# For each column of `cost`, the mean of `values` under the Gibbs weights of its rows.
entropic_means <- function(cost, entropy, potential, values, normalise = TRUE) {
  .Call(ffi_entropic_means, list(
    cost = cost, entropy = entropy, f = potential$offset, shift = potential$shift, values = values,
    normalise = normalise
  ), progress_bar("Moving rows"))
}
