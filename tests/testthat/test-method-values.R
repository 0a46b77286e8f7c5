# The target is the quarter of the specimens with the least of the first compound.
low_specimens <- function(...) {
  amounts <- matrix(stats::runif(480L), 160L)
  low <- order(amounts[, 1L])[1:40]
  list(
    source = spectra_of(amounts), y = amounts[, 1L], truth = amounts[low, 1L],
    target = spectra_of(amounts[low, ], ...)
  )
}

test_that("a target that differs only in its outcome is left as it is", {
  set.seed(1)
  data <- low_specimens()
  fit <- ot_adapt(data$source, data$target, data$y)
  expect_output(print(fit), "left as it is")
  expect_lt(rms(predict(fit) - data$truth), 0.02)
  expect_equal(unname(ot_transform(fit, to = "source")), data$target)
})

test_that("a shift that may hide a change of outcome gives a warning with both readings", {
  set.seed(1)
  data <- low_specimens(baseline = 0.03)
  expect_warning(
    ot_adapt(data$source, data$target, data$y), "0[.]1\\d+ as given, but 0[.][345]",
    class = "otadapt_warning_trust"
  )
})

test_that("a few target labels set the outcome's level, in predictions and in values", {
  for (seed in 1:3) {
    set.seed(seed)
    data <- low_specimens(gain = 1.2, baseline = 0.3)
    known <- replace(data$truth, -sample(40L, 5L), NA)
    expect_no_warning(fit <- ot_adapt(data$source, data$target, data$y, target_labels = known))
    expect_lt(rms(predict(fit) - data$truth), 0.06)
    own_model <- ot_adapt(data$source, data$source, data$y, method = "none")
    moved <- ot_transform(fit, to = "source")
    expect_lt(rms(predict(own_model, moved) - data$truth), 0.06)
  }
})
