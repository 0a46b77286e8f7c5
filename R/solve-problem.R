#' Solve an optimal transport problem
#'
#' Finds the plan \eqn{P \ge 0} that minimises
#' \deqn{\langle P, C \rangle + \mathrm{entropy} \, KL(P \mid a b^T) + \eta \, \Omega(P) +
#'   \rho_1 KL(P 1 \mid a) + \rho_2 KL(P^T 1 \mid b),}{
#'   <P, C> + entropy KL(P | a b') + eta Omega(P) + rho[1] KL(P 1 | a) + rho[2] KL(P' 1 | b),}
#' where \eqn{KL(u \mid v) = \sum u \log(u / v) - u + v}{KL(u | v) = sum(u log(u / v) - u + v)},
#' \eqn{\eta \, \Omega}{eta Omega} is the `penalty` and \eqn{\rho}{rho} is `marginal_penalty`. By
#' default only the first term is left, and the row and column sums must equal `a` and `b`.
#' The arguments state the problem, and the package picks the algorithm.
#'
#' With `entropy = 0` the plan is exact and sparse: a permutation, for equal sizes and uniform
#' weights. A network simplex finds it on a shortlist of pairs, and checks it against all the
#' others. Beyond the cost, it needs memory in proportion to the number of rows and columns, and
#' at most 32 MB for a coarse copy. Equal rows are merged first, points on a line need only a sort,
#' and a small assignment is solved by augmenting paths.
#'
#' With `entropy > 0` the plan is smooth, and is stored as its potentials. One solver, which
#' combines Sinkhorn's iteration with Newton steps, is stable at any entropy, scale or offset.
#' Beyond the cost, it needs less memory than one more such matrix. Between points in up to 12
#' columns it skips distant pairs, which hold at most a thousandth of `tol_marginal`.
#'
#' With a `penalty`, a conditional gradient method solves a sequence of such problems, each from
#' the last, until the gap proves the objective close to the optimum. A stiff Laplacian or
#' map without entropy takes accelerated projected gradient steps, with the same proof. Either needs
#' up to four matrices of the size of the cost, lazy or not, and the Laplacian about seven copies of
#' its points. While the gap is large, those two take gradients in single precision, and the gap
#' allows for that.
#'
#' Under a lazy cost, both solvers need memory in proportion to the number of rows and columns, plus
#' at most 270 MB for an entropic plan; a larger plan is steered by a sample of its entries.
#' A problem may have up to 1e12 pairs; [ot_threads()] describes the memory budget.
#'
#' @section Partial transport:
#' With `mass` below 1, only that much moves, and the dearest points stay behind. The objective is
#' \eqn{\langle P, C \rangle + \mathrm{entropy} \, KL(P \mid a b^T)}{<P, C> + entropy KL(P | a b')},
#' subject to \eqn{P 1 \le a}{P 1 <= a}, \eqn{P^T 1 \le b}{P' 1 <= b} and
#' \eqn{\sum P = \mathrm{mass}}{sum(P) = mass}, where `a` and `b` each sum to 1. It takes no
#' `penalty` or `marginal_penalty`. The potentials are those described in [ot_plan], and a point
#' that keeps some of its weight has the largest of its side. So for an exact plan the dual value,
#' \eqn{\langle a, f \rangle + \langle b, g \rangle - (1 - \mathrm{mass}) (\max f + \max g)}{
#' <a, f> + <b, g> - (1 - mass) (max f + max g)}, equals the objective, which proves it optimal. The
#' maxima are over points of positive weight.
#'
#' @param cost A numeric matrix, or a lazy cost from [ot_cost()]. `Inf` forbids a pair.
#' @param a,b Non-negative numeric weights for the rows and the columns of `cost`, uniform by
#'   default. With hard marginals each is normalised to sum to 1, so counts will do; if
#'   either is relaxed, both stand as given.
#' @param entropy A number of at least 0, in the units of `cost`.
#' @param penalty `NULL`, or one of the [penalties].
#' @param marginal_penalty One positive number, or two for the rows and the columns. `Inf` makes a
#'   marginal hard. A finite value relaxes it, so that dear mass can stay behind, and needs
#'   `entropy > 0`.
#' @param init An earlier `ot_plan` of the same size to start from, or `NULL`. It changes the time
#'   taken, not the optimum.
#' @param control Stopping rules, from [ot_control()].
#' @param mass A number above 0 and at most 1: the share of the mass that moves.
#' @return An `ot_plan`; see [ot_plan] for its contents. A solver that stops short warns, and sets
#'   `$converged` to `FALSE`.
#' @examples
#' cost <- ot_cost(c(0, 1, 2), c(0.5, 3))
#' exact <- ot_solve(cost)
#' exact
#' as.data.frame(exact)
#'
#' # The potentials prove it optimal: no pair costs less than their sum.
#' min(cost - outer(exact$potentials$source, exact$potentials$target, "+"))
#'
#' as.matrix(ot_solve(cost, b = c(3, 1), entropy = 1))
#'
#' # Partial transport leaves the outlier where it is.
#' as.data.frame(ot_solve(ot_cost(c(0, 1, 50), c(0.5, 2, 3)), mass = 2 / 3))
#' @export
ot_solve <- function(cost, a = NULL, b = NULL, entropy = 0, penalty = NULL, marginal_penalty = Inf,
                     init = NULL, control = ot_control(), mass = 1) {
  call <- environment()
  if (!inherits(cost, "ot_lazy_cost")) cost <- check_cost_matrix(cost, call)
  problem <- new_problem(
    cost,
    a = check_weights(a, nrow(cost), "a", call),
    b = check_weights(b, ncol(cost), "b", call),
    entropy = check_number(entropy, "entropy", call, min = 0),
    penalty = check_penalty(penalty, dim(cost), call),
    marginal_penalty = check_marginal_penalty(marginal_penalty, "marginal_penalty", call),
    mass = check_number(mass, "mass", call, above = 0, max = 1)
  )
  check_partial(problem, call)
  control <- check_made_by(control, "ot_control", "ot_control", "control", call)
  with_points(solve_problem(problem, check_init(init, dim(cost), call), control, call), cost)
}

check_cost_matrix <- function(cost, call) {
  if (is.null(dim(cost))) {
    fail("{.arg cost} must be a matrix, such as {.fn ot_cost} gives, not {describe(cost)}.", call)
  }
  as_numeric_matrix(cost, "cost", call)
}

check_marginal_penalty <- function(x, arg, call) {
  x <- without_class(x)
  if (!is.numeric(x) || !length(x) %in% 1:2 || !isTRUE(all(x > 0))) {
    fail("{.arg {arg}} must be one or two positive numbers, not {describe(x)}.", call)
  }
  x
}

check_init <- function(init, size, call) {
  if (is.null(init)) {
    return(NULL)
  }
  init <- upgrade(check_made_by(init, "ot_plan", "ot_solve", "init", call), call)
  if (!identical(dim(init), size)) {
    fail(paste(
      "{.arg init} is a {nrow(init)} x {ncol(init)} plan,",
      "but {.arg cost} is {size[1]} x {size[2]}."
    ), call)
  }
  init
}

new_problem <- function(cost, a, b, entropy = 0, penalty = NULL, marginal_penalty = Inf,
                        mass = 1) {
  marginal_penalty <- rep_len(as.double(marginal_penalty), 2L)
  if (all(marginal_penalty == Inf)) {
    a <- normalise(a)
    b <- normalise(b)
  }
  list(
    cost = cost, a = a, b = b, entropy = entropy, penalty = penalty,
    marginal_penalty = marginal_penalty, mass = mass
  )
}

solve_problem <- function(problem, init, control, call) {
  if (problem$entropy == 0 && any(is.finite(problem$marginal_penalty))) {
    fail("A finite {.arg marginal_penalty} needs {.code entropy > 0}.", call)
  }
  check_size(dim(problem$cost), needs_only_sorting(problem), call)
  solver <- if (problem$entropy == 0) solve_exact else solve_entropic
  if (isTRUE(problem$penalty$eta > 0)) solver <- solve_penalised
  warn_if_short(solver(problem, init, control, call))
}

# Every pair is priced several times, so beyond this a solve would take many hours.
most_pairs <- 1e12

check_size <- function(size, by_sorting, call) {
  delayedAssign("what", sprintf("A %d x %d problem", size[1L], size[2L]))
  way_out <- "Fit on fewer rows. {.fn ot_transform} and {.fn predict} then take any number."
  if (prod(size) > most_pairs && !by_sorting) {
    fail(c("{what} is past the limit of {most_pairs} pairs.", i = way_out), call, "memory")
  }
  bytes_per_row <- if (by_sorting) 150 else 1200
  if (sum(size) > 1000) check_memory(bytes_per_row * sum(size), what, way_out, call)
}

# The message is plain text, since formatting it with cli would take longer than a small solve.
warn_if_short <- function(plan, advice = NULL) {
  if (!plan$converged) {
    warning(warningCondition(class = "otadapt_warning_convergence", paste0(
      sprintf("The solver stopped short, at iteration %.0f. ", plan$iterations),
      sprintf("The marginal error is %.3g", plan$marginal_error),
      if (!is.na(plan$gap)) sprintf(", the gap %.3g", plan$gap),
      ".\n", advice %||% "`ot_control()` sets the tolerances and `max_iter`."
    )))
  }
  plan
}

# The values of the solvers' `solve_status`.
statuses <- c("solved", "stopped short", "infeasible", "invalid cost")

check_status <- function(status, problem, call) {
  switch(statuses[status + 1L],
    "infeasible" = fail(c(
      "No plan is possible: the forbidden pairs leave some mass with nowhere to go.",
      i = "{.code Inf} in {.arg cost} forbids a pair."
    ), call, "infeasible"),
    "invalid cost" = {
      cost <- cost_matrix(problem$cost, call)
      place <- arrayInd(which.max(is.na(cost) | cost == -Inf), dim(cost))
      fail("{.arg cost} is {cost[place]} in row {place[1]}, column {place[2]}.", call)
    }
  )
}
