# Gives classes to target rows by transport, and smooths them over the rows' neighbours.

# In units of the entropy. Beyond it no mass moves, and short of infinity a plan always exists.
greatest_cost <- 200

# The target marginal is exact, and the class marginal is pulled toward `shares`. `cost` has a row
# for each class.
assign_classes <- function(cost, target, shares, pull, call) {
  least <- cost[cbind(likeliest(-t(cost)), seq_len(ncol(cost)))]
  cost <- pmin(shift_columns(cost, -least), greatest_cost)
  known <- which(!is.na(target$labels))
  cost[, known] <- greatest_cost
  cost[cbind(as.integer(target$labels[known]), known)] <- 0
  problem <- new_problem(cost, shares, target$weights, 1, marginal_penalty = c(pull, Inf))
  plan <- solve_problem(problem, NULL, list(tol_marginal = 1e-6), call)
  list(soft = t(plan_matrix(plan, call)) / target$weights, plan = plan)
}

# Each row is joined to itself, a little, and to its nearest neighbours. A hub counts for less.
label_graph <- function(points, classes) {
  count <- nrow(points)
  edges <- neighbour_edges(points, min(tuned$graph_neighbours, max(1L, count %/% (2L * classes))))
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
  own <- (1 - tuned$spreading) * soft
  for (step in seq_len(tuned$spreading_steps)) {
    smooth <- own +
      tuned$spreading * sparse_means(graph$row, graph$column, graph$mass, smooth, nrow(soft))
  }
  smooth
}
