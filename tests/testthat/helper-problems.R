options(cli.progress_show_after = Inf)

cloud <- function(n, d = 2, shift = 0) matrix(rnorm(n * d), n) + shift

# Optima from a generic convex solver, good to 1e-7 in the objective and 1e-4 in the plan.
reference_cases <- function(kind) {
  skip_if_not_installed("jsonlite")
  cases <- jsonlite::read_json(
    test_path("fixtures", "cases.json"),
    simplifyVector = TRUE, simplifyDataFrame = FALSE
  )
  cases <- lapply(Filter(function(case) case$kind == kind, cases), function(case) {
    case$marginal_penalty <- replace(
      as.double(case$marginal_penalty), is.na(case$marginal_penalty), Inf
    )
    case
  })
  stopifnot(length(cases) > 0)
  cases
}

marginal_error <- function(plan, a, b) {
  sum(abs(rowSums(plan) - a / sum(a))) + sum(abs(colSums(plan) - b / sum(b)))
}

uniform <- function(count) rep(1 / count, count)

# Feasible masses and feasible potentials that are tight wherever there is mass prove optimality.
expect_optimal <- function(plan, cost, a = uniform(nrow(cost)), b = uniform(ncol(cost)),
                           scale = max(abs(cost[is.finite(cost)]), 1e-300)) {
  mass <- as.matrix(plan)
  slack <- cost - outer(plan$potentials$source, plan$potentials$target, "+")
  expect_true(plan$converged && all(mass >= 0) && sum(mass > 0) < sum(dim(cost)))
  expect_lt(marginal_error(mass, a, b), 1e-13)
  expect_gte(min(slack[a > 0, b > 0]), -1e-11 * scale)
  expect_lte(sum((mass * abs(slack))[mass > 0]), 1e-11 * scale)
}

# Only one plan has both the marginals and the Gibbs form.
expect_entropic_optimum <- function(plan, cost, entropy, a = uniform(nrow(cost)),
                                    b = uniform(ncol(cost))) {
  mass <- as.matrix(plan)
  product <- outer(a / sum(a), b / sum(b))
  exponent <- (outer(plan$potentials$source, plan$potentials$target, "+") - cost) / entropy
  expect_true(plan$converged)
  expect_lt(marginal_error(mass, a, b), 1.01e-8)
  expect_lt(sum(abs(mass - product * exp(exponent))[product > 0]), 1e-7)
}

# A problem with ties, clusters, uneven or zero weights, and forbidden or huge entries, at any
# scale.
awkward_problem <- function(seed, sizes = 1:40) {
  set.seed(seed)
  n <- sample(sizes, 1)
  m <- if (runif(1) < 0.3) n else sample(sizes, 1)
  d <- sample(4, 1)
  x <- cloud(n, d)
  y <- cloud(m, d)
  cost <- switch(sample(6, 1),
    ot_cost(x, y),
    matrix(runif(n * m), n) - 0.5,
    matrix(sample(0:3, n * m, TRUE), n),
    ot_cost(round(x), round(y), "manhattan"),
    ot_cost(x + 30 * (runif(n) < 0.3), y + 30 * (runif(m) < 0.6)),
    ot_cost(x, y + 100)
  ) * 10^sample(c(0, 0, 0, -150, -20, 20, 150), 1)
  weights <- function(count) {
    values <- switch(sample(4, 1),
      rep(1, count),
      runif(count),
      sample(0:3, count, TRUE),
      exp(10 * rnorm(count))
    )
    replace(values, 1, values[1] + all(values == 0))
  }
  problem <- list(cost = cost, a = weights(n), b = weights(m), scale = max(abs(cost), 1e-200))
  if (runif(1) < 0.5) {
    needed <- as.matrix(ot_solve(matrix(runif(n * m), n), problem$a, problem$b)) > 0
    blocked <- !needed & runif(n * m) < runif(1)
    problem$cost[blocked] <- problem$scale * sample(c(Inf, Inf, 1e12, 1e100), 1)
  }
  problem
}

with_machine <- function(code, level = NULL, threads = NULL) {
  before <- machine()
  on.exit(machine(before$threads, before$levels))
  machine(threads, level)
  code
}

# Three classes, and a target that is a stretched and shifted fresh sample.
blobs <- function(n = 60, m = 45, seed = 1) {
  set.seed(seed)
  draw <- function(count) {
    class <- rep_len(1:3, count)
    data.frame(
      u = c(0, 4, 0)[class] + rnorm(count, sd = 0.5),
      v = c(0, 0, 4)[class] + rnorm(count, sd = 0.5),
      w = rnorm(count, sd = 0.5), kind = factor(c("a", "b", "c")[class])
    )
  }
  source <- draw(n)
  target <- draw(m)
  target$u <- 1.2 * target$u + 3
  target$v <- target$v + 3
  list(source = source, target = target, x = as.matrix(source[1:3]), y = as.matrix(target[1:3]))
}

all_methods <- known_methods()

expect_input_error <- function(code, pattern) {
  error <- expect_error(code, class = "otadapt_error")
  expect_match(gsub("\\s+", " ", cli::ansi_strip(conditionMessage(error))), pattern, fixed = TRUE)
}

# Whether a time limit stops the code, which must otherwise run for much longer.
expect_interruptible <- function(code) {
  on.exit(setTimeLimit())
  expect_error(
    {
      setTimeLimit(elapsed = 0.3)
      code
    },
    "time limit"
  )
}

skip_without_data <- function(name) {
  skip_if_not(dir.exists(file.path(Sys.getenv("OTADAPT_DATA"), name)), "no real data")
}

# Draws on a scratch device, and returns how many drawing operations were recorded.
drawn <- function(code) {
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  grDevices::dev.control("enable")
  before <- graphics::par("mfrow", "mar", "oma")
  code
  expect_equal(graphics::par("mfrow", "mar", "oma"), before)
  length(grDevices::recordPlot()[[1]])
}

# Runs `code` with another function in place of one of the package's own.
with_internal <- function(name, replacement, code) {
  original <- get(name, asNamespace("otadapt"))
  on.exit(utils::assignInNamespace(name, original, "otadapt"))
  utils::assignInNamespace(name, replacement, "otadapt")
  code
}
