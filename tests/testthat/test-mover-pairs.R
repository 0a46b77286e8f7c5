test_that("a few standards transfer spectra, whatever the target's population", {
  set.seed(1)
  amounts <- matrix(stats::runif(240L), 80L)
  source <- spectra_of(amounts)
  low <- order(amounts[, 1L])[1:20]
  target <- spectra_of(amounts[low, ], gain = 1.2, baseline = 0.3, shift = 1.5)
  pairs <- cbind(low[1:8], 1:8)
  fit <- ot_adapt(source, target, amounts[, 1L], pairs = pairs)
  expect_output(print(fit), "paired rows")
  expect_lt(rms(predict(fit) - amounts[low, 1L]), 0.02)
  later <- spectra_of(amounts, gain = 1.2, baseline = 0.3, shift = 1.5)
  moved <- ot_transform(fit, later, to = "source")
  expect_lt(rms(moved - source), 0.015)
  expect_lt(rms(ot_transform(fit, source, to = "target") - later), 0.03)
  expect_equal(unname(cbind(later, 1) %*% coef(fit)), moved, tolerance = 1e-3)
  shuffled <- ot_adapt(source, target, pairs = pairs[8:1, ])
  expect_equal(ot_transform(shuffled, later, to = "source"), moved)
})

test_that("anchor samples give each of many unrelated columns its gain", {
  set.seed(1)
  source <- 3 * normal_rows(100L, 40L)
  gains <- exp(stats::rnorm(40L, sd = 0.3))
  target <- t(t(source) * gains + stats::rnorm(40L)) + normal_rows(100L, 40L) / 10
  error <- function(pairs) {
    rms(ot_transform(ot_adapt(source, target, pairs = pairs), to = "source") - source)
  }
  expect_lt(error(cbind(1:8, 1:8)), 0.25)
  expect_lt(error(cbind(1, 1)), rms(target - source) * 1.2)
  # Differences that are only noise add little.
  target <- source + normal_rows(100L, 40L) / 10
  expect_lt(error(cbind(1:8, 1:8)), 0.13)
})

test_that("pairs serve classes and batches", {
  set.seed(1)
  class <- rep(1:2, 40L)
  source <- normal_rows(80L, 3L) + 6 * class
  # Each shift lays one class on the other.
  ones <- which(class == 1L)
  twos <- which(class == 2L)
  target <- rbind(source[ones, ] + 6, source[twos, ] - 6)
  pairs <- cbind(c(ones[1:3], twos[1:3]), c(1:3, 41:43))
  fit <- ot_adapt(source, target, class, pairs = pairs, batch = rep(1:2, each = 40L))
  expect_equal(unname(ot_transform(fit, to = "source")), source[c(ones, twos), ])
  expect_identical(as.integer(predict(fit)), rep(1:2, each = 40L))
})

test_that("unusable pairs are errors", {
  x <- matrix(as.double(1:20), 10L)
  adapt <- function(pairs, ...) ot_adapt(x, x + 1, pairs = pairs, ...)
  expect_error(adapt(1:4), "two-column matrix")
  expect_error(adapt(cbind(c(1, 11), 1:2)), "row 11, which `source` lacks")
  expect_error(adapt(cbind(1:2, c(1.5, NA))), "which `target` lacks")
  expect_error(adapt(cbind(1:2, 3)), "target row 3 twice")
  expect_error(adapt(cbind(1, 1), batch = rep(1:2, each = 5L)), 'no usable row of batch "2"')
  expect_error(adapt(cbind(1, 1), method = "exact"), "no effect")
})

test_that("pairs that are off by a row lower the trust", {
  set.seed(1)
  amounts <- matrix(stats::runif(120L), 40L)
  first <- spectra_of(amounts)
  second <- spectra_of(amounts[1:8, ], gain = 1.1, baseline = 0.1)
  expect_no_warning(ot_adapt(first, second, pairs = cbind(1:8, 1:8)))
  expect_warning(
    ot_adapt(first, second, pairs = cbind(c(2:8, 1L), 1:8)), "matches the right rows",
    class = "otadapt_warning_trust"
  )
})
