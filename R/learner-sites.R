# What a source of several labelled sites tells about a new one.

# A row for each site: its effect in the additive model of class and site, with a prior
# at zero. NULL for a single site.
site_effects <- function(source) {
  if (nlevels(source$batch) < 2L) {
    return(NULL)
  }
  design <- cbind(class_indicators(source$labels), class_indicators(source$batch))
  is_site <- seq_len(ncol(design)) > nlevels(source$labels)
  weighted <- design * source$weights
  prior <- diag(is_site * tuned$site_prior / effective_rows(source$weights))
  root <- inverse_root(multiply(weighted, design, cross = TRUE) + prior, 0)
  sums <- multiply(weighted, source$x, cross = TRUE)
  multiply(root, multiply(root, sums, cross = TRUE))[is_site, , drop = FALSE]
}

without_site_effects <- function(source, effects) {
  if (!is.null(effects)) source$x <- source$x - effects[source$batch, , drop = FALSE]
  source
}

# Each site's weight goes from its share of the source toward its share of the target rows' nearest
# neighbours, which `index` names: halfway for a large target.
site_weights <- function(source, index, weights) {
  if (nlevels(source$batch) < 2L) {
    return(NULL)
  }
  near <- mean_row(neighbour_means(index, class_indicators(source$batch)), weights)
  shares <- unname(class_shares(source$batch, source$weights))
  shares + (near - shares) * discounted_rows(weights) / tuned$most_rows / 2
}

# The classes keep their shares.
site_weighted <- function(source, sites) {
  if (!is.null(sites)) {
    shares <- class_shares(source$labels, source$weights)
    weights <- share_weights(source$batch, source$weights, sites)
    source$weights <- share_weights(source$labels, weights, shares)
  }
  source
}
