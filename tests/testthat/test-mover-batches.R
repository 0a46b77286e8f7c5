reversed_shares <- list(c(0.6, 0.3, 0.1), c(0.1, 0.3, 0.6))

test_that("unequal shares are left alone, and a shift on top of them is removed", {
  for (seed in 1:3) {
    for (shift in c(0, 2)) {
      set.seed(seed)
      data <- clustered_batches(reversed_shares, width = c(2L, 5L, 30L)[seed], shift = shift)
      second <- data$batch == 2L
      for (moved in both_corrections(data$x[!second, ], data$x[second, ])) {
        expect_lt(rms(moved - data$clean[second, ]), 0.2)
      }
    }
  }
})

test_that("clusters on one line are not poured into each other", {
  for (seed in 1:3) {
    set.seed(seed)
    place <- 6 * unlist(lapply(reversed_shares, function(p) sample(3L, 300L, TRUE, p)))
    clean <- cbind(place, 0, deparse.level = 0L) + normal_rows(600L, 2L)
    batch <- rep(0:1, each = 300L)
    expect_lt(rms(ot_correct(clean + batch, batch, reference = 0) - clean), 0.2)
  }
})

test_that("a population that one batch lacks stays distinct", {
  designs <- list(
    list(c(1, 1, 0), c(1, 1, 1)), list(c(1, 1, 1), c(1, 0, 0)),
    list(c(1, 1, 0), c(1, 0, 0), c(0, 1, 0)), list(c(1, 1, 0, 0), c(0, 1, 1, 0), c(0, 0, 1, 1))
  )
  for (shares in designs) {
    set.seed(4)
    data <- clustered_batches(shares, width = 10L, shift = 0.6, rows = 300L)
    expect_lt(rms(ot_correct(data$x, data$batch, reference = 1) - data$clean), 0.3)
  }
})

test_that("islands that hold different species, and no batch effect, are left alone", {
  skip_if_not_installed("palmerpenguins")
  penguins <- stats::na.omit(palmerpenguins::penguins)
  x <- scale(penguins[3:6])[, ]
  expect_lt(rms(ot_correct(x, penguins$island) - x), 0.15)
})

test_that("the local map removes effects that differ between populations, also in wide data", {
  for (width in c(10L, 2000L)) {
    set.seed(1)
    class <- rep(1:6, 80L)
    batch <- rep(1:2, each = 240L)
    size <- if (width == 10L) 1 else 0.6
    clean <- 3 * size * normal_rows(6L, width)[class, ] + normal_rows(480L, width)
    x <- clean + (batch == 2L) * size * normal_rows(6L, width)[class, ]
    fit <- ot_correction(x, batch, reference = 1)
    expect_match(summary(fit)$batches$correction[2L], "local map")
    class_error <- function(values) rms(rowsum((values - clean)[batch == 2L, ], class[1:240]) / 40)
    centred <- x - outer(batch == 2L, colMeans(x[batch == 2L, ]) - colMeans(x[batch == 1L, ]))
    expect_lt(class_error(unname(ot_transform(fit))), 0.85 * class_error(centred))
  }
})

test_that("batches without an effect barely move, and get no more than a shift and a scale", {
  set.seed(1)
  for (width in c(1L, 6L, 300L)) {
    x <- normal_rows(300L, width)
    fit <- ot_correction(x, rep(1:3, 100L))
    expect_lt(rms(unname(ot_transform(fit)) - x), 0.03)
    expect_setequal(summary(fit)$batches$correction, "shift and scale")
  }
})

test_that("batches meet at their barycentre, whatever their scales", {
  set.seed(1)
  batch <- rep(1:3, c(500L, 300L, 200L))
  x <- normal_rows(1000L, 4L) * c(1, 2, 0.5)[batch] + c(0, 10, -5)[batch]
  corrected <- ot_correct(x, batch)
  expect_equal(colMeans(corrected), colMeans(x), tolerance = 1e-6)
  for (rows in split(seq_along(batch), batch)) {
    expect_lt(max(abs(colMeans(corrected[rows, ]) - colMeans(x))), 0.15)
    expect_equal(stats::sd(corrected[rows, 1L]), 2^(0.3 - 0.2), tolerance = 0.1)
  }
})

test_that("tiny batches are shrunk, so that they are no worse than uncorrected", {
  for (width in c(4L, 50L)) {
    set.seed(1)
    batch <- c(rep(0L, 200L), rep(1:60, rep(1:3, 20L)))
    clean <- normal_rows(length(batch), width)
    x <- clean + rbind(0, 0.3 * normal_rows(60L, width))[batch + 1L, ]
    tiny <- batch > 0L
    fit <- ot_adapt(x[!tiny, ], x[tiny, ], batch = batch[tiny])
    results <- list(ot_correct(x, batch, reference = 0)[tiny, ], ot_transform(fit, to = "source"))
    for (moved in results) expect_lt(rms(moved - clean[tiny, ]), 1.05 * rms((x - clean)[tiny, ]))
  }
  far <- rbind(clean[1:200, ], clean[201L, ] + 5 * normal_rows(1L, 50L))
  expect_lt(rms(ot_correct(far, batch[1:201], reference = 0)[201L, ] - clean[201L, ]), 1.3)
})

test_that("a stray row or cell changes nothing for the others", {
  set.seed(1)
  source <- normal_rows(100L, 5L)
  target <- 1.5 * normal_rows(100L, 5L) + 2
  wanted <- both_corrections(source, target)
  for (stray in list(rep(100, 5L), c(2, 2, 9999, 2, 2))) {
    found <- both_corrections(source, rbind(target, stray, deparse.level = 0L))
    for (k in 1:2) expect_equal(found[[k]][1:100, ], wanted[[k]])
  }
})

test_that("affine and monotone effects are undone, and extend linearly", {
  set.seed(1)
  source <- normal_rows(1500L, 3L)
  clean <- normal_rows(1500L, 3L)
  mixing <- rbind(c(1, 0.6, 0), c(0.6, 1, 0.4), c(0, 0.4, 1))
  effects <- list(affine = clean %*% mixing + 3, monotone = exp(clean / 2) - 5)
  for (kind in names(effects)) {
    target <- effects[[kind]]
    fit <- ot_adapt(source, target)
    expect_output(print(fit), kind)
    moved <- ot_transform(fit, target, to = "source")
    expect_lt(rms(moved - clean), 0.15)
    expect_equal(ot_transform(fit, moved, to = "target"), target, tolerance = 0.01)
    bright <- ot_transform(fit, outer(c(100, 200, 300), rep(1, 3L)), to = "source")
    expect_equal(bright[3L, ] - bright[2L, ], bright[2L, ] - bright[1L, ])
    expect_gt(min(bright[1L, ]), max(source))
  }
})

test_that("known classes settle what the values alone can't", {
  set.seed(1)
  # The shift puts the second batch's first class on the first batch's second class.
  class <- rep(c(1L, 2L, 1L), c(100L, 100L, 100L))
  batch <- rep(1:2, c(200L, 100L))
  clean <- normal_rows(300L, 3L) + 8 * (class == 2L)
  x <- clean + 8 * (batch == 2L)
  some_labels <- replace(class, seq_along(class) %% 5L != 0L, NA)
  for (labels in list(class, some_labels)) {
    expect_lt(rms(ot_correct(x, batch, labels = labels, reference = 1) - clean), 0.2)
  }
  expect_gt(rms(ot_correct(x, batch, reference = 1) - clean), 3)
})

test_that("a local map is the same for any order, units, company and thread count", {
  set.seed(1)
  data <- clustered_batches(list(c(3, 2, 1), c(1, 2, 3)), width = 25L, shift = 1, rows = 200L)
  x <- data$x + (data$batch == 2L) * 0.7 * normal_rows(3L, 25L)[data$class, ]
  fit <- ot_correction(x, data$batch)
  expect_match(summary(fit)$batches$correction, "local map")
  corrected <- unname(ot_transform(fit))
  order <- sample(400L)
  expect_equal(ot_correct(x[order, ], data$batch[order]), corrected[order, ])
  expect_equal(ot_correct(1000 * x, data$batch), 1000 * corrected)
  units <- 10^(seq_len(25L) %% 5L)
  expect_equal(t(t(ot_correct(t(t(x) * units), data$batch)) / units), corrected, tolerance = 0.02)
  expect_equal(ot_transform(fit, x[333L, ], batch = 2), corrected[333L, ])
  old <- ot_threads(1)
  withr::defer(ot_threads(old))
  expect_identical(ot_correct(x, data$batch), corrected)

  adapted <- suppressWarnings(ot_adapt(x[1:200, ], x[201:400, ]), "otadapt_warning_trust")
  moved <- ot_transform(adapted, x[201:400, ], to = "source")
  expect_lt(rms(ot_transform(adapted, moved, to = "target") - x[201:400, ]), 0.05)
})

# Each batch has four of seven classes, and moves each by `size` where classes are 3 apart.
mismatched_batches <- function(seed, size) {
  set.seed(seed)
  class <- c(replicate(4L, rep(sample(7L, 4L), 60L)))
  batch <- rep(1:4, each = 240L)
  effects <- size * normal_rows(28L, 8L)[7L * (batch - 1L) + class, ]
  x <- 3 * normal_rows(7L, 8L)[class, ] + effects + normal_rows(960L, 8L)
  list(x = x, class = class, batch = batch, fit = ot_correction(x, batch))
}

# The gain in how often a row's nearest neighbour in another batch is of its class.
gain_across_batches <- function(data) {
  accuracy <- function(x) {
    cost <- ot_cost(x, x) + 1e9 * outer(data$batch, data$batch, `==`)
    mean(data$class[max.col(-cost, "first")] == data$class)
  }
  accuracy(ot_transform(data$fit)) - accuracy(data$x)
}

test_that("where matches are a guess, other batches still tell a row's class as well as before", {
  sets <- lapply(1:6, mismatched_batches, size = 1.5)
  for (data in sets) expect_output(print(data$fit), "Matching:? +uncertain")
  expect_gt(mean(vapply(sets, gain_across_batches, numeric(1L))), -0.02)
})

test_that("batches are not moved far to match one population by chance", {
  sets <- lapply(1:20, mismatched_batches, size = 2)
  expect_gt(mean(vapply(sets, gain_across_batches, numeric(1L))), -0.05)
})

test_that("a small shift is removed though the batches share only one population of three", {
  for (seed in 1:3) {
    set.seed(seed)
    clean <- 3 * normal_rows(5L, 8L)[c(rep(1:3, 80L), rep(3:5, 80L)), ] + normal_rows(480L, 8L)
    batch <- rep(0:1, each = 240L)
    expect_lt(rms(ot_correct(clean + batch, batch, reference = 0) - clean), 0.3)
  }
})

test_that("a shape that explains the local effects is kept, however large they were", {
  errors <- vapply(1:8, function(seed) {
    set.seed(seed)
    clean <- (3 * normal_rows(8L, 10L))[rep(1:8, 150L), ] + normal_rows(1200L, 10L)
    second <- 601:1200
    x <- clean
    x[second, ] <- ifelse(col(x) %% 2L == 1L, 3 * exp(x / 4) - 3, 2 * asinh(x))[second, ]
    rms((ot_correct(x, rep(1:2, each = 600L), reference = 1) - clean)[second, ])
  }, numeric(1L))
  # One draw in eight shows no curve at all.
  expect_gte(sum(errors < 0.3), 7L)
})
