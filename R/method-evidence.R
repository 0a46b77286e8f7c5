# Weighs explanations by the labels that they give to the task's probe. No target label is needed,
# and each is judged in the same coordinates, whatever it did to reach its labels.

# A row for each explanation, and a column for each kind of evidence against it.
evidence_against <- function(explanations, task) {
  geometry <- task$trained$geometry
  probe <- task$probe
  weights <- probe$weights
  rows <- multiply(probe$x, geometry$whitener)
  centre <- mean_row(rows, weights)
  rows <- shift_columns(rows, -centre)
  covariance <- multiply(rows * weights, rows, cross = TRUE)
  total <- or_one(sum(diag(covariance)))
  # A log variance is the steadier, the more directions share in it.
  dimension <- total^2 / or_one(sum(covariance^2))
  neighbours <- probe_neighbours(rows)
  free_shift <- tuned$shift_floor + 1 / effective_rows(weights) +
    shift_size(task$trained$site_effects, geometry, geometry$whitener)

  t(vapply(explanations, function(explanation) {
    called <- hardened(with_known_classes(explanation$prob, probe$labels))
    shares <- mean_row(called, weights)
    means <- class_means(rows, called * weights)
    expected <- mean_row(geometry$centres, shares)
    within <- max(total - sum(shares * means^2), 0) + 1e-6 * total
    misfit <- sum(shares * (means - shift_columns(geometry$centres, -expected))^2)
    c(
      scatter = sqrt(dimension) * (log(within / total) + log((within + misfit) / total)),
      cut = 1 - sum(weights * called * neighbour_means(neighbours, called)),
      shift = log1p(shift_size(rbind(centre - expected), geometry) / free_shift),
      labels = label_surprise(explanation$prob, probe, neighbours)
    )
  }, numeric(4L)))
}

probe_neighbours <- function(rows) {
  if (nrow(rows) == 1L) {
    return(matrix(1L))
  }
  own_neighbours(toward_sphere(rows), min(tuned$graph_neighbours, max(1L, nrow(rows) %/% 6L)))
}

# The mean square of some `shifts`, in the directions that tell the classes apart.
shift_size <- function(shifts, geometry, whitener = NULL) {
  if (is.null(shifts)) 0 else mean(multiply(project(shifts, whitener), geometry$span)^2)
}

# Every explanation has seen the known labels, so it is judged by what it gives their neighbours.
label_surprise <- function(prob, probe, neighbours) {
  known <- which(!is.na(probe$labels))
  if (length(known) == 0L) {
    return(0)
  }
  around <- neighbour_means(neighbours[known, , drop = FALSE], prob)
  given <- around[cbind(seq_along(known), as.integer(probe$labels[known]))]
  -discounted_rows(probe$weights[known]) * mean(log(given + 0.1 / ncol(prob)))
}

log_evidence <- function(explanations, task) {
  costs <- c(tuned$sharpness, tuned$cut_cost, tuned$shift_cost, 1)
  -drop(evidence_against(explanations, task) %*% costs)
}

explanation_weights <- function(explanations, task) {
  if (length(explanations) == 1L) {
    return(1)
  }
  # With few classes, a shift and a change of shares look alike, and transport takes it for a shift.
  classes <- nlevels(task$source$labels)
  priors <- c(
    as_given = tuned$given_prior, shift = 0,
    discriminant = tuned$transport_prior * log(classes / tuned$transport_classes)
  )
  names <- explanation_names(explanations)
  priors <- priors[names] - tuned$restart_cost * duplicated(names)
  drop(row_softmax(rbind(unname(priors) + log_evidence(explanations, task))))
}

explanation_names <- function(explanations) vapply(explanations, `[[`, character(1L), "name")

# The weights that prediction uses. The classifier is better calibrated than transport, and finds
# rare classes, so transport counts only if it says something else. Readings that give the same
# labels are left to the heaviest, and light ones are dropped.
pooled_weights <- function(explanations, weights, task) {
  by_transport <- explanation_names(explanations) == "discriminant"
  if (all(by_transport)) {
    return(weights)
  }
  heaviest <- which.max(weights - 2 * by_transport)
  differs <- vapply(explanations, function(other) {
    sum(task$probe$weights[likeliest(other$prob) != likeliest(explanations[[heaviest]]$prob)])
  }, numeric(1L))
  weights[heaviest] <- sum(weights[differs == 0 & !by_transport]) + 1e-300
  idle <- differs <= by_transport * tuned$alike / max(task$distance, 1)^2
  weights <- normalise(replace(weights, setdiff(which(idle), heaviest), 0))
  normalise(weights * (weights >= tuned$least_weight))
}
