# A contest is our call, the peer's, and a `score` of either result, in which lower is better. Ours
# must be `good` given both scores, if the peer's is `valid`. Where `ours` takes a control, it is
# stopped at the first iteration that is good.

marginal_error <- function(plan, task = NULL) {
  uniform <- 1 / dim(plan)
  sum(abs(rowSums(plan) - task[["a"]] %||% uniform[1])) +
    sum(abs(colSums(plan) - task[["b"]] %||% uniform[2]))
}

exact <- function(task) {
  cost <- unit_cost(task)
  list(
    ours = function() ot_solve(cost, task[["a"]], task[["b"]]),
    theirs = function() peer("exact", cost = cost, a = task[["a"]], b = task[["b"]]),
    score = function(result) sum(result$plan * cost) + (marginal_error(result$plan, task) > 1e-10),
    good = function(ours, theirs) abs(ours - theirs) <= 1e-10
  )
}

sinkhorn <- function(task, entropy) {
  cost <- unit_cost(task)
  list(
    ours = function() ot_solve(cost, task[["a"]], task[["b"]], entropy),
    theirs = function() {
      peer("sinkhorn", cost = cost, entropy = entropy, a = task[["a"]], b = task[["b"]])
    },
    valid = function(result) marginal_error(result$plan, task) < 1e-6,
    score = function(result) marginal_error(result$plan, task),
    good = function(ours, theirs) ours <= 1e-8
  )
}

penalised_objective <- function(plan, cost, entropy, penalty) {
  sum(plan * cost) + entropy * sum(plan * log(plan * length(plan)), na.rm = TRUE) + penalty
}

class_contest <- function(task, name, eta, make, value, slack) {
  cost <- unit_cost(task)
  labels <- as.integer(task$labels)
  list(
    ours = function(control = ot_control()) {
      ot_solve(cost, entropy = 0.01, penalty = make(labels, eta), control = control)
    },
    theirs = function() peer(name, cost = cost, labels = labels, entropy = 0.01, eta = eta),
    valid = function(result) marginal_error(result$plan) < 1e-6,
    score = function(result) {
      penalised_objective(result$plan, cost, 0.01, eta * value(result$plan, labels))
    },
    good = function(ours, theirs) ours <= theirs * (1 + slack)
  )
}

group_lasso_value <- function(plan, labels) sum(sqrt(rowsum(plan^2, labels)))

group_lasso <- function(task) {
  class_contest(task, "group_lasso", 0.1, pen_group_lasso, group_lasso_value, 0)
}

lpl1 <- function(task) {
  value <- function(plan, labels) sum(sqrt(rowsum(plan, labels) + 1e-3))
  class_contest(task, "lpl1", 0.01, pen_lpl1, value, 1e-4)
}

# The peer's graph: an edge of weight 1/2 from each point to each of its 8 nearest.
peer_graph <- function(points) {
  nearest <- apply(ot_cost(points, points), 2, order)[2:9, ]
  Matrix::sparseMatrix(c(col(nearest)), c(nearest), x = 1, dims = rep(nrow(points), 2))
}

laplacian <- function(task) {
  cost <- unit_cost(task)
  graphs <- lapply(task[c("x", "y")], peer_graph)
  roughness <- function(graph, images) {
    edges <- Matrix::summary(graph)
    sum((images[edges$i, ] - images[edges$j, ])^2) / 2
  }
  list(
    ours = function(control = ot_control()) {
      penalty <- pen_laplacian(task$x, task$y, 1, source_graph = graphs$x, target_graph = graphs$y)
      ot_solve(cost, penalty = penalty, control = control)
    },
    theirs = function() peer("laplacian", cost = cost, x = task$x, y = task$y, eta = 1),
    score = function(result) {
      plan <- result$plan
      sides <- roughness(graphs$x, plan %*% task$y) + roughness(graphs$y, crossprod(plan, task$x))
      sum(plan * cost) + sides / 2
    },
    good = `<=`
  )
}

# The peer's default weight on the plan, and ours on the map. Its kernel map penalises a bias, so
# that one has none.
joint_map <- function(task, kernel) {
  x <- task$x
  linear <- kernel == "linear"
  cost <- ot_cost(x, task$y)
  fit <- function(control, ...) {
    ot_map(
      x, task$y, kernel, bias = linear, lambda_plan = max(cost) / ncol(x), ..., control = control
    )
  }
  first <- fit(ot_control(tol_gap = 1e9))
  basis <- if (linear) cbind(x, 1) else exp(-ot_cost(x, x) / (2 * first$sigma^2))
  list(
    ours = function(control = ot_control()) fit(control),
    theirs = function() {
      eta <- first$lambda_map * nrow(x) / ncol(x)
      do.call(
        peer,
        c(list(paste0(kernel, "_map"), x = x, y = task$y, mu = 1, eta = eta), sigma = first$sigma)
      )
    },
    unpack = function(map) list(plan = as.matrix(map$plan), coefficients = coef(map)),
    score = function(result) {
      slopes <- result$coefficients
      fitted <- basis %*% slopes
      size <- if (linear) sum((head(slopes, -1) - diag(ncol(x)))^2) else sum(slopes * fitted)
      error <- sum((fitted - nrow(x) * result$plan %*% task$y)^2) / nrow(x)
      (error + sum(result$plan * cost) + first$lambda_map * size / ncol(x)) / ncol(x)
    },
    good = `<=`
  )
}

# The peer runs 7 of the 49 candidates, one for each entropy and each eta, and its time is
# multiplied by 7. On those, its score is the least by which its objective exceeds ours. Our score
# counts the candidates that did not converge.
tuning <- function(task) {
  grid <- list(entropy = 10^seq(-2, 1, length.out = 7), eta = 10^seq(-3, 0, length.out = 7))
  sampled <- data.frame(entropy = grid$entropy, eta = grid$eta[c(4, 1, 6, 3, 7, 2, 5)])
  labels <- as.integer(task$labels)
  folds <- ave(labels, labels, FUN = function(class) sample(rep_len(1:2, length(class))))
  excess <- function(plan, fold, entropy, eta) {
    rows <- folds != fold
    cost <- unit_cost(list(x = task$x[rows, ], y = task$y))
    ours <- ot_adapt(task$x[rows, ], task$y, task$labels[rows], "group_lasso",
      entropy = entropy, eta = eta, scale = "none", cost_scale = "max"
    )$plan$objective
    ours - penalised_objective(plan, cost, entropy, eta * group_lasso_value(plan, labels[rows]))
  }
  list(
    ours = function() {
      ot_tune(
        task$x, task$y, task$labels, "group_lasso", grid, folds = folds, scale = "none",
        cost_scale = "max"
      )
    },
    theirs = function() {
      result <- do.call(
        peer, c(list("tune", x = task$x, y = task$y, labels = labels, folds = folds), sampled)
      )
      replace(result, "seconds", 7 * result$seconds)
    },
    unpack = identity,
    score = function(result) {
      if (inherits(result, "ot_tune")) {
        return(sum(!result$results$converged))
      }
      -max(
        mapply(
          excess, result[paste0("plan", 1:14)], rep(1:2, each = 7), sampled$entropy, sampled$eta
        )
      )
    },
    good = function(ours, theirs) ours == 0 && theirs >= 0
  )
}

contests <- list(
  exact = exact,
  sinkhorn_0.01 = function(task) sinkhorn(task, 0.01),
  sinkhorn_0.001 = function(task) sinkhorn(task, 0.001),
  group_lasso = group_lasso,
  lpl1 = lpl1,
  laplacian = laplacian,
  linear_map = function(task) joint_map(task, "linear"),
  rbf_map = function(task) joint_map(task, "rbf"),
  tuning = tuning
)
