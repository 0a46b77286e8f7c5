test_that("the map is symmetric, positive definite, and matches means and covariances", {
  set.seed(1)
  x <- cloud(50, 4) %*% cloud(4, 4)
  y <- cloud(70, 4, 3) %*% cloud(4, 4)
  fit <- ot_adapt(x, y, method = "gaussian", shrinkage = 0, scale = "none")
  moved <- ot_transform(fit, x, to = "target")
  expect_equal(colMeans(moved), colMeans(y))
  expect_equal(cov.wt(moved, method = "ML")$cov, cov.wt(y, method = "ML")$cov, tolerance = 1e-6)
  slopes <- coef(lm(moved ~ x))[-1, ]
  expect_equal(slopes, t(slopes), ignore_attr = TRUE)
  expect_gt(min(eigen(slopes)$values), 0)
  expect_equal(ot_transform(fit, moved, to = "source"), x)
})

test_that("with more columns than rows, it equals the formula in the full space", {
  set.seed(2)
  x <- cloud(6, 30)
  y <- 2 * cloud(8, 30, 1)
  power <- function(s, p) with(eigen(s), vectors %*% (values^p * t(vectors)))
  shrunk <- function(z) with(cov.wt(z, method = "ML"), 0.7 * cov + diag(0.3 * mean(diag(cov)), 30))
  root <- power(shrunk(x), 0.5)
  slopes <- solve(root, power(root %*% shrunk(y) %*% root, 0.5)) %*% solve(root)
  new <- cloud(3, 30)
  fit <- ot_adapt(x, y, method = "gaussian", shrinkage = 0.3, scale = "none")
  expect_equal(
    ot_transform(fit, new, to = "target"), t(crossprod(slopes, t(new) - colMeans(x)) + colMeans(y))
  )
})
