# The scaling of the columns under which a method compares two domains.

# The two domains count equally, so that neither their sizes nor the scale of the weights matter.
pooled_scaling <- function(source, target) {
  centre <- (source$mean + target$mean) / 2
  variance <- (source$variance + target$variance) / 2 + (source$mean - centre)^2
  typical <- if (any(variance > 0)) sqrt(mean(variance)) else 1
  new_scaling(centre, variance, typical)
}

# A scaling for each domain. Indicators of factor levels are left as they are.
fit_scaling <- function(source, target, scale) {
  if (scale == "none") {
    return(list())
  }
  moments <- lapply(list(source, target), function(domain) column_moments(domain$x, domain$weights))
  pooled <- pooled_scaling(moments[[1L]], moments[[2L]])
  measured <- seq_along(pooled$centre) <= measured_count(source$schema)
  # Components share a unit, and the last are noise that must not be blown up.
  if (scale == "overall" || !is.null(source$schema$reduction)) {
    pooled$spread[] <- or_one(sqrt(mean(pooled$spread[measured]^2)))
  }
  scalings <- list(source = pooled, target = pooled)
  if (scale == "domain") {
    scalings$source <- domain_scaling(moments[[1L]], source$weights, pooled$spread)
    scalings$target <- domain_scaling(moments[[2L]], target$weights, pooled$spread)
  }
  lapply(scalings, function(scaling) {
    list(
      centre = replace(scaling$centre, !measured, 0), spread = replace(scaling$spread, !measured, 1)
    )
  })
}
