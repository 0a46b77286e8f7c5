p <- small_problem()
squares <- function(eta) pen_custom(function(x) sum(x^2) / 2, identity, eta, convex = TRUE)
solve_small <- function(..., cost = p$cost) ot_solve(cost, p$a, p$b, ...)

test_that("the reference optima are reached, and the gap is never below the true error", {
  for (case in c(reference_cases("group_lasso"), reference_cases("laplacian"))) {
    plan <- ot_solve(case$cost, case$a, case$b, case$entropy, case_penalty(case))
    expect_true(plan$converged)
    expect_lt(abs(plan$objective - case$objective), 2e-6)
    expect_lt(marginal_error(as.matrix(plan), case$a, case$b), 1e-8)
    expect_gte(min(plan$trace$gap - (plan$trace$objective - case$objective)), -2e-8)
  }
})

test_that("the reported objective is that of the plan, which no step raises or turns negative", {
  for (k in 1:3) {
    for (entropy in c(0, 0.05)) {
      for (step in c("exact", "armijo")) {
        control <- ot_control(step = step, max_iter = 30)
        plan <- suppressWarnings(solve_small(entropy, p$penalties[[k]], control = control))
        mass <- as.matrix(plan)
        expected <- sum(mass * p$cost) + entropy * divergence(mass, outer(p$a, p$b)) +
          p$values[[k]](mass)
        expect_equal(plan$objective, expected, tolerance = 1e-10)
        expect_true(all(diff(plan$trace$objective) <= 0) && all(mass >= 0))
        expect_lt(marginal_error(mass, p$a, p$b), 1e-8)
        expect_identical(is.na(plan$gap), k == 2)
        expect_equal(nrow(plan$trace), plan$iterations)
      }
    }
  }
})

test_that("a penalty of no weight gives exactly the unpenalised plan", {
  for (entropy in c(0, 0.05)) {
    for (penalty in list(pen_group_lasso(p$labels, 0), pen_laplacian(p$x, p$y, 0), squares(0))) {
      expect_identical(as.matrix(solve_small(entropy, penalty)), as.matrix(solve_small(entropy)))
    }
  }
})

test_that("the error stays under 2 C / (k + 2) on a quadratic penalty, for every step rule", {
  # The curvature is eta times the squared diameter of the plans, which is at most 2 sum(a^2).
  eta <- 40
  curvature <- eta * 2 * sum(p$a^2)
  best <- solve_small(0, squares(eta), control = ot_control(tol_gap = 1e-5, max_iter = 2e4))
  for (step in step_rules) {
    trace <- suppressWarnings(
      solve_small(0, squares(eta), control = ot_control(step = step, max_iter = 200))
    )$trace
    error <- trace$objective - (best$objective - best$gap)
    expect_true(all(error <= 2 * curvature / (trace$iteration + 2)), label = step)
    expect_lt(error[200], error[5] / 10)
  }
  expect_equal(trace$step, 2 / (trace$iteration + 1))
})

test_that("a penalty written by the user gives the plan of the built-in one", {
  for (k in 1:3) {
    gradient <- function(plan) penalty_at(p$penalties[[k]], plan, p$a, p$b)$gradient
    custom <- pen_custom(p$values[[k]], gradient, convex = k != 2)
    control <- ot_control(tol_gap = 1e-8)
    difference <- as.matrix(solve_small(0.2, custom, control = control)) -
      as.matrix(solve_small(0.2, p$penalties[[k]], control = control))
    expect_lt(sum(abs(difference)), 1e-3)
  }
})

test_that("the classical algorithm heads for the same optimum, far more slowly", {
  general <- solve_small(0.05, p$penalties[[1]])
  control <- ot_control(algorithm = "classical", max_iter = 300)
  expect_warning(
    classical <- solve_small(0.05, p$penalties[[1]], control = control), "stopped short"
  )
  expect_gt(classical$trace$objective[general$iterations], general$objective + 1e-4)
  expect_lt(classical$objective - general$objective, min(classical$gap, 1e-3))
})

test_that("forbidden pairs and zero weights stay empty", {
  cost <- replace(p$cost, seq(1, 247, 7), Inf)
  a <- replace(p$a, 3, 0)
  b <- replace(p$b, 5, 0)
  for (k in 1:3) {
    for (entropy in c(0, 0.1)) {
      plan <- ot_solve(cost, a, b, entropy, p$penalties[[k]], control = ot_control(tol_gap = 1e-4))
      expect_true(all(as.matrix(plan)[cost == Inf | outer(a, b) == 0] == 0))
      expect_lt(marginal_error(as.matrix(plan), a, b), 1e-8)
    }
  }
  expect_input_error(solve_small(0.1, squares(1), cost = replace(cost, 1:19, Inf)), "No plan")
  expect_input_error(solve_small(0.1, squares(1), cost = replace(cost, 2, NA)), "NA in row 2")
})

test_that("a warm start saves iterations, and a misleading one does no harm", {
  for (entropy in c(0, 0.05)) {
    cold <- solve_small(entropy, p$penalties[[3]])
    if (entropy > 0) expect_lt(solve_small(entropy, p$penalties[[3]], init = cold)$iterations, 5)
    other <- ot_solve(-p$cost, entropy = entropy)
    expect_equal(
      solve_small(entropy, p$penalties[[3]], init = other)$objective, cold$objective,
      tolerance = 1e-5
    )
    cost <- replace(p$cost, which.max(as.matrix(cold)), Inf)
    expect_equal(
      solve_small(entropy, p$penalties[[3]], init = cold, cost = cost)$objective,
      solve_small(entropy, p$penalties[[3]], cost = cost)$objective,
      tolerance = 1e-5
    )
  }
})

test_that("an error in a user's function comes back as it is, and wrong results are named", {
  failing <- pen_custom(sum, function(plan) rlang::abort("mine", class = "my_error"))
  expect_error(solve_small(0.1, failing), class = "my_error")
  expect_input_error(
    solve_small(0.1, pen_custom(identity, identity)), "`value` must return one finite number"
  )
  expect_input_error(solve_small(0.1, pen_custom(sum, t)), "`gradient` must return a finite matrix")
  expect_true(solve_small(0.1, squares(1))$converged)
})

test_that("a penalised solve is refused beyond the budget", {
  huge <- ot_cost(1:1e6, 1:1e6, lazy = TRUE)
  expect_input_error(ot_solve(huge, entropy = 1, penalty = squares(1)), "needs 32 TB")
})

test_that("a penalised plan is plotted by class", {
  expect_gt(drawn(plot(solve_small(0.1, p$penalties[[1]]))), drawn(plot(solve_small(0.1))))
})

test_that("without entropy the group lasso reaches the limit of its entropic optima", {
  plan <- solve_small(0, p$penalties[[1]])
  smooth <- as.matrix(solve_small(2e-4, p$penalties[[1]], control = ot_control(tol_gap = 1e-4)))
  expect_true(plan$converged)
  expect_lt(plan$gap, 1e-5)
  expect_equal(plan$objective, sum(smooth * p$cost) + p$values[[1]](smooth), tolerance = 2e-4)
})
