sorted_rows <- function(x) x[do.call(order, as.data.frame(x)), , drop = FALSE]

test_that("on a line the barycentre averages the quantiles", {
  set.seed(1)
  clouds <- list(rnorm(60), rexp(120), runif(30, 5, 9))
  for (size in c(1, 10, 30, 240)) {
    cells <- function(x) colMeans(matrix(rep(sort(x), each = size), length(x)))
    expected <- matrix(sapply(clouds, cells), size) %*% c(0.5, 0.2, 0.3)
    expect_equal(sorted_rows(ot_barycentre(clouds, c(5, 2, 3), size)), expected)
  }
})

test_that("the barycentre of two clouds lies along the plan between them", {
  set.seed(2)
  x <- cloud(50, 3)
  y <- cloud(50, 3)^2 + 4
  moves <- as.data.frame(ot_solve(ot_cost(x, y)))
  expected <- 0.3 * x[moves$source, ] + 0.7 * y[moves$target, ]
  expect_equal(sorted_rows(ot_barycentre(list(x, y), c(0.3, 0.7))), sorted_rows(expected))
  expect_equal(sorted_rows(ot_barycentre(list(x, y), c(1, 0))), sorted_rows(x))
})

test_that("Gaussians with the same axes average their means and their standard deviations", {
  set.seed(3)
  z <- cloud(200)
  spreads <- rbind(c(1, 2), c(3, 0.5), c(0.4, 1))
  clouds <- lapply(1:3, function(k) z[sample(200), ] %*% diag(spreads[k, ]) + k)
  expected <- z %*% diag(colMeans(spreads)) + 2
  expect_equal(sorted_rows(ot_barycentre(clouds)), sorted_rows(expected))
})

test_that("the result is a fixed point, and no worse than POT's from the same start", {
  with(peer_inputs(), {
    clouds <- list(x, y, z)
    weights <- list(a, b, NULL)
    shares <- c(0.5, 0.3, 0.2)
    found <- ot_barycentre(clouds, shares, a = weights, init = z[1:12, ])
    plans <- Map(function(y, b) ot_solve(ot_cost(found, y, lazy = TRUE), b = b), clouds, weights)
    expect_equal(Reduce(`+`, Map(`*`, shares, lapply(plans, predict))), found)
    expect_lte(sum(shares * sapply(plans, `[[`, "objective")), peer_value("barycentre") + 1e-12)
    once <- ot_control(max_iter = 1)
    expect_equal(ot_barycentre(clouds, shares, a = weights, init = found, control = once), found)
    expect_warning(ot_barycentre(clouds, control = once), class = "otadapt_warning_convergence")
  })
})

test_that("row order, units, threads and the seed play no part", {
  set.seed(4)
  clouds <- lapply(c(150, 120, 170), function(n) cloud(n)^3)
  shuffled <- lapply(clouds, function(x) x[sample(nrow(x)), ])
  before <- .Random.seed
  found <- with_machine(ot_barycentre(clouds, size = 70), threads = 2)
  expect_identical(.Random.seed, before)
  expect_identical(with_machine(ot_barycentre(clouds, size = 70), threads = 1), found)
  expect_equal(ot_barycentre(shuffled, size = 70), found)
  for (unit in c(1000, 1e-200)) {
    expect_equal(ot_barycentre(lapply(clouds, `*`, unit), size = 70) / unit, found)
  }
})

test_that("columns are matched by name, and bad input is named", {
  frames <- list(data.frame(u = 1, v = 10), data.frame(v = 20, u = 3))
  expect_equal(ot_barycentre(frames, size = 2), cbind(u = c(2, 2), v = 15))
  x <- cloud(5)
  expect_input_error(ot_barycentre(x), "`clouds` must be a list")
  expect_input_error(ot_barycentre(list()), "`clouds` must be a list")
  expect_input_error(ot_barycentre(list(x, x[0, ])), "`clouds[[2]]` has no rows")
  expect_input_error(ot_barycentre(list(x, x), c(1, -1)), "`weights` is negative")
  expect_input_error(ot_barycentre(list(u = x, v = x), c(v = 1, u = 2)), "the same order")
  expect_input_error(ot_barycentre(list(x, x), size = 0), "`size` must be a whole number")
  expect_input_error(ot_barycentre(list(x), size = 2, init = x), "`init` has 5 rows")
  expect_input_error(ot_barycentre(list(x), init = cloud(2, 3)), "`init` must have 2 columns")
  expect_input_error(ot_barycentre(list(x), control = list()), "`control` must be made by")
  expect_error(ot_barycentre(list(x, x), size = 2e9), class = "otadapt_error_memory")
})
