# Solves that run side by side must stop together, free their memory and leave the threads usable.

test_that("comparisons stop at a time limit, on one thread or two", {
  skip_on_cran()
  set.seed(1)
  x <- cloud(20000, 10)
  many <- replicate(150, cloud(300, 5), simplify = FALSE)
  expected <- ot_distance(many[1:4])
  calls <- alist(
    ot_distance(many),
    ot_distance(list(x, x[1:2, ], -x)),
    ot_distance(x, x^2, entropy = 1),
    ot_distance(x, -x, slices = 1e5),
    ot_barycentre(list(x, x^2, -x)),
    ot_solve(ot_cost(x, -x, lazy = TRUE), mass = 0.5),
    ot_solve(ot_cost(x, -x, lazy = TRUE), entropy = 1, mass = 0.5)
  )
  for (call in calls) {
    for (threads in 1:2) {
      with_machine(threads = threads, {
        before <- ot_threads()
        expect_error(stopped_after(0.1, call), "time limit", label = deparse(call))
        expect_equal(c(machine()$blocks, ot_threads()), c(0, before))
        expect_identical(ot_distance(many[1:4]), expected)
      })
    }
  }
})

test_that("a long comparison shows its progress, and an error there stops it", {
  skip_on_cran()
  set.seed(2)
  clouds <- replicate(300, cloud(400, 5), simplify = FALSE)
  shown <- NULL
  bar <- function(task) {
    function(fraction) {
      shown <<- c(shown, fraction)
      if (length(shown) == 2L) stop("Seen enough")
    }
  }
  with_machine(threads = 2, with_internal("progress_bar", bar, {
    expect_error(ot_distance(clouds), "Seen enough")
  }))
  expect_true(shown[1] > 0 && shown[2] > shown[1] && shown[2] < 1)
})

test_that("a failed allocation in any job is an error", {
  set.seed(3)
  clouds <- replicate(12, cloud(80), simplify = FALSE)
  cost <- ot_cost(clouds[[1]], clouds[[2]])
  runs <- list(
    function() ot_distance(clouds),
    function() ot_distance(clouds, entropy = 1),
    function() ot_barycentre(clouds),
    function() ot_solve(cost, entropy = 1e-3, mass = 0.5)$potentials
  )
  on.exit(machine(fail_in = 0))
  for (run in runs) {
    expected <- run()
    # Only the main thread's allocations are counted, and the others may take all the jobs.
    for (failing in c(1, 20, 70, 100)) {
      machine(fail_in = failing)
      outcome <- tryCatch(run(), error = conditionMessage)
      if (machine()$fail_in > 0) next
      expect_match(outcome, "Can't allocate")
      expect_equal(machine()$blocks, 0)
    }
    machine(fail_in = 0)
    expect_identical(run(), expected)
  }
})
