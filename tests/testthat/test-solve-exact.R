test_that("the reference optima are reached", {
  cases <- Filter(function(case) case$entropy == 0, reference_cases("plain"))
  expect_length(cases, 2)
  for (case in cases) {
    plan <- ot_solve(case$cost, case$a, case$b)
    expect_lt(abs(plan$objective - case$objective), 1e-7)
    expect_lt(sum(abs(as.matrix(plan) - case$plan)), 1e-4)
    expect_lt(plan$gap, 1e-14)
  }
})

test_that("equal sizes give a permutation, which on a line is the sorted one", {
  set.seed(1)
  x <- rnorm(700)
  y <- rexp(700)
  plan <- as.data.frame(ot_solve(ot_cost(x, y)))
  expect_equal(plan$source, 1:700)
  expect_equal(plan$target, order(y)[rank(x)])
  expect_equal(plan$mass, uniform(700))
})

test_that("a positive definite affine map is recovered, and a reflection is not", {
  for (seed in 1:10) {
    set.seed(seed)
    d <- seed %% 4 + 2
    x <- cloud(80, d)
    definite <- crossprod(cloud(d, d)) + diag(0.1, d)
    partner <- function(map) as.data.frame(ot_solve(ot_cost(x, x %*% map + 5)))$target
    expect_equal(partner(definite), 1:80)
    expect_lt(mean(partner(diag(c(-1, rep(1, d - 1)))) == 1:80), 0.5)
  }
})

test_that("degenerate costs terminate at an optimum", {
  set.seed(2)
  x <- cloud(10)[rep(1:10, 40), ]
  costs <- list(
    matrix(1L, 300, 400), matrix(0, 5, 5), matrix(1:7, 1), matrix(1:7), matrix(-3), -ot_cost(x, x),
    ot_cost(x, x[1:330, ])
  )
  for (cost in costs) expect_optimal(ot_solve(cost), cost)
})

test_that("weights are normalised, and a zero weight leaves a zero row", {
  cost <- ot_cost(1:3, 1:2)
  expect_equal(as.matrix(ot_solve(cost, c(0.5, 0, 0.5))), rbind(c(0.5, 0), 0, c(0, 0.5)))
  expect_equal(as.matrix(ot_solve(cost, 1:3, c(5, 5))), as.matrix(ot_solve(cost, 1:3 / 6 + 1e-16)))
  expect_optimal(ot_solve(cost, rep(1e308, 3)), cost)
})

test_that("forbidden and huge unused entries are ignored", {
  set.seed(3)
  a <- runif(300)
  b <- c(a[1:100] %o% c(0.3, 0.7), rev(a[-(1:100)]))
  apart <- outer(1:300 > 100, 1:400 > 200, "!=")
  cost <- ot_cost(cloud(300), cloud(400))
  parts <- ot_solve(cost[1:100, 1:200], a[1:100], b[1:200])$objective * sum(a[1:100]) +
    ot_solve(cost[-(1:100), -(1:200)], a[-(1:100)], b[-(1:200)])$objective * sum(a[-(1:100)])
  for (huge in c(Inf, 1e15, 1e300, .Machine$double.xmax)) {
    expect_equal(
      ot_solve(replace(cost, apart, huge), a, b)$objective, parts / sum(a), tolerance = 1e-11
    )
  }
})

test_that("a huge entry is used when it must be", {
  expect_equal(ot_solve(rbind(c(1, 1e200), c(1e200, 2)), c(3, 1))$objective, 2.5e199)
})

test_that("an impossible plan is an error", {
  blocks <- ifelse(outer(1:300 > 100, 1:300 > 101, "!="), Inf, 1)
  for (cost in list(matrix(Inf), rbind(c(1, Inf), c(1, Inf)), rbind(1:2, Inf), blocks)) {
    expect_input_error(ot_solve(cost), "No plan is possible")
    expect_input_error(ot_solve(cost, entropy = 0.1), "No plan is possible")
  }
})

test_that("a warm start saves pivots and never changes the optimum", {
  set.seed(4)
  x <- cloud(300, 5)
  y <- cloud(330, 5)
  cost <- ot_cost(x, y)
  cold <- ot_solve(cost)
  expect_lt(ot_solve(cost, init = cold)$iterations, cold$iterations / 10)
  nearby <- ot_cost(x + cloud(300, 5) / 1000, y)
  expect_optimal(ot_solve(nearby, init = cold), nearby)
  a <- runif(300)
  for (init in list(cold, ot_solve(cost, entropy = 1), ot_solve(-1e100 * cost))) {
    expect_optimal(ot_solve(cost, a, init = init), cost, a)
  }
})

test_that("stopping short warns once and says so", {
  set.seed(5)
  warnings <- capture_warnings(
    plan <- ot_solve(ot_cost(cloud(50), cloud(60)), control = ot_control(max_iter = 3))
  )
  expect_length(warnings, 1)
  expect_false(plan$converged)
  expect_identical(plan$gap, NA_real_)
  expect_false(grepl("gap", warnings))
  expect_equal(plan$marginal_error, marginal_error(as.matrix(plan), uniform(50), uniform(60)))
})

test_that("mostly huge entries cost no precision among the rest", {
  p <- awkward_problem(94598)
  expect_gt(mean(p$cost > 1e11), 0.5)
  expect_optimal(ot_solve(p$cost, p$a, p$b), p$cost, p$a, p$b, p$scale)
})

test_that("a cost from points on a line needs no pivot, however it is stored", {
  set.seed(3)
  x <- round(rnorm(200), 1)
  y <- rexp(150)
  a <- sample(0:3, 200, TRUE)
  for (cost in list(ot_cost(x, y, lazy = TRUE), ot_cost(x, y), abs(outer(x, y, "-"))^1.5)) {
    plan <- ot_solve(cost, a)
    expect_optimal(plan, as.matrix(cost), a)
    expect_equal(plan$iterations, 0)
  }
})

test_that("a cost that only seems to come from a line is still solved", {
  set.seed(4)
  cost <- ot_cost(rnorm(200), rnorm(200))
  for (entry in c(-5, Inf, 100)) {
    changed <- replace(cost, if (entry < 0) 1 else which.max(as.matrix(ot_solve(cost))), entry)
    expect_optimal(ot_solve(changed), changed)
  }
  expect_input_error(ot_solve(replace(cost, 402, NA)), "NA in row 2, column 3")
})

test_that("clumps of equal points under the Euclidean cost settle in few rounds", {
  for (seed in 1:4) {
    set.seed(seed)
    clumped <- function(size) round(size * cloud(1200, 6) * rexp(1200)^2 * (runif(1200) < 0.7))
    cost <- ot_cost(clumped(1), clumped(4), "euclidean")
    plan <- ot_solve(cost, control = ot_control(max_iter = 2e6))
    expect_optimal(plan, cost)
    expect_lt(nrow(plan$trace), 300)
  }
})
