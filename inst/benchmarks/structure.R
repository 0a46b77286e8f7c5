# Times the solvers on structured data, and as the rows double. Costs are lazy where they can be.
# Usage: Rscript structure.R [exact] [sinkhorn]
source("common.R")
source("families.R")

wanted <- function(part) length(chosen) == 0 || part %in% chosen

solve_seconds <- function(cost, runs, entropy = 0) {
  force(cost)
  solve <- function() stopifnot(ot_solve(cost, entropy = entropy)$converged)
  min(replicate(runs, timed(solve)$seconds))
}

exact_seconds <- function(family, rows, lazy) {
  set.seed(1)
  solve_seconds(family_cost(family, rows, lazy = lazy), 2)
}

# Each family is set beside Gaussian rows of the same size, in the same form.
exact_rows <- function(families, rows, lazy) {
  half <- vapply(families, exact_seconds, 0, rows / 2, lazy)
  seconds <- vapply(families, exact_seconds, 0, rows, lazy)
  data.frame(
    form = if (lazy) "points" else "matrix", family = families, rows, seconds,
    over_gaussian = seconds / seconds[["gaussian"]], doubling = seconds / half
  )
}

if (wanted("exact")) {
  record(rbind(
    exact_rows(names(point_families), 8000, TRUE),
    exact_rows(c("gaussian", names(matrix_families)), 2500, FALSE)
  ), "structure")
}
if (wanted("sinkhorn")) {
  set.seed(1)
  centres <- matrix(rnorm(50, sd = 2), 5)
  draw <- function(n) centres[sample(5, n, TRUE), ] + matrix(rnorm(10 * n), n)
  rows <- c(3500L, 7000L, 14000L, 28000L)
  seconds <- vapply(rows, function(n) {
    solve_seconds(ot_cost(draw(n), draw(n) + 0.5, lazy = TRUE), if (n < 1e4) 2 else 1, entropy = 2)
  }, 0)
  doubling <- seconds / c(NA, head(seconds, -1))
  record(data.frame(rows, seconds, doubling), "sinkhorn-growth")
}
