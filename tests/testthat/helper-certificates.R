# Proofs, in plain R, that a plan is right. Each gives the names of the conditions that fail.

failing <- function(...) names(which(!vapply(list(...), isTRUE, NA)))

# Feasible masses and feasible potentials that are tight wherever there is mass prove optimality.
exact_faults <- function(plan, cost, a = uniform(nrow(cost)), b = uniform(ncol(cost)),
                         scale = max(abs(cost[is.finite(cost)]), 1e-300)) {
  mass <- as.matrix(plan)
  slack <- cost - outer(plan$potentials$source, plan$potentials$target, "+")
  failing(
    vertex = plan$converged && all(mass >= 0) && sum(mass > 0) < sum(dim(cost)),
    marginals = marginal_error(mass, a, b) < 1e-13,
    feasible = min(slack[a > 0, b > 0]) >= -1e-11 * scale,
    tight = sum((mass * abs(slack))[mass > 0]) <= 1e-11 * scale,
    objective = abs(sum((mass * cost)[mass > 0]) - plan$objective) <= 1e-12 * scale
  )
}

# Only one plan has both the Gibbs form and the marginals that its potentials call for.
entropic_faults <- function(plan, cost, entropy, a = uniform(nrow(cost)), b = uniform(ncol(cost)),
                            rho = c(Inf, Inf)) {
  mass <- as.matrix(plan)
  a <- a / sum(a)
  b <- b / sum(b)
  f <- plan$potentials$source
  g <- plan$potentials$target
  gibbs <- outer(a, b) * exp((outer(f, g, "+") - cost) / entropy)
  missed <- c(rowSums(mass) - a * exp(-f / rho[1]), colSums(mass) - b * exp(-g / rho[2]))
  failing(
    converged = plan$converged,
    marginals = sum(abs(missed[c(a, b) > 0])) <= 1.01e-8 * sum(mass) + 1e-120,
    gibbs = sum(abs(mass - gibbs)[outer(a, b) > 0]) <= 1e-7 * sum(mass) + 1e-120
  )
}

# The objective is the plan's own, and the bound under it holds for the `others`, which are plans.
penalised_faults <- function(plan, objective, a, b, others, scale) {
  mass <- as.matrix(plan)
  least <- min(vapply(others, function(other) objective(as.matrix(other)), 0))
  failing(
    converged = plan$converged,
    marginals = all(mass >= 0) && marginal_error(mass, a, b) < 1.01e-8,
    objective = abs(objective(mass) - plan$objective) <= 1e-9 * scale,
    bound = is.na(plan$gap) || plan$objective - plan$gap <= least + 1e-7 * scale
  )
}

expect_optimal <- function(...) expect_identical(exact_faults(...), character())

expect_entropic_optimum <- function(...) expect_identical(entropic_faults(...), character())
