poisson_rows <- function(count, means) {
  matrix(as.double(stats::rpois(count * length(means), means)), count, byrow = TRUE)
}

test_that("counts and their logs keep their zeros, their sign and their kind", {
  set.seed(1)
  means <- exp(stats::rnorm(40L, 0.5))
  counts <- list(poisson_rows(200L, means), poisson_rows(200L, 3 * means))
  for (transform in list(identity, log1p)) {
    source <- transform(counts[[1L]])
    target <- transform(counts[[2L]])
    for (moved in both_corrections(source, target)) {
      expect_gte(min(moved), 0)
      expect_true(all(moved[target == 0] == 0))
      expect_equal(colMeans(moved), colMeans(source), tolerance = 0.1)
      expect_identical(all(moved == round(moved)), identical(transform, identity))
    }
  }
})

test_that("a count is rounded alike alone and in company", {
  set.seed(1)
  x <- rbind(poisson_rows(100L, 1:6), poisson_rows(100L, 1.7 * 1:6))
  fit <- ot_correction(x, rep(1:2, each = 100L))
  expect_identical(ot_transform(fit, x[150L, ], batch = 2), ot_transform(fit)[150L, ])
})

test_that("proportions stay between 0 and 1, and parts keep their total", {
  set.seed(1)
  beta <- function(a, b) matrix(stats::rbeta(600L, a, b), 200L)
  for (moved in both_corrections(beta(1.2, 1.2), beta(4, 2))) {
    expect_true(all(moved >= 0 & moved <= 1))
    expect_equal(mean(moved), 0.5, tolerance = 0.1)
  }
  parts <- function(shapes) 100 * proportions(t(replicate(200L, stats::rgamma(4L, shapes))), 1L)
  for (moved in both_corrections(parts(c(1, 2, 3, 4)), parts(c(4, 3, 2, 1)))) {
    expect_equal(rowSums(moved), rep(100, 200L))
    expect_equal(colMeans(moved), c(10, 20, 30, 40), tolerance = 0.1)
  }
})

test_that("indicators are not moved, with or without classes", {
  set.seed(1)
  source <- cbind(normal_rows(100L, 2L) + 4 * 0:1, stats::rbinom(100L, 1L, 0.8))
  target <- cbind(normal_rows(100L, 2L) + 4 * 0:1 + 1, stats::rbinom(100L, 1L, 0.3))
  by_classes <- ot_transform(ot_adapt(source, target, rep(1:2, 50L)), target, to = "source")
  for (moved in c(both_corrections(source, target), list(by_classes))) {
    expect_identical(moved[, 3L], target[, 3L])
    expect_lt(abs(mean(moved[, 1:2]) - 2), 0.3)
  }
})

test_that("a column that is all zero in one batch is left alone, and named", {
  set.seed(1)
  batch <- rep(c("a", "b", "c"), each = 60L)
  x <- `colnames<-`(normal_rows(180L, 4L) + 7 + 2 * (batch == "b"), paste0("gene", 1:4))
  x[batch == "c", 2L] <- 0
  fit <- ot_correction(x, batch)
  corrected <- ot_transform(fit)
  expect_true(all(corrected[batch == "c", 2L] == 0))
  expect_equal(c(tapply(corrected[, 2L], batch, mean)), c(a = 8, b = 8, c = 0), tolerance = 0.03)
  expect_identical(summary(fit)$silent, list(c = "gene2"))
  expect_output(print(summary(fit)), "gene2")
  expect_identical(ot_correct(x, batch, reference = "c")[, 2L], x[, 2L])
  two <- batch != "b"
  expect_identical(ot_correct(x[two, ], batch[two])[, 2L], x[two, 2L])
})

test_that("missing cells stay missing, and do not change what kind a column is", {
  set.seed(1)
  batch <- rep(1:2, each = 60L)
  clean <- normal_rows(120L, 300L)
  x <- cbind(clean + (batch == 2L), stats::rpois(120L, 3 * batch), stats::rbinom(120L, 1L, 0.5))
  x[sample(length(x), 0.03 * length(x))] <- NA
  x[1L, 301:302] <- NA
  fit <- ot_correction(x, batch, reference = 1)
  corrected <- ot_transform(fit, x, batch = batch)
  expect_identical(is.na(corrected), is.na(x))
  expect_lt(rms(stats::na.omit(c(corrected[, 1:300] - clean))), 0.1)
  expect_identical(corrected[, 301L], round(corrected[, 301L]))
  expect_identical(corrected[, 302L], x[, 302L])
})

test_that("codes and grades are not moved", {
  set.seed(1)
  site <- rep(1:2, each = 100L)
  frame <- data.frame(
    value = stats::rnorm(200L) + site, status = 1 + stats::rbinom(200L, 1L, site / 3),
    grade = stats::rbinom(200L, 3L, site / 3)
  )
  corrected <- ot_correct(frame, site)
  expect_equal(corrected[-1L], frame[-1L])
  expect_lt(abs(diff(tapply(corrected$value, site, mean))), 0.5)
})
