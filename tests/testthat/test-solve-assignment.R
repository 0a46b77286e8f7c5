# Small problems whose masses are a few whole units each are solved by augmenting paths.

test_that("assignments carry their proofs, cold and warm, at every vector width", {
  for (seed in 1:150) {
    p <- awkward_problem(seed, c(1:3, 8, 8, 16, 16, 17, 17, 34, 34, 51))
    cost <- as.matrix(awkward_cost(nrow(p$cost), ncol(p$cost), 1))
    with_machine(level = sample(machine()$levels, 1), {
      plan <- ot_solve(cost)
      expect_optimal(plan, cost)
      moved <- cost + runif(length(cost), 0, 0.1)
      expect_optimal(ot_solve(moved, init = plan), moved)
      counts <- tabulate(sample(ncol(cost), nrow(cost), TRUE), ncol(cost))
      expect_optimal(ot_solve(cost, b = counts), cost, b = counts)
    })
  }
})

test_that("forbidden and huge entries leave an assignment optimal, or refused", {
  set.seed(1)
  for (blocked in c(Inf, 1e100, 1e12)) {
    cost <- matrix(ifelse(runif(900) < 0.9, blocked, runif(900)), 30)
    cost[cbind(1:30, sample(30))] <- runif(30)
    expect_optimal(ot_solve(cost), cost, scale = 1)
  }
  crowded <- rbind(c(1, Inf, Inf), c(2, Inf, Inf), 1)
  expect_error(ot_solve(crowded), class = "otadapt_error_infeasible")
})

test_that("a small assignment takes less work than the simplex would", {
  set.seed(2)
  cost <- ot_cost(cloud(100, 5), cloud(100, 5, 1), lazy = TRUE)
  nearly_even <- 1 + runif(100) * 1e-9
  expect_lt(work_of(ot_solve(cost)), work_of(ot_solve(cost, nearly_even)) / 2)
})
