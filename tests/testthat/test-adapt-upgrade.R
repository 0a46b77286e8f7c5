# Tables may have gained columns, or a class, since they were recorded.
as_recorded <- function(output, recorded = output) {
  if (is.data.frame(output)) {
    return(as.list(output)[names(recorded)])
  }
  if (is.list(output)) Map(as_recorded, output, recorded) else output
}

test_that("the fits of every format version give the same results in a new process", {
  script <- tempfile(fileext = ".R")
  outputs <- tempfile(fileext = ".rds")
  writeLines(c(
    sprintf(".libPaths(%s)", deparse1(.libPaths())), "library(otadapt)",
    "saved <- readRDS(commandArgs(TRUE)[1])", "outputs_of <-", deparse(saved_outputs),
    "saveRDS(outputs_of(saved$objects, saved$rows), commandArgs(TRUE)[2])"
  ), script)
  paths <- list.files(test_path("fixtures"), "^fits-", full.names = TRUE)
  expect_gt(length(paths), format_version)
  for (path in paths) {
    status <- system2(file.path(R.home("bin"), "Rscript"), shQuote(c(script, path, outputs)))
    expect_equal(status, 0)
    recorded <- readRDS(path)$outputs
    expect_equal(as_recorded(readRDS(outputs), recorded), as_recorded(recorded), tolerance = 1e-9)
  }
})

test_that("a change in what fits hold needs a new format version", {
  skip_on_cran()
  layout <- function(x) if (is.list(x)) lapply(unclass(x), layout) else typeof(x)
  saved <- readRDS(test_path("fixtures", sprintf("fits-%d.rds", format_version)))
  expect_identical(layout(objects_to_save()$objects), layout(saved$objects))
})

test_that("every method on a fit takes one of format 1", {
  for (name in c("fits-1.rds", "fits-1-options.rds")) {
    saved <- readRDS(test_path("fixtures", name))
    for (object in Filter(function(object) inherits(object, "ot_adapt"), saved$objects)) {
      old <- unclass(object)
      expect_identical(object$shares, old[["shares"]])
      expect_identical(names(object$batches), names(old[["batches"]]))
      expect_true(all(is.finite(summary(object)$distance)))
      expect_setequal(tidy(object)$set, c("source", "moved", "target"))
      expect_gt(drawn(plot(object)), 10)
      if (inherits(old[["plan"]], "ot_plan")) {
        expect_equal(rowSums(as.matrix(object$plan)), old$plan$row_mass %||% old$plan$a)
      }
    }
  }
  batched <- saved$objects$exact_batches
  expect_identical(predict(batched$batches$tue), predict(batched)[c(FALSE, TRUE)])
  expect_named(batched$plan, c("mon", "tue"))
  expect_s3_class(predict(update(batched, saved$rows)), "factor")
  expect_input_error(update(saved$objects$learner, saved$rows), "saved without its `learner`")
  plan <- saved$objects$dense_plan
  expect_gt(drawn(plot(plan)), 10)
  expect_true(ot_solve(matrix(1, 24, 20), entropy = 1, init = plan)$converged)
})

test_that("a recipe of format 1 bakes as it did", {
  suppressWarnings(skip_if_not_installed("recipes"))
  saved <- readRDS(test_path("fixtures", "recipe-1.rds"))
  expect_equal(recipes::bake(saved$trained, saved$rows), saved$baked)
  expect_error(recipes::prep(saved$untrained), "add the step")
})

test_that("an object from a later version is refused by every method", {
  data <- blobs()
  fit <- replace(ot_adapt(kind ~ ., data$source, data$target, "exact"), "version", 99L)
  for (method in list(predict, print, plot, summary, tidy, augment, function(fit) fit$plan)) {
    expect_input_error(method(fit), "later version")
  }
})
