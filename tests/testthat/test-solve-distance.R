test_that("on a line the distance is that between sorted values", {
  set.seed(1)
  x <- rnorm(50)
  y <- rexp(50)
  for (p in c(1, 1.5, 2, 3, 1000)) {
    gaps <- abs(sort(x) - sort(y))
    expect_equal(ot_distance(x, y, p), max(gaps) * mean((gaps / max(gaps))^p)^(1 / p))
  }
})

test_that("a translation is at its length, at any scale", {
  set.seed(2)
  x <- cloud(40)
  for (scale in c(1, 1e-200, 1e140)) {
    expect_equal(ot_distance(scale * x, scale * sweep(x, 2, 3:4, "+")) / scale, 5)
  }
  for (p in 1:3) expect_identical(ot_distance(x, x[40:1, ], p), 0)
})

test_that("weights count as repeats", {
  expect_equal(ot_distance(0:1, 5:7, a = c(2, 1)), ot_distance(c(0, 0, 1), 5:7))
  expect_input_error(ot_distance(1, 2, p = 0.5), "`p` must be a number of at least 1")
})

test_that("on a line the distance compares quantiles, for any p and any size", {
  set.seed(5)
  x <- rnorm(1.1e6)
  y <- rexp(1.1e6)
  for (p in c(2, 3.5)) expect_equal(ot_distance(x, y, p), mean(abs(sort(x) - sort(y))^p)^(1 / p))
})
