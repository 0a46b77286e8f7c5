test_that("the reference optima are reached", {
  hard <- function(case) case$entropy > 0 && all(case$marginal_penalty == Inf)
  cases <- Filter(hard, reference_cases("plain"))
  expect_length(cases, 4)
  for (case in cases) {
    plan <- ot_solve(case$cost, case$a, case$b, case$entropy)
    expect_lt(abs(plan$objective - case$objective), 1e-7)
    expect_lt(sum(abs(as.matrix(plan) - case$plan)), 1e-4)
    expect_equal(plan$transport_cost, sum(as.matrix(plan) * case$cost))
  }
})

test_that("two points match the closed form, at any offset and scale", {
  stay <- 0.5 / (1 + exp(-10))
  expected <- rbind(c(stay, 0.5 - stay), c(0.5 - stay, stay))
  for (offset in c(0, 100, 1e6)) {
    for (scale in 2^c(0, -500, 500)) {
      plan <- ot_solve(scale * ot_cost(0:1, offset + 0:1), entropy = 0.1 * scale)
      expect_equal(as.matrix(plan), expected, tolerance = 1e-7)
    }
  }
})

test_that("far clusters of unequal mass converge at a tiny entropy", {
  set.seed(1)
  cost <- ot_cost(cloud(200) + 100 * (1:200 > 60), cloud(230) + 100 * (1:230 > 150))
  for (entropy in c(1, 1e-2, 1e-3)) {
    expect_entropic_optimum(ot_solve(cost, entropy = entropy), cost, entropy)
  }
})

test_that("the gap bounds the excess of a rough solution", {
  set.seed(2)
  cost <- ot_cost(cloud(40), cloud(50))
  best <- ot_solve(cost, entropy = 0.2, control = ot_control(1e-13))
  rough <- ot_solve(cost, entropy = 0.2, control = ot_control(0.05))
  expect_gt(rough$marginal_error, 1e-6)
  expect_gte(rough$gap, rough$objective - best$objective)
  expect_lt(marginal_error(as.matrix(best), uniform(40), uniform(50)), 2e-13)
})

test_that("degenerate shapes and zero weights work", {
  for (cost in list(matrix(1L, 3, 4), matrix(1:7, 1), matrix(1:7), matrix(-3))) {
    expect_equal(as.matrix(ot_solve(cost, entropy = 0.1)), array(1 / length(cost), dim(cost)))
  }
  plan <- ot_solve(ot_cost(1:3, 1:3), c(0.5, 0, 0.5), c(1, 1, 0), entropy = 1)
  expect_equal(as.matrix(plan)[-2, -3], as.matrix(ot_solve(ot_cost(c(1, 3), 1:2), entropy = 1)))
  expect_identical(as.matrix(plan)[2, ], numeric(3))
  expect_true(all(is.finite(unlist(plan$potentials))))
})

test_that("a warm start saves steps and never changes the optimum", {
  set.seed(3)
  cost <- ot_cost(cloud(100), cloud(120))
  cold <- ot_solve(cost, entropy = 0.05)
  expect_equal(ot_solve(cost, entropy = 0.05, init = cold)$iterations, 0)
  for (init in list(ot_solve(cost), ot_solve(-1e100 * cost, entropy = 1e100), ot_solve(-cost))) {
    expect_entropic_optimum(ot_solve(cost, entropy = 0.05, init = init), cost, 0.05)
  }
})

test_that("a plan too large to store is recomputed, with the same result", {
  set.seed(4)
  cost <- ot_cost(cloud(200), cloud(220))
  stored <- as.matrix(ot_solve(cost, entropy = 0.1))
  plan <- rlang::with_options(ot_solve(cost, entropy = 0.1), otadapt.memory_budget = 1e4)
  expect_equal(as.matrix(plan), stored, tolerance = 1e-7)
})

test_that("stopping short warns once, with the error reached", {
  set.seed(5)
  cost <- ot_cost(cloud(50), cloud(60))
  warnings <- capture_warnings(
    plan <- ot_solve(cost, entropy = 0.01, control = ot_control(max_iter = 2))
  )
  expect_length(warnings, 1)
  expect_match(warnings, as.character(signif(plan$marginal_error, 3)), fixed = TRUE)
  expect_false(plan$converged)
  expect_equal(plan$marginal_error, marginal_error(as.matrix(plan), uniform(50), uniform(60)))
})
