test_that("partial plans of generated problems carry their proofs", {
  for (seed in 1:150) expect_identical(generated_partial_faults(seed), character(), label = seed)
})

test_that("partial transport agrees with POT", {
  with(peer_inputs(), for (mass in c(0.3, 0.9)) {
    cost <- ot_cost(x, y)
    expect_equal(ot_solve(cost, a, b, mass = mass)$objective, peer_value("partial", mass))
    smooth <- ot_solve(cost, entropy = 0.5, mass = mass)
    expect_equal(smooth$transport_cost, peer_value("entropic partial", mass), tolerance = 1e-7)
  })
})

test_that("outliers stay behind, and a small mass takes the closed forms", {
  cost <- ot_cost(c(0, 1, 50), c(-40, 0.5, 2))
  moves <- data.frame(source = 1:2, target = 2:3, mass = 1 / 3)
  expect_equal(as.data.frame(ot_solve(cost, mass = 2 / 3)), moves)
  for (mass in c(0.01, 1e-14, 1e-90)) {
    expect_equal(ot_solve(cost, mass = mass)$objective / mass, 0.25)
    smooth <- as.matrix(ot_solve(cost, entropy = 2, mass = mass))
    expect_equal(smooth / mass, proportions(exp(-cost / 2)))
  }
})

test_that("the whole mass gives the ordinary plan, and nearly the whole is close to it", {
  set.seed(1)
  cost <- ot_cost(cloud(30), cloud(20))
  for (entropy in c(0, 0.3)) {
    whole <- as.matrix(ot_solve(cost, entropy = entropy))
    expect_identical(as.matrix(ot_solve(cost, entropy = entropy, mass = 1)), whole)
    for (mass in c(1 - 1e-9, 1 - 1e-16)) {
      expect_lt(sum(abs(as.matrix(ot_solve(cost, entropy = entropy, mass = mass)) - whole)), 1e-6)
    }
  }
})

test_that("a large lazy problem needs no matrix, on any number of threads", {
  set.seed(2)
  cost <- ot_cost(cloud(1100), cloud(1000, shift = 1), lazy = TRUE)
  dense <- as.matrix(cost)
  solve <- function(entropy, threads) {
    old <- options(otadapt.memory_budget = 3e6)
    on.exit(options(old))
    with_machine(ot_solve(cost, entropy = entropy, mass = 0.7), threads = threads)
  }
  expect_identical(partial_exact_faults(solve(0, 2), dense, 0.7), character())
  smooth <- solve(0.5, 2)
  expect_identical(partial_entropic_faults(smooth, dense, 0.5, 0.7), character())
  expect_identical(solve(0.5, 1)$potentials, smooth$potentials)
})

test_that("an entropic plan converges though it far outgrows its room", {
  old <- options(otadapt.memory_budget = 3e6)
  on.exit(options(old))
  for (seed in 1:3) {
    set.seed(seed)
    cost <- ot_cost(cloud(900, 20), cloud(1000, 20, 0.5), lazy = TRUE)
    plan <- ot_solve(cost, entropy = c(0.3, 0.5, 2)[seed], mass = c(0.999, 0.8, 0.5)[seed])
    expect_true(plan$converged)
    expect_lt(nrow(plan$trace), 60)
  }
})

test_that("a small entropy converges in few steps, though many points are barely full", {
  for (seed in 1:3) {
    set.seed(seed)
    cost <- ot_cost(cloud(400), cloud(400, shift = 1))
    plan <- ot_solve(cost, entropy = 1e-4, mass = 0.5)
    expect_identical(partial_entropic_faults(plan, cost, 1e-4, 0.5), character())
    expect_lt(plan$iterations, 400)
  }
  expect_error(ot_solve(cost, entropy = 1e-320, mass = 0.5), "The plan overflows")
})

test_that("any plan is a start, and the optimum is a quick one", {
  set.seed(3)
  cost <- ot_cost(cloud(200), cloud(150, shift = 1))
  starts <- list(
    ot_solve(cost), ot_solve(cost, mass = 0.2), ot_solve(cost, entropy = 1, mass = 0.9)
  )
  for (entropy in c(0, 0.1)) {
    cold <- ot_solve(cost, entropy = entropy, mass = 0.6)
    for (init in starts) {
      warm <- ot_solve(cost, entropy = entropy, mass = 0.6, init = init)
      expect_equal(warm$objective, cold$objective, tolerance = 1e-7)
    }
    again <- ot_solve(cost, entropy = entropy, mass = 0.6, init = cold)
    expect_lt(again$iterations, cold$iterations / 2)
  }
  expect_optimal(ot_solve(cost, init = starts[[2]]), cost)
  penalty <- pen_group_lasso(rep(1:2, 100), 0.1)
  expect_equal(sum(as.matrix(ot_solve(cost, entropy = 1, penalty = penalty, init = cold))), 1)
})

test_that("forbidden pairs limit the mass that can move", {
  cost <- rbind(c(1, Inf, Inf), c(2, 4, Inf), Inf)
  expect_equal(ot_solve(cost, mass = 0.5)$objective, 1 / 3 + 4 / 6)
  smooth <- ot_solve(cost, entropy = 0.5, mass = 0.5)
  expect_identical(partial_entropic_faults(smooth, cost, 0.5, 0.5), character())
  for (entropy in 0:1) {
    expect_error(ot_solve(cost, entropy = entropy, mass = 0.7), class = "otadapt_error_infeasible")
    expect_input_error(ot_solve(cbind(1, NA), entropy = entropy, mass = 0.5), "NA in row 1")
  }
})

test_that("a partial plan prints, plots, converts and is saved like any other", {
  cost <- ot_cost(c(p = 0, q = 1, r = 9), c(0.5, 2), lazy = TRUE)
  for (entropy in 0:1) {
    plan <- unserialize(serialize(ot_solve(cost, entropy = entropy, mass = 0.5), NULL))
    expect_output(print(plan), "Mass moved: +0.5")
    expect_gt(drawn(plot(plan)), 5)
    expect_equal(sum(tidy(plan)$mass), 0.5)
    expect_identical(rownames(as.matrix(plan)), c("p", "q", "r"))
  }
})

test_that("a partial solve warns when it stops short, and refuses what it can't do", {
  set.seed(4)
  cost <- ot_cost(cloud(60), cloud(50))
  for (entropy in c(0, 0.05)) {
    expect_warning(
      plan <- ot_solve(cost, entropy = entropy, mass = 0.8, control = ot_control(max_iter = 1)),
      class = "otadapt_warning_convergence"
    )
    expect_false(plan$converged)
  }
  for (mass in list(0, 1.5, NA, "half", 1:2, 1e-200)) {
    expect_input_error(ot_solve(cost, mass = mass), "`mass` must be")
  }
  expect_input_error(
    ot_solve(cost, entropy = 1, marginal_penalty = 1, mass = 0.5), "with a `marginal_penalty`"
  )
  penalty <- pen_group_lasso(rep(1:2, 30), 1)
  expect_input_error(ot_solve(cost, penalty = penalty, mass = 0.5), "with a `penalty`")
})

test_that("costs whose range overflows never crash a solver", {
  set.seed(1)
  cost <- matrix(runif(400, -1, 1), 20) * .Machine$double.xmax
  for (entropy in c(0, 1e307)) {
    for (mass in c(0.5, 1)) {
      result <- tryCatch(
        suppressWarnings(ot_solve(cost, entropy = entropy, mass = mass)), otadapt_error = identity
      )
      expect_s3_class(result, c("ot_plan", "otadapt_error"))
    }
  }
})
