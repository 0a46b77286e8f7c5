# A problem with ties, duplicates, clusters, uneven or zero weights, and forbidden or huge entries,
# at any scale. Small sizes cover every remainder of every vector width. Where the cost is one
# between points, `$given` may be its lazy form.
awkward_problem <- function(seed, sizes = 1:40) {
  set.seed(seed)
  n <- sample(sizes, 1)
  m <- if (runif(1) < 0.3) n else sample(sizes, 1)
  unit <- 10^(runif(1, -150, 150) * (runif(1) < 0.6))
  given <- awkward_cost(n, m, unit)
  cost <- as.matrix(given)
  problem <- list(
    given = given, cost = cost, a = awkward_weights(n), b = awkward_weights(m),
    scale = max(abs(cost), 1e-200)
  )
  if (runif(1) < 0.4) {
    needed <- as.matrix(ot_solve(matrix(runif(n * m), n), problem$a, problem$b)) > 0
    blocked <- !needed & runif(n * m) < runif(1)
    problem$cost[blocked] <- problem$scale * sample(c(Inf, Inf, 1e12, 1e100), 1)
    problem$given <- problem$cost
  }
  problem
}

awkward_cost <- function(n, m, unit) {
  d <- sample(c(1, 1:4, 9), 1)
  x <- cloud(n, d)
  y <- cloud(m, d)
  between <- function(x, y, metric = sample(names(metrics), 1, prob = c(4, 1, 1, 1))) {
    unit <- if (metric == "sqeuclidean") sqrt(unit) else min(unit, 1e140)
    ot_cost(unit * x, unit * y, metric, lazy = runif(1) < 0.5)
  }
  switch(sample(7, 1),
    between(x, y),
    unit * (matrix(runif(n * m), n) - 0.5),
    unit * matrix(sample(0:3, n * m, TRUE), n),
    between(round(x), round(y)),
    between(x + 30 * (runif(n) < 0.3), y + 30 * (runif(m) < 0.6)),
    between(x, y + 100),
    between(x[sample(n, n, TRUE), , drop = FALSE], x[sample(n, m, TRUE), , drop = FALSE])
  )
}

awkward_weights <- function(count) {
  weights <- switch(sample(4, 1),
    rep(1, count),
    runif(count),
    sample(0:3, count, TRUE),
    exp(10 * rnorm(count))
  )
  proportions(replace(weights, 1, weights[1] + all(weights == 0)))
}

# Solves one problem exactly, with entropy, and in one further way, at any vector width.
generated_faults <- function(seed) {
  p <- awkward_problem(seed, if (seed %% 50 == 0) 250:500 else 1:40)
  solve <- function(...) ot_solve(p$given, p$a, p$b, ...)
  entropy <- p$scale * 10^runif(1, -6, 1)
  further_faults <- list(relaxed_faults, class_faults, quadratic_faults)[[seed %% 3 + 1]]
  with_machine(level = sample(machine()$levels, 1), c(
    exact = exact_faults(solve(), p$cost, p$a, p$b, p$scale),
    entropic = entropic_faults(solve(entropy), p$cost, entropy, p$a, p$b),
    if (seed %% 50 > 0) further_faults(p, solve)
  ))
}

relaxed_faults <- function(p, solve) {
  entropy <- p$scale * 10^runif(1, -3, 1)
  rho <- replace(p$scale * 10^runif(2, -1, 2), sample(0:2, 1), Inf)
  c(
    relaxed = entropic_faults(
      solve(entropy, marginal_penalty = rho), p$cost, entropy, p$a, p$b, rho
    )
  )
}

unpenalised <- function(p, entropy, mass) {
  sum((mass * p$cost)[mass > 0]) + entropy * divergence(mass, outer(p$a, p$b))
}

class_faults <- function(p, solve) {
  labels <- c(1, sample(c(1:3, NA), length(p$a) - 1, TRUE))
  entropy <- p$scale * 10^runif(1, -2, 0) * (runif(1) < 0.7)
  eta <- p$scale * 10^runif(1, -3, 0)
  convex <- runif(1) < 0.7
  penalty <- if (convex) pen_group_lasso(labels, eta) else pen_lpl1(labels, eta)
  objective <- function(mass) {
    value <- if (convex) group_lasso_value(mass, labels) else lpl1_value(mass, labels, 0.5, 1e-3)
    unpenalised(p, entropy, mass) + eta * value
  }
  # Splitting, for the group lasso without entropy, may run out of iterations on such weights. It
  # must then warn, and its plan and its gap must still be right.
  solve_to <- function(tol_gap, init = NULL) {
    warned <- FALSE
    plan <- withCallingHandlers(
      solve(entropy, penalty, init = init, control = ot_control(tol_gap = tol_gap)),
      otadapt_warning_convergence = function(warning) {
        warned <<- convex && entropy == 0
        if (warned) invokeRestart("muffleWarning")
      }
    )
    replace(plan, "converged", xor(plan$converged, warned))
  }
  rough <- solve_to(1e-2)
  fine <- solve_to(NULL, rough)
  c(classes = c(
    penalised_faults(rough, objective, p$a, p$b, list(fine), p$scale),
    penalised_faults(fine, objective, p$a, p$b, list(rough), p$scale)
  ))
}

quadratic_faults <- function(p, solve) {
  eta <- p$scale * 10^runif(1, -2, 1)
  squares <- pen_custom(function(mass) sum(mass^2), function(mass) 2 * mass, eta, convex = TRUE)
  objective <- function(mass) unpenalised(p, 0, mass) + eta * sum(mass^2)
  plan <- solve(0, squares, control = ot_control(tol_gap = 1e-2))
  c(quadratic = penalised_faults(plan, objective, p$a, p$b, list(solve()), p$scale))
}
