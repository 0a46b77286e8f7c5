# Proofs, in plain R, that a partial plan is right.

# The dual value at the plan's potentials, but for the entropy's term.
partial_dual <- function(plan, a, b, mass) {
  f <- plan$potentials$source[a > 0]
  g <- plan$potentials$target[b > 0]
  sum(a[a > 0] * (f - max(f))) + sum(b[b > 0] * (g - max(g))) + mass * (max(f) + max(g))
}

overflow <- function(values, a, b) {
  sum(pmax(rowSums(values) - a, 0)) + sum(pmax(colSums(values) - b, 0))
}

# A feasible plan and feasible potentials of equal value prove each other optimal.
partial_exact_faults <- function(plan, cost, mass, a = uniform(nrow(cost)), b = uniform(ncol(cost)),
                                 scale = max(abs(cost[is.finite(cost)]), 1e-300)) {
  values <- as.matrix(plan)
  slack <- cost - outer(plan$potentials$source, plan$potentials$target, "+")
  objective <- sum((values * cost)[values > 0])
  failing(
    vertex = plan$converged && all(values >= 0) && sum(values > 0) < sum(dim(cost)),
    marginals = overflow(values, a, b) + abs(sum(values) - mass) < 1e-10 * mass,
    feasible = min(slack[a > 0, b > 0]) >= -1e-11 * scale,
    dual = abs(objective - partial_dual(plan, a, b, mass)) <= 1e-10 * scale,
    objective = abs(objective - plan$objective) <= 1e-10 * scale * mass
  )
}

# The optimum is the one Gibbs plan in which each point is full, or has its side's top potential.
partial_entropic_faults <- function(plan, cost, entropy, mass, a = uniform(nrow(cost)),
                                    b = uniform(ncol(cost))) {
  values <- as.matrix(plan)
  f <- plan$potentials$source
  g <- plan$potentials$target
  gibbs <- outer(a, b) * exp((outer(f, g, "+") - cost) / entropy)
  missed <- function(weights, sums, potential) {
    headroom <- (max(potential[weights > 0]) - potential) / entropy
    sum(abs(pmin(weights - sums, weights * headroom))[weights > 0])
  }
  objective <- sum((values * cost)[values > 0]) + entropy * divergence(values, outer(a, b))
  size <- max(abs(cost[values > 1e-20 * mass])) + entropy * (1 - log(min(a[a > 0], b[b > 0])))
  failing(
    converged = plan$converged,
    mass = abs(sum(values) - mass) <= 1e-10 * mass,
    marginals = missed(a, rowSums(values), f) + missed(b, colSums(values), g) <= 3e-8 * mass + 1e-9,
    gibbs = sum(abs(values - gibbs)[outer(a, b) > 0]) <= 1e-7 * mass,
    objective = abs(objective - plan$objective) <= 1e-9 * size,
    gap = plan$gap <= 1e-6 * size
  )
}

generated_partial_faults <- function(seed) {
  p <- awkward_problem(seed, if (seed %% 50 == 0) 250:400 else 1:40)
  mass <- sample(c(runif(2), 0.5, 1e-6, 1 - 1e-6), 1)
  entropy <- p$scale * 10^runif(1, -6, 1)
  solve <- function(...) ot_solve(p$given, p$a, p$b, ..., mass = mass)
  with_machine(level = sample(machine()$levels, 1), c(
    exact = partial_exact_faults(solve(), p$cost, mass, p$a, p$b, p$scale),
    entropic = partial_entropic_faults(solve(entropy), p$cost, entropy, mass, p$a, p$b)
  ))
}
