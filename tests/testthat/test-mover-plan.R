test_that("every kind of plan sends its points to their barycentres", {
  set.seed(1)
  x <- cloud(30)
  y <- cloud(20, shift = 2)
  kinds <- list(
    list(), list(entropy = 0.5), list(entropy = 0.5, mass = 0.6),
    list(entropy = 1, marginal_penalty = 2), list(1:30, 20:1, 1, pen_group_lasso(rep(1:2, 15), 0.1))
  )
  for (kind in kinds) {
    for (lazy in c(TRUE, FALSE)) {
      plan <- do.call(ot_solve, c(list(ot_cost(x, y, lazy = lazy)), kind))
      plan <- unserialize(serialize(plan, NULL))
      moved <- function(...) if (lazy) predict(plan, ...) else predict(plan, ..., x = x, y = y)
      values <- as.matrix(plan)
      expect_equal(moved(), proportions(values, 1) %*% y, tolerance = 1e-7)
      expect_equal(moved(to = "source"), t(proportions(values, 2)) %*% x, tolerance = 1e-7)
      expect_equal(moved(x), moved())
      expect_equal(moved(y[3, ], "source"), moved(to = "source")[3, , drop = FALSE])
    }
  }
})

test_that("new rows follow the closed form of the entropic map between Gaussians", {
  grid <- seq(-14, 14, by = 0.1)
  plan <- ot_solve(ot_cost(grid, grid, lazy = TRUE), dnorm(grid), dnorm(grid, 1, 2), entropy = 1)
  slope <- sqrt(4 + 1 / 16) - 1 / 4
  new <- c(-1.234, 0.05, 2)
  expect_equal(c(predict(plan, new)), 1 + slope * new, tolerance = 1e-6)
})

test_that("new rows, and rows that send nothing, move as their nearest source did", {
  cost <- ot_cost(c(p = 0, q = 1, r = -30), c(10, 12), lazy = TRUE)
  expected <- cbind(c(p = 10, q = 12, r = -20))
  expect_equal(predict(ot_solve(cost, a = c(1, 1, 0))), expected)
  expect_equal(predict(ot_solve(cost, a = c(1, 1, 0)), 1.25), matrix(12.25))
  partial <- ot_solve(ot_cost(c(0, 5, -30), c(1, 7, 90), lazy = TRUE), mass = 2 / 3)
  expect_equal(c(predict(partial)), c(1, 7, -29))
})

test_that("columns are matched by name, and bad input is named", {
  plan <- ot_solve(ot_cost(iris[1:9, 1:2], iris[51:59, 1:2], lazy = TRUE), entropy = 1)
  expect_equal(unname(predict(plan, iris[1:9, 5:1])), unname(predict(plan)))
  expect_identical(colnames(predict(plan)), names(iris)[1:2])
  expect_input_error(predict(plan, iris[2:3]), "`newdata` has no column \"Sepal.Length\"")
  expect_input_error(predict(plan, c(1, NA)), "`newdata` has missing")
  expect_input_error(predict(plan, new_data = 1), "Unknown argument")
  expect_input_error(predict(plan, to = "there"), "`to` must be one of")
  expect_input_error(predict(plan, x = 1, y = 1), "must be left out")
  expect_input_error(predict(ot_solve(diag(2))), "needs `x` and `y`")
  expect_input_error(predict(ot_solve(diag(2)), x = 1:2, y = 1:3), "`y` must have 2 rows, not 3")
  cosine <- ot_solve(ot_cost(diag(2), diag(2), "cosine", lazy = TRUE))
  expect_input_error(predict(cosine), "needs `x` and `y`")
})
