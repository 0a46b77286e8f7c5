# Kinds of data on which a solver can be far slower than on Gaussian rows. The tests use them too.

# Each draws `n` rows of the source, or with `shift = 1` of the target.
point_families <- local({
  normal <- function(n, d) matrix(rnorm(n * d), n)
  gaussian <- function(n, shift, d = 3) normal(n, d) * (1 + shift / 2) + shift
  tied <- list(
    yes_no = function(n, shift) matrix(rbinom(3 * n, 1, 0.4 + 0.2 * shift), n),
    counts = function(n, shift) matrix(rpois(3 * n, 2 + shift), n),
    one_hot = function(n, shift) diag(10)[sample(10, n, TRUE, (1:10)^shift), ],
    zero_inflated = function(n, shift) matrix(rexp(3 * n) * (runif(3 * n) < 0.2 + 0.1 * shift), n)
  )
  jittered <- lapply(tied, function(draw) {
    function(n, shift) {
      rows <- draw(n, shift)
      rows + 1e-9 * normal(n, ncol(rows))
    }
  })
  c(list(gaussian = gaussian), tied, setNames(jittered, paste0(names(tied), "_jittered")), list(
    grid = function(n, shift) arrayInd(seq_len(n), rep(ceiling(sqrt(n)), 2)) * (1 + shift / 3),
    sorted = function(n, shift) cbind(sort(gaussian(n, shift, 1)), gaussian(n, shift, 2)),
    thin = function(n, shift) normal(n, 2) * rep(c(1, 1e-3), each = n) + shift,
    clusters = function(n, shift) 20 * diag(5)[sample(5, n, TRUE, (1:5)^shift), 1:3] + normal(n, 3),
    cauchy = function(n, shift) matrix(rcauchy(2 * n), n) + shift,
    log_normal = function(n, shift) exp(2 * normal(n, 3) + shift)
  ))
})

# Each changes the matrix of squared distances between Gaussian rows.
matrix_families <- list(
  band = function(cost) {
    replace(cost, abs(row(cost) / nrow(cost) - col(cost) / ncol(cost)) > 0.02, Inf)
  },
  power_50 = function(cost) (cost / max(cost))^25
)

family_cost <- function(family, n, m = n, lazy = FALSE) {
  if (family %in% names(matrix_families)) {
    return(matrix_families[[family]](family_cost("gaussian", n, m)))
  }
  draw <- point_families[[family]]
  ot_cost(draw(n, 0), draw(m, 1), lazy = lazy)
}
