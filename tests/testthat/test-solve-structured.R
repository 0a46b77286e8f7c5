# The second tier of generated problems: large enough to be slow, and judged by their work too.
source(system.file("benchmarks", "families.R", package = "otadapt"), local = TRUE)

# Each round of the generator takes every family once, at a new size.
structured_rounds <- seq_len(as.integer(Sys.getenv("OTADAPT_LARGE_ROUNDS", "1")))

structured_size <- function(round) {
  set.seed(round)
  n <- if (round == 1) 1000 else round(10^runif(1, 3, 4))
  c(n, if (round %% 2 == 0) n else round(n * runif(1, 0.8, 1.2)))
}

test_that("no structure costs the exact solver much more than Gaussian rows do", {
  for (round in structured_rounds) {
    size <- structured_size(round)
    usual <- work_of(ot_solve(family_cost("gaussian", size[1], size[2])))
    for (family in c(names(point_families), names(matrix_families))) {
      given <- family_cost(family, size[1], size[2], lazy = TRUE)
      cost <- as.matrix(given)
      for (form in unique(list(given, cost))) {
        label <- paste(family, class(form)[1], "in round", round)
        work <- work_of(plan <- ot_solve(form))
        expect_identical(exact_faults(plan, cost), character(), label = label)
        # A power of 50 is solved twice: the first plan shows at which scale precision is needed.
        expect_lt(work / usual, if (family == "power_50") 8 else 4, label = label)
        expect_lt(nrow(plan$trace), 30, label = label)
      }
    }
  }
})
