# Runs the tests on the installed package, and ends with a count of their expectations.
Sys.setenv(NOT_CRAN = "true")
results <- as.data.frame(testthat::test_dir(
  "tests/testthat",
  package = "otadapt", load_package = "installed", reporter = "summary", stop_on_failure = FALSE,
  filter = if (nzchar(Sys.getenv("TESTS"))) Sys.getenv("TESTS")
))
failed <- sum(results$failed, results$error, results$warning)
cat(sprintf("%d passed, %d failed\n", sum(results$passed), failed))
quit(status = failed > 0)
