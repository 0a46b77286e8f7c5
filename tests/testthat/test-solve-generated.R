test_that("generated problems are solved, as their certificates prove", {
  seeds <- seq_len(as.integer(Sys.getenv("OTADAPT_PROBLEMS", "600")))
  faults <- lapply(seeds, function(seed) {
    faults <- tryCatch(generated_faults(seed), condition = conditionMessage)
    sprintf("seed %d, %s: %s", seed, rlang::names2(faults), faults)
  })
  expect_identical(unlist(faults), character())
})

test_that("the certificates reject wrong plans", {
  set.seed(1)
  cost <- matrix(runif(30), 5)
  expect_true("feasible" %in% exact_faults(ot_solve(1 - cost), cost))
  expect_true("marginals" %in% exact_faults(ot_solve(cost, a = 1:5), cost))
  expect_identical(entropic_faults(ot_solve(cost, entropy = 0.11), cost, 0.1), "gibbs")
  worst <- ot_solve(1 - cost)
  worst$objective <- sum(as.matrix(worst) * cost)
  linear <- function(mass) sum(mass * cost)
  expect_identical(
    penalised_faults(worst, linear, uniform(5), uniform(6), list(ot_solve(cost)), 1), "bound"
  )
})
