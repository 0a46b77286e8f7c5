d <- blobs()

test_that("print lists the columns, and shows names as typed", {
  fit <- ot_adapt(d$x, d$y, c("{a}", "50%", "c")[d$source$kind], "exact")
  expect_output(print(fit), "\"u\", \"v\", \"w\"", fixed = TRUE)
  expect_output(print(summary(fit)), "{a}", fixed = TRUE)
})

test_that("the summary measures the distance and the spread", {
  fit <- ot_adapt(d$x, d$x + 2, method = "exact", scale = "none")
  distance <- summary(fit)$distance
  expect_equal(distance[1:2], c(before = sqrt(12), after = 0))
  alike <- summary(ot_adapt(d$x, blobs(30, seed = 2)$x, d$source$kind, "none"))$distance
  expect_equal(alike[["chance"]], alike[["before"]], tolerance = 0.25)
  expect_equal(summary(fit)$spread, 1)
  expect_lt(summary(ot_adapt(d$x, d$y, method = "sinkhorn", entropy = 100))$spread, 0.1)
})

test_that("fits of any width and outcome are plotted, and the device is left as it was", {
  for (columns in list(1, 1:2, 1:3)) {
    for (labels in list(NULL, d$source$kind, d$x[, 1] + d$x[, 2])) {
      expect_gt(drawn(plot(undoubting(ot_adapt(d$x[, columns], d$y[, columns], labels)))), 10)
    }
  }
})

test_that("long lists of names wrap between the names", {
  names <- paste("a  long name", 1:10)
  x <- matrix(seq_len(40)^2, 4, dimnames = list(NULL, names))
  lines <- capture.output(print(ot_adapt(x, x, method = "none")))
  expect_lte(max(nchar(lines)), getOption("width"))
  expect_true(all(vapply(names, function(name) any(grepl(name, lines, fixed = TRUE)), NA)))
})
