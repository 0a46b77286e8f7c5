test_that("the data sets have their published shapes", {
  shapes <- list(
    office_caltech = list(c(958, 1123, 157, 295), 800, 10),
    digits = list(c(1800, 2000), 256, 10),
    pie = list(c(3332, 1629, 1632, 1632), 1024, 68),
    gas_drift = list(c(445, 1244, 1586, 161, 197, 2300), 128, 6),
    cytometry = list(c(31342, 33992), 7, 10),
    pbmc = list(c(290, 480, 430), 1767, 9),
    pancreas = list(c(501, 674), 219, 7),
    heart = list(c(303, 294, 123, 200), 13, 2),
    tablets = list(c(655, 655), 650, 0)
  )
  for (name in names(shapes)) {
    skip_without_data(name)
    data <- unname(ot_dataset(name))
    expect_equal(sapply(data, function(domain) nrow(domain$x)), shapes[[name]][[1]])
    expect_equal(sapply(data, function(domain) length(domain$labels)), shapes[[name]][[1]])
    expect_equal(unique(sapply(data, function(domain) ncol(domain$x))), shapes[[name]][[2]])
    expect_equal(unique(sapply(data, function(domain) nlevels(domain$labels))), shapes[[name]][[3]])
  }
})

test_that("Office-Caltech is preprocessed in the usual way", {
  skip_without_data("office_caltech")
  raw <- ot_dataset("office_caltech")$amazon$x
  expect_equal(
    ot_dataset("office_caltech", TRUE)$amazon$x, scale(raw / rowSums(raw)), ignore_attr = TRUE
  )
})

test_that("an unknown name is an error", {
  expect_input_error(ot_dataset("mnist"), "`name` must be one of")
})

test_that("preprocessing marks unmeasured cholesterol, and drops the spectra's noisy end", {
  skip_without_data("heart")
  expect_true(all(is.na(ot_dataset("heart", TRUE)$switzerland$x[, "chol"])))
  expect_true(all(ot_dataset("heart")$switzerland$x[, "chol"] == 0))
  skip_without_data("tablets")
  expect_identical(range(as.double(colnames(ot_dataset("tablets", TRUE)[[2]]$x))), c(600, 1638))
})
