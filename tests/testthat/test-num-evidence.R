test_that("shrinkage comes near the Bayes rule, and spares a lone large effect", {
  set.seed(1)
  independent <- list(dof = 5000, common = 0)
  effects <- stats::rnorm(5000L, 2, 1)
  estimates <- effects + stats::rnorm(5000L)
  shrunk <- shrink_effects(estimates, rep(1, 5000L), independent)
  expect_lt(rms(shrunk - (2 + (estimates - 2) / 2)), 0.08)

  shrunk <- shrink_effects(c(12, stats::rnorm(4999L)), rep(1, 5000L), independent)
  expect_gt(shrunk[1L], 11.5)
  expect_lt(rms(shrunk[-1L]), 0.02)
})

test_that("copies of a column count once", {
  set.seed(1)
  x <- normal_rows(200L, 10L)
  expect_equal(column_dependence(x)$dof, 10, tolerance = 0.1)
  expect_equal(column_dependence(x[, rep(1:2, 5L)])$dof, 2, tolerance = 0.1)
  expect_equal(column_dependence(x[, rep(1L, 5L)])$common, 1)
})
