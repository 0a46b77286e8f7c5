# Partial transport runs through the ordinary solvers' routines, which read the problem's `mass`.

check_partial <- function(problem, call) {
  if (!is_partial(problem)) {
    return(invisible())
  }
  if (!is.null(problem$penalty) || any(is.finite(problem$marginal_penalty))) {
    other <- if (is.null(problem$penalty)) "marginal_penalty" else "penalty"
    fail("A {.arg mass} below 1 can't be combined with a {.arg {other}}.", call)
  }
  if (problem$mass < least_mass) fail("{.arg mass} must be at least {least_mass}.", call)
}

# Less would be lost among the weights that the entropic solver counts as none.
least_mass <- 1e-100

# For a problem or a plan. Plans of the first format have no `mass`.
is_partial <- function(x) isTRUE(x[["mass"]] < 1)
