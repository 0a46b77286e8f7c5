method_shift <- function() class_method("one shift and gain, with free class shares", "shift")

# The classes as a mixture, in the coordinates that whiten the variation within them:
#   whitener   takes embedded rows there
#   means      the class means, embedded; `centres` are the same there
#   sizes      the classes' effective numbers of rows
#   scatter    each class's mean squared distance from its centre
#   span       an orthonormal basis of the differences between the centres
#   along      the share of the scatter that lies in that span
class_geometry <- function(source) {
  metric <- class_metric(source$x, class_indicators(source$labels) * source$weights)
  centres <- multiply(metric$means, metric$whitener)
  count <- effective_rows(source$weights)
  residuals <- multiply(source$x, metric$whitener) - centres[source$labels, , drop = FALSE]
  sums <- unname(class_totals(source$labels, rowSums(residuals^2) * source$weights)) * count
  sizes <- unname(metric$totals) * count
  contrasts <- centred(centres, metric$totals) * sqrt(metric$totals)
  span <- if (any(contrasts != 0)) left_singular(t(contrasts))$vectors else 0 * t(contrasts)
  list(
    whitener = metric$whitener, means = metric$means, centres = centres, sizes = sizes,
    # A small class borrows its scatter from the others.
    scatter = (sums + 3 * or_one(sum(sums) / count)) / (sizes + 3),
    span = span,
    along = total_variance(multiply(residuals, span), source$weights) * count / or_one(sum(sums))
  )
}

explain_shift <- function(task) {
  moves <- task$moves
  if (task$novel > 0) moves <- mixture_moves(task$trained, task$probe, task$shares, moves)
  lapply(moves, classified_explanation, task = task, name = "shift")
}

# Shares and shift depend on each other, so they are refined in turn. By default that `starts` from
# no shift, and from first_move(). `given` shares stay fixed.
mixture_moves <- function(trained, probe, given, starts = NULL) {
  geometry <- trained$geometry
  probe$white <- multiply(probe$x, geometry$whitener)
  probe$along <- multiply(probe$white, geometry$span)
  starts <- starts %||% list(no_move(probe), first_move(trained, probe, given))
  lapply(starts, function(move) {
    for (round in seq_len(tuned$shift_rounds)) {
      before <- move$shift
      move <- refined_move(move, trained, probe, given)
      step <- multiply(rbind(move$shift - before), geometry$whitener)
      if (sum(step^2) < settled_shift) break
    }
    move
  })
}

# The move that the probe's labelled rows call for, or else the one that the source's shares would.
first_move <- function(trained, probe, given) {
  if (is.null(probe$labels)) {
    shares <- given %||% trained$classifier$shares
    return(matching_move(trained$geometry, probe, probe$weights, shares))
  }
  weights <- normalise(probe$weights * !is.na(probe$labels))
  matching_move(trained$geometry, probe, weights, class_totals(probe$labels, weights))
}

# A squared step, in variances within classes, that changes no label worth the name.
settled_shift <- 1e-3

refined_move <- function(move, trained, probe, given) {
  classifier <- trained$classifier
  geometry <- trained$geometry
  prob <- classify(classifier, apply_similarity(probe$x, move))
  prob <- reweight_classes(prob, share_ratio(classifier, prob, probe, given))
  prob <- with_known_classes(prob, probe$labels)
  white <- mapped_similarity(move, geometry$whitener)
  squares <- cost_matrix(lazy_cost(apply_similarity(probe$white, white), geometry$centres), NULL)
  misfit <- drop(multiply(prob * squares, cbind(1 / geometry$scatter))) + 1e-12
  weights <- probe$weights * pmin(1, tuned$outlier_distance * stats::median(misfit) / misfit)
  weights <- normalise(weights)
  matching_move(geometry, probe, weights, mean_row(prob, weights))
}

# The move that gives the probe the mean and the spread that the source has under these
# `shares`. The shift has a normal prior, whose variance is its own mean square less the noise's.
matching_move <- function(geometry, probe, weights, shares) {
  moments <- column_moments(probe$white, weights)
  within <- sum(shares * geometry$scatter)
  along <- total_variance(probe$along, weights)
  between <- total_variance(geometry$centres, shares)
  gain <- matching_gain(
    within * c(geometry$along, 1 - geometry$along) + c(between, 0),
    c(along, sum(moments$variance) - along), sum(weights^2)
  )
  size <- sum((mean_row(geometry$centres, shares) - gain * moments$mean)^2)
  chance <- within * (1 / discounted_rows(weights) + sum(shares^2 / geometry$sizes))
  shift <- mean_row(geometry$means, shares) - gain * mean_row(probe$x, weights)
  similarity(max(0, 1 - chance / size) * shift, gain)
}

# The variances are in the span of the classes, and outside it, where a change of shares can't pass
# for a gain. `noise` is one over the target's rows.
matching_gain <- function(wanted, found, noise) {
  usable <- wanted > 1e-9 * sum(wanted) & found > 1e-9 * sum(found) & noise < 1
  log_gain <- if (any(usable)) mean(log(wanted[usable] * (1 - noise) / found[usable])) / 2 else 0
  exp(sign(log_gain) * max(0, abs(log_gain) - noise))
}
