test_that("a summary says what moved, and that the batches now mix", {
  lab <- rep(c("a", "{b}"), 75L)
  fit <- ot_correction(as.matrix(iris[1:4]) + 2 * (lab != "a"), lab, reference = "a")
  found <- summary(fit)
  expect_identical(found$batches$rows, c(75L, 75L))
  moves <- stats::setNames(found$batches$move, found$batches$batch)
  wanted <- c(a = 0, `{b}` = rms(2 / apply(iris[1:4], 2L, stats::sd)))
  expect_equal(moves[c("a", "{b}")], wanted, tolerance = 0.05)
  expect_lt(found$mixing[["before"]], 0.2)
  expect_gt(found$mixing[["after"]], 0.9)
  expect_output(print(found), "{b}", fixed = TRUE)
})

test_that("every kind of plot draws, and leaves the device as it was", {
  withr::local_pdf(NULL)
  before <- graphics::par("mfrow", "mar", "oma")
  lab <- rep(c("a", "b"), 75L)
  x <- replace(as.matrix(iris[1:4]) + 2 * (lab == "b"), 5L, NA)
  fits <- list(
    ot_correction(x, lab), ot_correction(x[, 1L, drop = FALSE], rep(1:30, 5L)),
    ot_adapt(x[lab == "a", ], x, batch = lab), ot_adapt(x[, 1:2], x[, 1:2], method = "exact")
  )
  for (fit in fits) {
    expect_invisible(plot(fit))
    expect_invisible(plot(fit, column = "Sepal.Length"))
    expect_invisible(plot(fit, type = "spectra", main = "Title"))
  }
  expect_identical(graphics::par("mfrow", "mar", "oma"), before)
  expect_error(plot(fits[[1L]], column = "Petal"), "one column")
  expect_error(plot(fits[[1L]], type = "column"), "go together")

  points <- tidy(ot_correction(x[, 3:4], lab))
  expect_equal(points$y[points$stage == "after"], unname(ot_correct(x[, 3:4], lab)[, 2L]))
})

test_that("ten classes have clearly different colours", {
  lab <- grDevices::convertColor(t(grDevices::col2rgb(safe_colours(10L))) / 255, "sRGB", "Lab")
  expect_gt(min(stats::dist(lab)), 25)
})
