# Methods that hold whole plans are fitted on a sample of large domains.

# Beyond this a dense solve takes minutes, and the sample's plan labels the target as well.
most_dense_pairs <- 2.5e7

# Such a method holds about six matrices of the plan's size.
dense_bytes_per_pair <- 48

# Rare classes are kept whole, which adds a few rows to a sample.
sample_headroom <- 0.9

# A smaller pair; NULL if none is needed. Neither side is left so long that its own square would be
# far larger than the plan.
dense_sample <- function(pair, longest, call) {
  most <- min(most_dense_pairs, memory_budget(call) / dense_bytes_per_pair)
  size <- pair_size(pair)
  longest <- min(longest, 2 * sqrt(most))
  if (prod(size) <= most && max(size) <= longest) {
    return(NULL)
  }
  counts <- floor(sample_headroom * pmin(longest, pmax(sqrt(most), most / rev(size))))
  sides <- c("source", "target")
  replace(pair, sides, Map(sample_domain, pair[sides], counts))
}

sample_note <- function(size) {
  sprintf("Fitted on a sample of %d source and %d target rows.", size[1L], size[2L])
}
