test_that("the tree finds the neighbours that a full scan does, ties included", {
  set.seed(1)
  for (d in 1:3) {
    x <- round(cloud(1500, d) * 6)
    y <- round(cloud(300, d) * 8)
    for (metric in c("sqeuclidean", "euclidean", "manhattan")) {
      expect_equal(
        nearest(x, y, metric, 4L)$index, t(apply(ot_cost(x, y, metric), 2, order))[, 1:4]
      )
    }
  }
})

test_that("sorted, tree-priced lazy solves are optimal, with weights, ties and warm starts", {
  set.seed(2)
  x <- round(cloud(2100, 1), 2)
  y <- cloud(2060, 1, 1)
  a <- sample(0:3, 2100, TRUE)
  for (metric in c("sqeuclidean", "manhattan")) {
    lazy <- ot_cost(x, y, metric, lazy = TRUE)
    plan <- ot_solve(lazy, a)
    expect_optimal(plan, as.matrix(lazy), a)
  }
  lazy <- ot_cost(cloud(1200), cloud(1000), lazy = TRUE)
  plan <- ot_solve(lazy)
  expect_lt(ot_solve(lazy, init = plan)$iterations, plan$iterations / 10)
})

test_that("a lazy entropic plan that cannot be stored starts coarse and equals the dense one", {
  set.seed(3)
  lazy <- ot_cost(cloud(600), cloud(2100, 2, 1), lazy = TRUE)
  for (rho in c(Inf, 1)) {
    plan <- rlang::with_options(
      ot_solve(lazy, entropy = 0.5, marginal_penalty = rho), otadapt.memory_budget = 4e6
    )
    dense <- ot_solve(as.matrix(lazy), entropy = 0.5, marginal_penalty = rho)
    expect_lt(sum(abs(as.matrix(plan) - as.matrix(dense))), 1e-6)
  }
})

test_that("problems past the limit or the budget are refused", {
  expect_input_error(
    ot_solve(ot_cost(1:2e6, 1:1e6, lazy = TRUE), entropy = 1), "past the limit of 1e+12 pairs"
  )
  rlang::local_options(otadapt.memory_budget = 1e6)
  expect_input_error(
    ot_solve(ot_cost(1:1e4, 1:1e4, lazy = TRUE), entropy = 1),
    "needs 24 MB of memory, and the budget is 1 MB"
  )
})

test_that("dense methods sample large data, say so, and still map every row in any order", {
  d <- blobs(900, 800)
  rlang::local_options(otadapt.memory_budget = 4e6)
  for (method in c("group_lasso", "laplacian", "kernel_map", "jdot")) {
    fit <- ot_adapt(kind ~ ., d$source, d$target, method)
    expect_output(print(fit), "Fitted on a sample of 2")
    expect_gt(mean(predict(fit) == d$target$kind), 0.95)
    reordered <- ot_adapt(kind ~ ., d$source[900:1, ], d$target[800:1, ], method)
    expect_equal(
      ot_transform(reordered, d$y, to = "source"), ot_transform(fit, d$y, to = "source"),
      tolerance = 1e-3
    )
  }
})

test_that("rows come back whole from several chunks", {
  fit <- ot_adapt(c(0, 10), c(100, 120), method = "exact")
  rows <- replace(seq(0, 4, length.out = 2.1e6), 1.5e6, NA)
  expect_equal(ot_transform(fit, rows, to = "target"), rows + 100)
})

test_that("an exact plan priced through the tree is optimal", {
  set.seed(7)
  x <- cloud(4100)
  y <- cloud(300, 2, 1)
  expect_optimal(ot_solve(ot_cost(x, y, lazy = TRUE)), ot_cost(x, y))
})

test_that("forbidden classes keep a large problem in spatial order, and its optimum", {
  set.seed(8)
  lazy <- ot_cost(cloud(1100), cloud(1000), lazy = TRUE)
  cost <- class_cost(lazy, rep_len(1:2, 1100), c(1L, 2L, integer(998)))
  problem <- new_problem(cost, uniform(1100), uniform(1000))
  expect_true(is_spatial(problem))
  expect_optimal(solve_problem(problem, NULL, ot_control(), NULL), cost_matrix(cost, NULL))
})
