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

test_that("results are identical on any number of threads", {
  alone <- with_machine(everything(), threads = 1)
  expect_identical(with_machine(everything(), threads = 2), alone)
  skip_on_cran()
  expect_identical(with_machine(everything(), threads = 5), alone)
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

# Runs `code` in a new R, which finds the same packages, and returns what it prints.
in_new_session <- function(code) {
  skip_on_cran()
  script <- tempfile(fileext = ".R")
  on.exit(unlink(script))
  writeLines(c(deparse(call(".libPaths", .libPaths())), deparse(substitute(code))), script)
  system2(file.path(R.home("bin"), "Rscript"), shQuote(script), stdout = TRUE, timeout = 60)
}

test_that("a forked child can be the first to load the package, after OpenMP ran in its parent", {
  skip_on_os("windows")
  skip_if_not_installed("data.table")
  printed <- in_new_session({
    Sys.unsetenv("OMP_NUM_THREADS")
    data.table::setDTthreads(2)
    data.table::setorderv(data.table::data.table(value = runif(1e6)), "value")
    child <- parallel::mcparallel({
      points <- matrix(runif(4000), 1000)
      otadapt::ot_solve(otadapt::ot_cost(points, points + 1), entropy = 0.1)$converged
    })
    result <- parallel::mccollect(child, wait = FALSE, timeout = 30)
    if (is.null(result)) tools::pskill(child$pid)
    cat(result[[1]])
  })
  expect_identical(printed, "TRUE")
})

test_that("idle threads sleep, and end when the library is unloaded", {
  skip_if_not(dir.exists("/proc/self/task"))
  printed <- in_new_session({
    threads <- function() list.files("/proc/self/task", full.names = TRUE)
    loadNamespace("otadapt")$machine(threads = 2)
    before <- threads()
    otadapt::ot_cost(1:2000, 1:2000)
    started <- setdiff(threads(), before)
    state <- function() scan(file.path(started, "stat"), "", quiet = TRUE)[3]
    wait_until <- function(done) for (turn in 1:500) if (!done()) Sys.sleep(0.01)
    wait_until(function() state() == "S")
    cat(length(started), state(), "")
    library.dynam.unload("otadapt", system.file(package = "otadapt"))
    wait_until(function() !dir.exists(started))
    cat(dir.exists(started))
  })
  expect_identical(printed, "1 S FALSE")
})

test_that("a limit that is set just before loading is respected", {
  printed <- in_new_session({
    Sys.setenv(OMP_NUM_THREADS = "1,4")
    otadapt::ot_threads(8)
    cat(otadapt::ot_threads())
  })
  expect_identical(printed, "1")
})

test_that("a cluster's workers start with one thread", {
  skip_on_cran()
  skip_if_not_installed("future")
  skip_if_not_installed("withr")
  withr::local_envvar(OMP_NUM_THREADS = NA)
  old <- future::plan(future::multisession, workers = 2)
  on.exit(future::plan(old))
  expect_identical(future::value(future::future(otadapt::ot_threads())), 1L)
})

test_that("a container's limits are found, in either layout and at any level", {
  skip_if_not_installed("withr")
  limits_under <- function(groups, files) {
    root <- withr::local_tempdir()
    for (name in names(files)) {
      dir.create(dirname(file.path(root, name)), recursive = TRUE, showWarnings = FALSE)
      writeLines(files[[name]], file.path(root, name))
    }
    container_limits(withr::local_tempfile(lines = groups), root)
  }
  nested <- c(
    `job/cpu.max` = "150000 100000", `job/step/cpu.max` = "max 100000",
    `job/memory.max` = "max", `job/step/memory.max` = "3000000000"
  )
  expect_equal(limits_under("0::/job/step", nested), list(cores = 1.5, bytes = 3e9))
  first_version <- c(
    `cpu,cpuacct/cpu.cfs_quota_us` = "50000", `cpu,cpuacct/cpu.cfs_period_us` = "100000",
    `memory/memory.limit_in_bytes` = "1000000000"
  )
  groups <- c("5:memory:/docker/abc", "4:cpu,cpuacct:/docker/abc")
  expect_equal(limits_under(groups, first_version), list(cores = 0.5, bytes = 1e9))
  expect_equal(limits_under(groups, replace(first_version, 1, "-1"))$cores, Inf)
  expect_equal(container_limits(tempfile()), list(cores = Inf, bytes = Inf))

  withr::defer(take_allowance())
  take_allowance(list(cores = 0.5, bytes = 1e9))
  ot_threads(2)
  expect_identical(ot_threads(), 1L)
  expect_equal(memory_budget(), 5e8)
})
