test_that("the reference optima with relaxed marginals are reached", {
  cases <- Filter(function(case) any(is.finite(case$marginal_penalty)), reference_cases("plain"))
  expect_length(cases, 4)
  for (case in cases) {
    plan <- ot_solve(
      case$cost, case$a, case$b, case$entropy, marginal_penalty = case$marginal_penalty
    )
    expect_lt(abs(plan$objective - case$objective), 1e-7)
    expect_lt(sum(abs(as.matrix(plan) - case$plan)), 1e-4)
  }
})

test_that("relaxed plans are stationary, with weights as given and either side relaxed", {
  for (seed in 1:60) {
    set.seed(seed)
    cost <- ot_cost(cloud(sample(30, 1)), cloud(sample(30, 1), 2, 1))
    a <- runif(nrow(cost))
    b <- 3 * runif(ncol(cost))
    entropy <- 10^runif(1, -2, 1)
    rho <- replace(10^runif(2, -1, 2), seed %% 3, Inf)
    plan <- ot_solve(cost, a, b, entropy, marginal_penalty = rho)
    mass <- as.matrix(plan)
    f <- plan$potentials$source
    g <- plan$potentials$target
    expect_equal(mass, outer(a, b) * exp((outer(f, g, "+") - cost) / entropy), tolerance = 1e-8)
    expect_lt(
      sum(abs(c(rowSums(mass) - a * exp(-f / rho[1]), colSums(mass) - b * exp(-g / rho[2])))),
      2e-8 * sum(mass)
    )
  }
})

test_that("one pair matches the closed form, and an unreachable row goes without mass", {
  plan <- ot_solve(rbind(2, Inf), c(3, 1), 5, 0.5, marginal_penalty = c(1, 2))
  expect_equal(
    as.matrix(plan), rbind(exp((1.5 * log(3) + 2.5 * log(5) - 2) / 3.5), 0), tolerance = 1e-7
  )
  expect_input_error(ot_solve(diag(2), marginal_penalty = 1), "needs `entropy > 0`")
  expect_input_error(
    ot_solve(diag(2), entropy = 1, marginal_penalty = 0), "`marginal_penalty` must be"
  )
})

test_that("penalties work with relaxed marginals, and report the true objective", {
  p <- small_problem()
  for (k in 1:3) {
    plan <- ot_solve(p$cost, p$a, p$b, 0.1, p$penalties[[k]], c(0.5, 2))
    objective <- function(mass) {
      sum(mass * p$cost) + 0.1 * divergence(mass, outer(p$a, p$b)) + p$values[[k]](mass) +
        0.5 * divergence(rowSums(mass), p$a) + 2 * divergence(colSums(mass), p$b)
    }
    expect_equal(plan$objective, objective(as.matrix(plan)))
    for (trial in 1:5) expect_gt(
      objective(as.matrix(plan) * exp(cloud(19, 13) / 20)), plan$objective
    )
  }
})

test_that("a plan of almost no mass converges, and one that overflows is an error", {
  cost <- ot_cost(0:5, 0:5) / 10
  solve <- function(cost) as.matrix(ot_solve(cost, entropy = 0.1, marginal_penalty = 0.05))
  expect_equal(solve(cost + 40) * exp(40 / 0.2), solve(cost), tolerance = 1e-6)
  expect_lt(sum(solve(cost + 1e4)), 1e-190)
  expect_input_error(
    ot_adapt(0:5, 1e3 + 0:5, method = "sinkhorn", marginal_penalty = 0.01), "all the mass behind"
  )
  expect_input_error(solve(cost - 1e4), "overflows")
  expect_input_error(ot_solve(cost, entropy = 1e-320), "overflows")
})
