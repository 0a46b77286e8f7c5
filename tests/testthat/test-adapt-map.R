map_basis <- function(x, rows, kernel, bias, sigma) {
  basis <- if (kernel == "linear") rows else exp(-ot_cost(rows, x) / (2 * sigma^2))
  if (bias) cbind(basis, 1) else basis
}

# The joint objective, in plain R, at any plan and coefficients.
map_objective <- function(map, plan, coefficients, cost, identity = TRUE) {
  x <- map$x
  a <- map$plan$a
  fitted <- map_basis(x, x, map$kernel, map$bias, map$sigma) %*% coefficients
  slopes <- head(coefficients, nrow(coefficients) - map$bias)
  size <- if (map$kernel == "linear") {
    sum((slopes - if (identity) diag(ncol(x)) else 0)^2)
  } else {
    sum(slopes * map_basis(x, x, "rbf", FALSE, map$sigma) %*% slopes)
  }
  error <- sum((a * (fitted - plan %*% map$y / a)^2)[a > 0, ])
  (error + map$lambda_map * size / ncol(x)) / ncol(map$y) +
    map$lambda_plan * sum((plan * cost)[plan > 0]) / max(cost[is.finite(cost)])
}

# The paper's block-coordinate descent for a linear map with a bias: the best map, then
# Frank-Wolfe steps on the plan.
alternating_objective <- function(map, rounds = 150) {
  x <- map$x
  y <- map$y
  n <- nrow(x)
  cost <- ot_cost(x, y)
  design <- cbind(x, 1)
  ridge <- diag(c(rep(map$lambda_map / ncol(x), ncol(x)), 0))
  plan <- as.matrix(ot_solve(cost))
  for (round in seq_len(rounds)) {
    coefficients <- solve(
      crossprod(design) / n + ridge, crossprod(design, plan %*% y) + ridge[, -ncol(ridge)]
    )
    for (step in 1:3) {
      residual <- n * plan %*% y - design %*% coefficients
      gradient <- 2 * tcrossprod(residual, y) / ncol(y) + map$lambda_plan * cost / max(cost)
      change <- as.matrix(ot_solve(gradient)) - plan
      curvature <- 2 * n * sum((change %*% y)^2) / ncol(y)
      plan <- plan + min(1, max(0, -sum(gradient * change) / (curvature + 1e-300))) * change
    }
  }
  map_objective(map, plan, coefficients, cost)
}

test_that("the reference optima are reached, with a valid gap", {
  cases <- reference_cases("map")
  expect_length(cases, 8)
  for (case in cases) {
    sigma <- if (case$kernel == "rbf") case$sigma
    map <- ot_map(case$x, case$y, case$kernel, case$bias, case$lambda_plan, case$lambda_map, sigma)
    expect_true(map$converged)
    expect_lt(abs(map$objective - case$objective), 2e-6)
    expect_gte(min(map$trace$gap - (map$trace$objective - case$objective)), -2e-8)
    expect_lt(max(abs(predict(map) - case$fitted)), 2e-3)
  }
})

test_that("block-coordinate descent approaches the same optimum from above", {
  set.seed(1)
  map <- ot_map(cloud(12), cloud(15, 2, 1), lambda_plan = 3, lambda_map = 0.2)
  excess <- alternating_objective(map) - map$objective
  expect_gt(excess, -map$gap - 1e-12)
  expect_lt(excess, 1e-3)
})

test_that("the objective, coefficients and predictions agree, with weights and any shape", {
  set.seed(2)
  for (size in list(c(20, 3), c(9, 6), c(8, 30), c(150, 2))) {
    for (kernel in c("linear", "rbf")) {
      for (bias in c(TRUE, FALSE)) {
        x <- cloud(size[1], size[2], 1)
        y <- cloud(11, size[2], 2)
        a <- replace(runif(size[1]), 2, 0)
        map <- ot_map(x, y, kernel, bias, a = a, b = 1:11, control = ot_control(tol_gap = 1e-3))
        expect_equal(
          map_objective(map, as.matrix(map$plan), coef(map), ot_cost(x, y)), map$objective
        )
        new <- cloud(4, size[2])
        expect_equal(predict(map, new), map_basis(x, new, kernel, bias, map$sigma) %*% coef(map))
      }
    }
  }
})

test_that("a user's cost joins domains with different columns, and may forbid pairs", {
  set.seed(3)
  x <- cloud(15, 2)
  y <- cbind(x, x[, 1] - x[, 2]) * 2
  cost <- replace(ot_cost(x, x), 16, Inf)
  map <- ot_map(x, y, cost = cost, lambda_plan = 1e3, lambda_map = 1e-8)
  expect_equal(coef(map), rbind(c(2, 0, 2), c(0, 2, -2), 0), tolerance = 1e-5, ignore_attr = TRUE)
  map <- ot_map(x, y, cost = cost, lambda_plan = 1, lambda_map = 1)
  expect_equal(map_objective(map, as.matrix(map$plan), coef(map), cost, FALSE), map$objective)
})

test_that("a positive definite affine shift is recovered on rows never seen", {
  set.seed(4)
  truth <- function(x) x %*% (diag(3) + 0.4) + 1e4
  x <- cloud(200, 3)
  new <- cloud(50, 3)
  expect_lt(max(abs(predict(ot_map(x, truth(x)[200:1, ]), new) - truth(new))), 0.02)
  exact <- ot_map(x, truth(x)[200:1, ], lambda_map = 0)
  expect_lt(max(abs(predict(exact, new) - truth(new))), 1e-6)
})

test_that("defaults follow the units, and sigma is the median distance", {
  set.seed(5)
  x <- cloud(30)
  y <- cloud(25, 2, 1)
  for (kernel in c("linear", "rbf")) {
    expect_equal(
      predict(ot_map(1e3 * x, 1e3 * y, kernel)) / 1e3, predict(ot_map(x, y, kernel)),
      tolerance = 1e-3
    )
  }
  expect_equal(ot_map(x, y, "rbf")$sigma, median(dist(x)))
})

test_that("maps match columns by name, pass NA through, print and plot", {
  d <- blobs()
  map <- ot_map(d$source[1:3], d$target[3:1], "rbf", control = ot_control(tol_gap = 1e-3))
  expect_equal(predict(map, d$source[4:1]), predict(map))
  expect_equal(predict(map, rbind(NA, d$x[1, ])), rbind(NA, predict(map, d$x[1, ])))
  expect_identical(colnames(predict(map)), c("u", "v", "w"))
  expect_true(all(is.finite(predict(map, d$x * 1e9))))
  expect_output(print(map), "rbf, from 3 to 3 columns")
  expect_gt(drawn(plot(map)), 10)
  expect_input_error(ot_map(d$x, d$y, mu = 1), "Unknown argument")
  expect_input_error(ot_map(1:1e6, 1:1e6), "needs 32 TB")
  expect_input_error(ot_map(d$x, d$y, sigma = 1), "`sigma` has no effect")
  expect_input_error(ot_map(d$x, d$y, cost = diag(3)), "`cost` must be 60 x 45")
  expect_input_error(predict(map, new_data = d$x), "Unknown argument")
})

test_that("the way back is a fit of its own", {
  d <- blobs()
  fit <- function(x, y) ot_adapt(x, y, method = "kernel_map", scale = "none")
  expect_equal(
    ot_transform(fit(d$x, d$y), d$y, to = "source"),
    ot_transform(fit(d$y, d$x), d$y, to = "target"), tolerance = 1e-6
  )
})

test_that("with far more columns than rows, the objective is still that of the plan and the map", {
  set.seed(9)
  x <- cloud(12, 90)
  y <- cloud(10, 90, 1)
  map <- ot_map(x, y, lambda_plan = 0.5, lambda_map = 20)
  plan <- as.matrix(map$plan)
  cost <- ot_cost(x, y)
  objective <- mean((predict(map) - 12 * plan %*% y)^2) + 0.5 * sum(plan * cost) / max(cost) +
    20 * mean((head(coef(map), -1) - diag(90))^2)
  expect_equal(map$objective, objective)

  smooth <- ot_solve(cost, entropy = 5, penalty = pen_laplacian(x, y, 3, k = 2))
  plan <- as.matrix(smooth)
  graphs <- lapply(list(x, y), neighbour_graph, 2)
  roughness <- laplacian_value(plan, x, y, uniform(12), uniform(10), graphs[[1]], graphs[[2]], 0.5)
  expect_equal(
    smooth$objective, sum(plan * cost) + 5 * divergence(plan, 0 * plan + 1 / 120) + 3 * roughness
  )
})

test_that("however small lambda_map is, the objective and the gap are those of the returned map", {
  set.seed(1)
  moons <- function(angle) as.matrix(ot_moons(150, angle)[1:2])
  low_rank <- function(d) cloud(40, 5) %*% cloud(5, d)
  cases <- list(
    list(x = moons(0), y = moons(30), kernel = "rbf"),
    list(x = cloud(40, 30), y = cloud(45, 30, 1), kernel = "linear"),
    list(x = cloud(40, 60), y = cloud(45, 60, 1), kernel = "linear"),
    list(x = low_rank(60), y = cloud(45, 60, 1), kernel = "linear")
  )
  for (case in cases) {
    for (lambda in c(1e-6, 1e-10, 0)) {
      warnings <- capture_warnings(map <- do.call(ot_map, c(case, lambda_map = lambda)))
      cost <- ot_cost(case$x, case$y)
      plan <- as.matrix(map$plan)
      slopes <- head(coef(map), -1)
      size <- if (case$kernel == "rbf") {
        sum(slopes * exp(-ot_cost(case$x, case$x) / (2 * map$sigma^2)) %*% slopes)
      } else {
        sum((slopes - diag(ncol(slopes)))^2)
      }
      transport <- function(plan) map$lambda_plan * sum(plan * cost) / max(cost)
      error <- mean((predict(map) - nrow(plan) * plan %*% case$y)^2)
      objective <- error + transport(plan) + lambda * size / ncol(slopes)^2
      expect_equal(map$objective, objective, tolerance = 1e-6)
      expect_identical(length(warnings) == 0, map$converged)
      # Without a penalty, a kernel map can send each row to its barycentre under the exact plan.
      if (lambda == 0 && case$kernel == "rbf") {
        expect_equal(map$objective - map$gap, transport(as.matrix(ot_solve(cost))))
        expect_match(warnings, "lost in rounding")
      }
    }
  }
})
