# Values fall with age, and the older site also reads 0.15 high.
aged_sites <- function(count = 200L, width = 4L) {
  site <- rep(c("young", "old"), each = count)
  age <- stats::runif(2L * count, 20, 60) + 25 * (site == "old")
  clean <- 3 - age / 50 + normal_rows(2L * count, width) / 10
  list(clean = clean, x = clean + 0.15 * (site == "old"), site = site, age = age)
}

test_that("a kept covariate does as well as the linear model, however it is given", {
  for (width in c(1L, 4L, 60L)) {
    set.seed(width)
    data <- aged_sites(width = width)
    old <- data$site == "old"
    offsets <- as.matrix(stats::coef(stats::lm(data$x ~ data$age + old)))[3L, ]
    limit <- rms(offsets - 0.15) + 0.01
    frame <- data.frame(data$x, age = data$age, site = data$site)
    ages <- unname(split(frame["age"], old))
    correct <- function(keep) ot_correct(data$x, data$site, keep, reference = "young")[old, ]
    by_formula <- ot_correct(frame, "site", keep = ~age, reference = "young")
    adapted <- ot_adapt(~ . - site, frame[!old, ], frame[old, ], keep = ~age)
    moved <- ot_transform(adapted, frame[old, ], to = "source")
    expect_identical(by_formula$age, data$age)
    expect_identical(moved$age, data$age[old])
    young <- data$x[!old, , drop = FALSE]
    results <- list(
      correct(frame["age"]), correct(stats::model.matrix(~ data$age)),
      as.matrix(by_formula[old, seq_len(width)]), as.matrix(moved[seq_len(width)]),
      ot_transform(ot_adapt(young, data$x[old, , drop = FALSE], keep = ages), to = "source")
    )
    for (result in results) expect_lt(rms(result - data$clean[old, ]), limit)
    expect_gt(rms(correct(NULL) - data$clean[old, ]), 0.3)
  }
})

test_that("a group's effect survives unbalanced batches that differ in their noise", {
  set.seed(1)
  batch <- rep(1:3, each = 30L)
  ill <- rep(rep(c(FALSE, TRUE), 3L), c(25L, 5L, 15L, 15L, 5L, 25L))
  x <- outer(ill, stats::rnorm(500L)) + normal_rows(3L, 500L)[batch, ] +
    c(0.5, 1, 2)[batch] * normal_rows(90L, 500L)
  fit <- ot_correction(x, batch, keep = data.frame(ill))
  wanted <- stats::coef(stats::lm(x ~ ill + factor(batch)))[2L, ]
  found <- stats::coef(stats::lm(unname(ot_transform(fit)) ~ ill))[2L, ]
  expect_equal(sum(found * wanted) / sum(wanted^2), 1, tolerance = 0.05)
  ends <- c(1L, 90L)
  expect_equal(ot_transform(fit, x[ends, ], batch = c(1, 3)), unname(ot_transform(fit))[ends, ])
})

test_that("a kept effect on counts is a factor, so zeros stay", {
  set.seed(1)
  batch <- rep(1:2, each = 400L)
  ill <- stats::rbinom(800L, 1L, c(0.2, 0.8)[batch])
  x <- matrix(stats::rpois(800L * 20L, 0.5 * (1 + ill) * c(1, 2)[batch]), 800L)
  corrected <- ot_correct(x, batch, keep = ~ill, reference = 1)
  expect_true(all(corrected[x == 0] == 0))
  expect_equal(mean(corrected[batch == 2L, ]), 0.5 * 1.8, tolerance = 0.1)
})

test_that("keep works with classes, in both directions, and for another target", {
  set.seed(1)
  data <- aged_sites()
  class <- rep(c("a", "b"), 200L)
  data$x[, 4L] <- data$x[, 4L] + 2 * (class == "b")
  frames <- split(data.frame(data$x, age = data$age, class), data$site)
  fit <- ot_adapt(class ~ . - age, frames$young, frames$old, keep = ~age)
  moved <- ot_transform(fit, frames$old, to = "source")
  expect_lt(rms(as.matrix(moved[1:3] - frames$old[1:3]) + 0.15), 0.04)
  expect_equal(ot_transform(fit, moved, to = "target"), frames$old, tolerance = 1e-3)
  expect_equal(ot_transform(update(fit, frames$old), frames$old, to = "source"), moved)
})

test_that("confounding and unusable covariates are errors that name the terms", {
  set.seed(1)
  frame <- data.frame(
    normal_rows(40L, 3L),
    site = rep(1:4, each = 10L), arm = rep(c("drug", "placebo"), each = 20L), age = 21:60,
    sex = c("f", "m"), country = "one"
  )
  expect_error(ot_correct(frame, "site", keep = ~ age + arm), 'confounded.* in "arm"[.]')
  expect_error(
    ot_adapt(frame[1:20, 1:3], frame[21:40, 1:3], keep = split(frame["arm"], frame$arm)),
    'confounded.* in "arm"'
  )
  expect_no_error(ot_correct(frame, "site", keep = ~ sex * poly(age, 2) + country))
  expect_error(ot_correct(frame, "site", keep = ~weight), '"weight", which `x` lacks')
  expect_error(ot_correct(frame, "site", keep = age ~ sex), "one-sided")
  expect_error(ot_correct(frame, "site", keep = frame[1:5, ]), "a row for each of the 40")
  expect_error(ot_adapt(frame[1:3], frame[1:3], keep = frame["age"]), "list of the source's")
  expect_error(ot_adapt(frame[-5L], frame[-5L], method = "exact", keep = ~age), "no effect")
  frame$age[7L] <- NA
  expect_error(ot_correct(frame, "site", keep = ~age), 'row 7, for "age"')
})

test_that("a gain is removed from columns that share a factor, with kept groups or known classes", {
  set.seed(1)
  group <- rep(c("a", "b"), 200L)
  second <- seq_along(group) > 200L
  size <- stats::rnorm(400L) + 0.5 * (group == "b")
  x <- 10 + size + normal_rows(400L, 5L) / 20 + outer(group == "b", c(0.5, 0, 0, 0, 0))
  x[second, ] <- 2 * x[second, ]
  results <- list(
    ot_correct(x, second, keep = data.frame(group)), ot_correct(x, second, labels = group)
  )
  for (corrected in results) {
    ratio <- stats::sd(corrected[second, 2L]) / stats::sd(corrected[!second, 2L])
    expect_equal(ratio, 1, tolerance = 0.15)
  }
})
