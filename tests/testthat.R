if (requireNamespace("testthat", quietly = TRUE)) {
  library(testthat)
  library(otadapt)
  test_check("otadapt")
}
