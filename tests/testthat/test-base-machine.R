everything <- function() {
  set.seed(1)
  x <- cloud(403, 7)
  y <- cloud(389, 7, 1)
  cost <- ot_cost(x, y)
  list(
    as.matrix(ot_solve(cost)), as.matrix(ot_solve(cost, entropy = 0.3)), nearest(x, y, k = 3L),
    ot_transform(ot_adapt(x, y, method = "sinkhorn"), x, to = "target")
  )
}

test_that("every vector width agrees with the baseline", {
  baseline <- with_machine(everything(), level = 1)
  expect_identical(with_machine(machine()$simd, level = 1), "128-bit")
  for (level in seq_len(machine()$levels)[-1]) {
    expect_equal(with_machine(everything(), level), baseline, tolerance = 1e-7)
  }
})

test_that("results are identical on one thread and on two", {
  expect_identical(with_machine(everything(), threads = 1), with_machine(everything(), threads = 2))
})

test_that("ot_threads() sets and restores the count", {
  old <- ot_threads(1)
  expect_identical(ot_threads(), 1L)
  ot_threads(old)
  expect_identical(ot_threads(), old)
  expect_input_error(ot_threads(0), "`n` must be a whole number")
})

test_that("checks are held to two threads", {
  skip_if_not_installed("withr")
  withr::local_envvar(`_R_CHECK_LIMIT_CORES_` = NA, `_R_CHECK_PACKAGE_NAME_` = NA)
  expect_gt(default_threads(), 2)
  withr::local_envvar(`_R_CHECK_LIMIT_CORES_` = "TRUE")
  expect_identical(default_threads(), 2L)
})

test_that("a forked child works after its parent has run threads", {
  skip_on_os("windows")
  parent <- everything()
  child <- parallel::mcparallel(everything())
  result <- parallel::mccollect(child, wait = FALSE, timeout = 60)
  if (is.null(result)) tools::pskill(child$pid)
  expect_identical(result[[1]], parent)
})
