test_that("a type that the source lacks is flagged, and bends nothing", {
  for (seed in 1:4) {
    task <- five_types(seed, c(10, 50)[1 + seed %% 2], 0.7, c(rep(100, 4), 0), c(rep(75, 4), 100))
    novel <- task$truth == "e"
    fit <- fit_of(task)
    novelty <- predict(fit, type = "novelty")
    expect_gt(mean(novelty[novel] > 0.5), 0.85)
    expect_lt(mean(novelty[!novel] > 0.5), 0.05)
    expect_identical(is.na(predict(fit, abstain = TRUE)), novelty > 0.5)
    expect_identical(is.na(predict(fit, type = "prob", abstain = TRUE)[, 2]), novelty > 0.5)

    known <- task$y[!novel, ]
    without <- ot_adapt(task$x, known, task$labels)
    expect_gt(mean(predict(fit, known) == predict(without)), 0.98)
    expect_lt(max(abs(fit$shares - without$shares)), 0.03)
    moved <- lapply(list(fit, without), ot_transform, known, to = "source")
    expect_lt(sqrt(mean((moved[[1]] - moved[[2]])^2)), 0.1)
  }
})

test_that("every fit gives novelty, row by row, also for a kind that arrives later", {
  task <- five_types(1, 6, 0.5, rep(30, 5))
  later <- rbind(task$y[1:3, ], 30, NA)
  fits <- list(
    fit_of(task), fit_of(task, "exact"), ot_adapt(task$x, task$y),
    ot_adapt(task$x, task$y, task$x[, 1] + task$x[, 2])
  )
  for (fit in fits) {
    novelty <- predict(fit, later, type = "novelty")
    expect_identical(novelty > 0.5, c(FALSE, FALSE, FALSE, TRUE, NA))
    expect_identical(novelty[1:3], predict(fit, type = "novelty")[1:3])
    expect_identical(augment(fit, later)$.novelty, novelty)
  }
  expect_input_error(predict(fits[[1]], type = "novelty", abstain = TRUE), "no effect")
  expect_input_error(predict(fits[[1]], abstain = 0.3), "`abstain`")
})

test_that("a class that target labels add is not novel", {
  task <- five_types(3, 10, 0.3, c(rep(50, 4), 0), rep(40, 5))
  fit <- fit_of(task, target_labels = replace(rep(NA, 200), 191:200, "e"))
  joined <- predict(fit) == "e"
  expect_gt(mean(joined[161:200]), 0.8)
  expect_false(anyNA(predict(fit, abstain = TRUE)[joined]))
})
