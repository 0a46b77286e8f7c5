# The second tier of generated problems: large enough to be slow, and judged by their work too.
source(system.file("benchmarks", "families.R", package = "otadapt"), local = TRUE)

# Each round of the generator takes every family once, at a new size.
structured_rounds <- seq_len(as.integer(Sys.getenv("OTADAPT_LARGE_ROUNDS", "1")))

# These have few distinct rows, which are merged.
tied_families <- c("yes_no", "counts", "one_hot")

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
        expect_lt(work / usual, if (family %in% tied_families) 1 else 4, label = label)
        expect_lt(nrow(plan$trace), 30, label = label)
      }
    }
  }
})

test_that("a band of allowed pairs converges, though its potentials span many hundred entropies", {
  set.seed(1)
  cost <- ot_cost(cloud(1000), cloud(1000))
  banded <- replace(cost, row(cost) > col(cost) + 1, Inf)
  work <- work_of(plan <- ot_solve(banded, entropy = 0.1))
  expect_entropic_optimum(plan, banded, 0.1)
  expect_lt(work / length(cost), 3e4)
})

test_that("a marginal penalty far below the entropy takes only a few passes", {
  set.seed(1)
  cost <- ot_cost(cloud(300), cloud(320))
  for (rho in list(1e-6, 1e-8, 1e-14, c(1e-8, 1e-12), c(1e-12, 1), c(Inf, 1e-12))) {
    plan <- ot_solve(cost, entropy = 0.1, marginal_penalty = rho)
    expect_entropic_optimum(plan, cost, 0.1, rho = rep_len(rho, 2))
    expect_lt(nrow(plan$trace), 6)
  }
})

test_that("a plan that outgrows its room costs little more than one that fits", {
  for (round in structured_rounds) {
    size <- 2 * structured_size(round)
    for (family in c("gaussian", "clusters", "counts", "one_hot_jittered")) {
      lazy <- family_cost(family, size[1], size[2], lazy = TRUE)
      solve <- function(bytes) {
        rlang::with_options(ot_solve(lazy, entropy = 0.3), otadapt.memory_budget = bytes)
      }
      roomy <- work_of(solve(Inf))
      cramped <- work_of(plan <- solve(1300 * sum(size)))
      expect_entropic_optimum(plan, as.matrix(lazy), 0.3)
      expect_lt(cramped / roomy, 4, label = family)
    }
  }
})

test_that("the entropic map skips distant rows, and a row's image does not depend on its batch", {
  set.seed(1)
  x <- cloud(3001)
  y <- cloud(2000, 2, 1)
  rows <- rbind(cloud(2000, 2, 1), c(1e4, -1e6))
  for (metric in c("sqeuclidean", "euclidean", "manhattan")) {
    plan <- ot_solve(ot_cost(x, y, metric, lazy = TRUE), c(0, runif(3000)), entropy = 0.01)
    mover <- entropic_mover(x, plan$gibbs$source, 0.01, metric, 1)
    images <- move(mover, rows)
    exponents <- (plan$potentials$source - ot_cost(x, rows, metric)) / 0.01 + log(plan$a)
    weights <- exp(sweep(exponents, 2, apply(exponents, 2, max)))
    expect_lt(max(abs(images - crossprod(weights, x) / colSums(weights))[-2001, ]), 1e-8)
    expect_true(all(is.finite(images)))
    expect_identical(move(mover, rows[5, , drop = FALSE]), images[5, , drop = FALSE])
    expect_identical(move(mover, rows[1901:2001, ]), images[1901:2001, ])
    if (metric == "sqeuclidean") {
      diffuse <- replace(mover, "entropy", 100)
      expect_lt(work_of(move(mover, rows)), work_of(move(diffuse, rows)) / 3)
    }
  }
})

test_that("a map of many rows, in single precision, keeps six digits at every vector width", {
  set.seed(1)
  withr::defer(machine(level = machine()$levels))
  for (columns in c(2, 9)) {
    x <- 1e6 + rbind(cloud(10500, columns), 50 * cloud(5, columns))
    potential <- list(offset = 2 * x[, 1] - 2e6, shift = log(c(0, runif(10504))))
    mover <- entropic_mover(x, potential, 0.2, "sqeuclidean", 1)
    rows <- 1e6 + rbind(cloud(60, columns, 1), 30, 1e4)
    exponents <- (potential$offset - ot_cost(x, rows)) / 0.2 + potential$shift
    weights <- exp(sweep(exponents, 2, apply(exponents, 2, max)))
    wanted <- crossprod(weights, x - 1e6) / colSums(weights)
    for (level in seq_len(machine()$levels)) {
      machine(level = level)
      images <- move(mover, rows)
      expect_lt(max(abs(images - 1e6 - wanted)), 2e-5)
      expect_identical(move(mover, rows[c(61, 7), ]), images[c(61, 7), ])
    }
  }
})

test_that("a gradient in single precision still gives a true bound, and then a tight one", {
  set.seed(1)
  for (unit in c(1e-30, 1, 1e30)) {
    x <- unit * cloud(40, 33)
    y <- unit * cloud(50, 33, 0.5)
    solve <- function(...) {
      ot_solve(ot_cost(x, y), penalty = pen_laplacian(x, y, 1), control = ot_control(...))
    }
    best <- solve(tol_gap = 1e-8)
    expect_true(best$converged)
    rough <- solve(tol_gap = 1e-3)$trace
    expect_lte(max(rough$objective - rough$gap), best$objective * (1 + 1e-12))
  }
})

test_that("a stiff Laplacian without entropy takes few steps, whatever its weights and start", {
  set.seed(1)
  x <- cloud(150, 40)
  y <- cloud(130, 40, 0.5)
  cost <- ot_cost(x, y)
  graph <- function(points) (ot_cost(points, points) < 60) * (1 - diag(nrow(points)))
  graphs <- list(graph(x), graph(y))
  penalty <- pen_laplacian(x, y, 1e3, source_graph = graphs[[1]], target_graph = graphs[[2]])
  roughness <- function(graph, images, weights) {
    sum((graph * ot_cost(images, images))[weights > 0, weights > 0]) / 4 / length(weights)^2
  }
  for (a in list(uniform(150), proportions(c(0, exp(rnorm(149)))))) {
    b <- uniform(130)
    objective <- function(mass) {
      sum(mass * cost) + 1e3 * (roughness(graphs[[1]], mass %*% y / pmax(a, 1e-300), a) +
        roughness(graphs[[2]], crossprod(mass, x) / b, b))
    }
    solve <- function(tol_gap, ...) {
      ot_solve(cost, a, penalty = penalty, control = ot_control(tol_gap = tol_gap), ...)
    }
    rough <- solve(1e-2)
    fine <- solve(1e-3, init = rough)
    expect_identical(penalised_faults(rough, objective, a, b, list(fine), 100), character())
    expect_identical(penalised_faults(fine, objective, a, b, list(rough), 100), character())
    expect_lt(rough$iterations, 100)
    expect_lt(fine$iterations, 800)
    expect_lt(max(diff(fine$trace$objective)), 1e-12)
  }
})

test_that("partial transport and the divergence are unchanged by a thinned plan", {
  set.seed(1)
  x <- cloud(1100, 3)
  y <- cloud(1000, 3, 1)
  results <- function(bytes) {
    rlang::local_options(otadapt.memory_budget = bytes)
    plan <- ot_solve(ot_cost(x, y, lazy = TRUE), entropy = 0.5, mass = 0.7)
    c(plan$converged, plan$objective, ot_distance(x, y, entropy = 0.5))
  }
  expect_equal(results(2.7e6), results(Inf), tolerance = 1e-6)
})

test_that("a plan that is a mix of sparse vertices has the objective that is reported", {
  set.seed(1)
  x <- cloud(400, 10)
  y <- cloud(420, 10, 0.5)
  cost <- ot_cost(x, y)
  # A later step to a dense mix would overwrite any fault, so the solver is stopped early.
  for (steps in 2:12) {
    map <- suppressWarnings(
      ot_map(x, y, lambda_plan = max(cost) / 10, control = ot_control(max_iter = steps)),
      classes = "otadapt_warning_convergence"
    )
    plan <- as.matrix(map$plan)
    expect_equal(rowSums(plan), uniform(400), tolerance = 1e-10)
    expect_equal(sum(plan * cost), map$plan$transport_cost, tolerance = 1e-10)
  }
})
