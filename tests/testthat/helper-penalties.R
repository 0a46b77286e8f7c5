# The penalties' values in plain R, straight from their definitions.

group_lasso_value <- function(plan, labels) {
  sum(sqrt(rowsum(plan[!is.na(labels), , drop = FALSE]^2, labels[!is.na(labels)])))
}

lpl1_value <- function(plan, labels, p, eps) {
  sum((rowsum(plan[!is.na(labels), , drop = FALSE], labels[!is.na(labels)]) + eps)^p)
}

laplacian_value <- function(plan, x, y, a, b, source_graph, target_graph, alpha) {
  side <- function(graph, images) {
    sum(images * ((diag(rowSums(graph)) - graph) %*% images)) / nrow(graph)^2
  }
  (1 - alpha) * side(source_graph, plan %*% sweep(y, 2, colSums(b * y) / sum(b)) / a) +
    alpha * side(target_graph, crossprod(plan, sweep(x, 2, colSums(a * x) / sum(a))) / b)
}

neighbour_graph <- function(x, k) {
  graph <- 1 * t(apply(as.matrix(dist(x)), 1, function(row) rank(row) %in% (1 + seq_len(k))))
  unname(pmax(graph, t(graph)))
}

divergence <- function(u, v) sum((u * log(u / v))[u > 0]) - sum(u) + sum(v)

case_penalty <- function(case) {
  if (case$kind == "group_lasso") {
    return(pen_group_lasso(case$labels, case$eta))
  }
  pen_laplacian(
    case$x, case$y, case$eta, case$alpha,
    source_graph = case$source_graph, target_graph = case$target_graph
  )
}

penalty_at <- function(penalty, plan, a, b) {
  problem <- new_problem(plan, a, b)
  problem$penalty <- describe_penalty(penalty, problem, NULL)
  .Call(ffi_penalty_at, c(problem, list(plan = plan)), NULL)
}

small_problem <- function(seed = 1, n = 19, m = 13) {
  set.seed(seed)
  p <- list(x = cloud(n, 3), y = cloud(m, 3, 1), labels = replace(rep_len(c(7, -1, 2), n), 4, NA))
  p <- c(p, list(a = normalise(runif(n) + 0.3), b = normalise(runif(m) + 0.3)))
  p$cost <- ot_cost(p$x, p$y) / 10
  p$penalties <- list(
    pen_group_lasso(p$labels, 0.4), pen_lpl1(p$labels, 0.05, 0.7, 0.01),
    pen_laplacian(p$x, p$y, 0.3, 0.2, 3)
  )
  p$values <- list(
    function(plan) 0.4 * group_lasso_value(plan, p$labels),
    function(plan) 0.05 * lpl1_value(plan, p$labels, 0.7, 0.01),
    function(plan) {
      graphs <- lapply(p[c("x", "y")], neighbour_graph, 3)
      0.3 * laplacian_value(plan, p$x, p$y, p$a, p$b, graphs$x, graphs$y, 0.2)
    }
  )
  p
}
