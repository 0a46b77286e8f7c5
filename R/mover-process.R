# Batch effects that change smoothly between anchors, as a Gaussian process.
#
# Batch b's means at the anchors are mu + delta_b + noise. Each column of delta_b has the covariance
# constant + amplitude * kernel, and the noise has variance 1 / count, both in units of the column's
# variance within populations.

# A constant so large that a batch's overall shift costs nothing.
free_shift <- 10

effect_process <- function(counts, kernel, amplitude, constant = 0) {
  prior <- constant + amplitude * kernel
  precisions <- lapply(counts, function(count) {
    roots <- tcrossprod(sqrt(count))
    roots * small_inverse(diag(length(count)) + roots * prior)
  })
  list(
    kernel = kernel, prior = prior, precisions = precisions,
    covariance = small_inverse(add_up(precisions))
  )
}

small_inverse <- function(x) row_products(inverse_root(x, 0))

# Generalised least squares for the `centres` mu, and the posterior means of the `effects`.
local_effects <- function(process, means) {
  centres <- multiply(process$covariance, add_up(Map(multiply, process$precisions, means)))
  scores <- Map(multiply, process$precisions, lapply(means, `-`, centres))
  list(centres = centres, scores = scores, effects = lapply(scores, multiply, x = process$prior))
}

# The two sides of the restricted likelihood's equation for the amplitude, as their `ratio`. Above 1
# the batches differ by more than the amplitude allows. `dof` is that of one column's chi-square.
amplitude_balance <- function(process, found, variance) {
  weights <- inverse_spread(variance)^2
  seen <- add_up(lapply(found$scores, function(score) {
    sum(colSums(score * multiply(process$kernel, score)) * weights)
  }))
  traces <- add_up(lapply(process$precisions, function(precision) {
    spread <- precision - multiply(precision, multiply(process$covariance, precision))
    spread <- multiply(spread, process$kernel)
    c(sum(diag(spread)), sum(spread * t(spread)))
  })) + 1e-100
  # The batches' scores sum to zero, which takes one batch from the degrees of freedom.
  free <- 1 - 1 / length(found$scores)
  list(
    ratio = seen / (max(sum(weights > 0), 1L) * abs(traces[1L])),
    dof = free * traces[1L]^2 / abs(traces[2L])
  )
}

# MacKay's fixed-point step, squared because it is slow near zero.
next_amplitude <- function(amplitude, balance, most) {
  min(max(amplitude * balance$ratio^2, 1e-4), most)
}

# Larger local effects could carry a population onto its neighbour, and nothing shows that they
# should: the correspondences that call for them are themselves a guess.
most_amplitude <- 1.2

# local_effects() at the amplitude that these `means` call for; NULL if they show no effects.
evident_effects <- function(counts, kernel, amplitude, means, variance) {
  balance_at <- function(amplitude) {
    process <- effect_process(counts, kernel, amplitude, free_shift)
    amplitude_balance(process, local_effects(process, means), variance)
  }
  null <- balance_at(0)
  if (effect_probability(null$ratio, null$dof * length(variance)) < 0.5) {
    return(NULL)
  }
  most <- max(amplitude, most_amplitude)
  for (step in 1:2) amplitude <- next_amplitude(amplitude, balance_at(amplitude), most)
  # The batches' overall shifts were shrunk already, so they are not free here.
  local_effects(effect_process(counts, kernel, amplitude), means)[c("centres", "effects")]
}
