test_that("the fits of every format version give the same results in a new process", {
  script <- tempfile(fileext = ".R")
  outputs <- tempfile(fileext = ".rds")
  writeLines(c(
    sprintf(".libPaths(%s)", deparse1(.libPaths())), "library(otadapt)",
    "saved <- readRDS(commandArgs(TRUE)[1])", "outputs_of <-", deparse(saved_outputs),
    "saveRDS(outputs_of(saved$objects, saved$rows), commandArgs(TRUE)[2])"
  ), script)
  for (version in seq_len(format_version)) {
    path <- test_path("fixtures", sprintf("fits-%d.rds", version))
    status <- system2(file.path(R.home("bin"), "Rscript"), shQuote(c(script, path, outputs)))
    expect_equal(status, 0)
    expect_equal(readRDS(outputs), readRDS(path)$outputs, tolerance = 1e-9)
  }
})

test_that("a change in what fits hold needs a new format version", {
  skip_on_cran()
  layout <- function(x) if (is.list(x)) lapply(unclass(x), layout) else typeof(x)
  saved <- readRDS(test_path("fixtures", sprintf("fits-%d.rds", format_version)))
  expect_identical(layout(objects_to_save()$objects), layout(saved$objects))
})
