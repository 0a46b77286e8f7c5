test_that("bad arguments are named, with the place", {
  cost <- ot_cost(1:3, 1:4)
  for (entropy in 0:1) {
    expect_input_error(
      ot_solve(replace(cost, 8, NA), entropy = entropy), "`cost` is NA in row 2, column 3"
    )
    expect_input_error(
      ot_solve(replace(cost, 1, NaN), entropy = entropy), "is NaN in row 1, column 1"
    )
    expect_input_error(
      ot_solve(replace(cost, 12, -Inf), entropy = entropy), "-Inf in row 3, column 4"
    )
  }
  expect_input_error(ot_solve(replace(diag(400), 1:800, NA)), "`cost` is NA in row 1")
  expect_input_error(ot_solve(1:3), "`cost` must be a matrix")
  expect_input_error(ot_solve(cost[0, ]), "`cost` has no rows")
  expect_input_error(ot_solve(cost, a = 1), "`a` must be 3 numbers")
  expect_input_error(
    ot_solve(cost, b = c(1, -1, 1, NA)), "`b` is negative, missing or infinite at position 2, 4"
  )
  expect_input_error(ot_solve(cost, a = numeric(3)), "`a` is zero everywhere")
  expect_input_error(ot_solve(cost, entropy = -1), "`entropy` must be a number of at least 0")
  expect_input_error(ot_solve(cost, init = ot_solve(t(cost))), "`init` is a 4 x 3 plan")
  expect_input_error(ot_solve(cost, control = list()), "`control` must be made by")
  expect_input_error(ot_control(tolerance = 1), "Unknown argument: \"tolerance\"")
  expect_input_error(as.matrix(ot_solve(cost), sparse = TRUE), "Unknown argument")
})

test_that("a lazy cost gives the plan of the dense one, for every metric", {
  set.seed(1)
  x <- cloud(300, 3)
  y <- cloud(280, 3)
  for (metric in names(metrics)) {
    for (entropy in c(0, 0.05)) {
      lazy <- ot_solve(ot_cost(x, y, metric, lazy = TRUE), entropy = entropy)
      dense <- ot_solve(ot_cost(x, y, metric), entropy = entropy)
      expect_equal(lazy$objective, dense$objective, tolerance = 1e-8)
      if (entropy > 0 || metric != "manhattan") {
        expect_lt(sum(abs(as.matrix(lazy) - as.matrix(dense))), 1e-6)
      }
    }
  }
})

test_that("progress shows as a bar", {
  rlang::local_options(cli.progress_show_after = 0, cli.dynamic = FALSE)
  work <- function() {
    show <- progress_bar("Working")
    show(0.5)
    cli::cli_progress_update(force = TRUE, inc = 0, id = environment(show)$bar)
  }
  expect_match(capture_messages(work()), "Working.*49%", all = FALSE)
})
