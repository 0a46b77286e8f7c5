# However a compiled routine ends, it must free its memory and leave the package usable.

test_that("every long call stops at a time limit, whenever that falls", {
  skip_on_cran()
  set.seed(1)
  x <- cloud(12000, 20)
  few <- x[1:1500, ]
  labels <- rep_len(1:5, 1500)
  cost <- ot_cost(few, few + 1) / 100
  strict <- ot_control(tol_gap = 1e-13, max_iter = 30)
  fit <- ot_adapt(few, few + 1, labels, "sinkhorn")
  picture <- array(runif(3e6), c(1000, 1000, 3))
  calls <- alist(
    ot_solve(ot_cost(x, x + 1, lazy = TRUE)),
    ot_solve(ot_cost(x, x + 1, lazy = TRUE), entropy = 1),
    ot_solve(cost, entropy = 1e-3, penalty = pen_group_lasso(labels, 10), control = strict),
    ot_solve(cost, penalty = pen_laplacian(few, few, 1e4), control = strict),
    ot_map(few, exp(few), "rbf", lambda_plan = 1e-3, control = strict),
    ot_tune(few, exp(few), labels, "lpl1"),
    ot_transform(fit, x[rep(1:12000, 10), ], to = "source"),
    ot_blend(picture, 1 - picture, picture[, , 1] > 0.01, method = "kernel_map"),
    nearest(x, x)
  )
  for (call in calls) {
    for (seconds in c(0.02, 0.1, 0.3)) {
      expect_error(stopped_after(seconds, call), "time limit", label = deparse(call)[1])
      expect_equal(machine()$blocks, 0)
    }
  }
  expect_optimal(ot_solve(cost[1:300, 1:300]), cost[1:300, 1:300])
})

test_that("a failed allocation is an error, wherever it comes", {
  data <- blobs(40, 35)
  x <- cloud(300, 40)
  picture <- array(runif(1200), c(20, 20, 3))
  adapt <- function(method) function() predict(ot_adapt(kind ~ ., data$source, data$target, method))
  runs <- c(lapply(all_methods, adapt), list(
    function() ot_solve(ot_cost(x, x + 1))$support,
    function() ot_distance(x[, 1], x[, 2]),
    function() ot_blend(picture, 1 - picture, picture[, , 1] > 0.3)
  ))
  on.exit(machine(fail_in = 0))
  for (run in runs) {
    machine(fail_in = 0)
    expected <- run()
    allocations <- -machine()$fail_in
    outcomes <- vapply(unique(round(seq(1, allocations, length.out = 60))), function(failing) {
      machine(fail_in = failing)
      paste(tryCatch(class(run())[1], error = conditionMessage), machine()$blocks)
    }, "")
    expect_match(outcomes, "^Can't allocate .* 0$")
    expect_identical(run(), expected)
  }
})
