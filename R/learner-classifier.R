# The classifier that the default method trains on the embedded source: ridge logistic regression
# and a vote of near neighbours, both on rows that are whitened within classes. Cross-validation
# sets the regression's temperature and the vote's share, so it suits linear and curved classes.

train_classifier <- function(source) {
  shares <- unname(class_shares(source$labels, source$weights))
  c(classifier_core(source), list(shares = shares), calibrate(held_out_scores(source), shares))
}

classifier_core <- function(source) {
  variance <- mean_square(source$x)
  rows <- toward_sphere(source$x, variance)
  metric <- class_metric(rows, class_indicators(source$labels) * source$weights)
  whitener <- metric$whitener
  points <- multiply(rows, whitener)
  # Under a ridge a rare class would never be called, so it is weighed up, and the intercepts are
  # then set back.
  boost <- (metric$totals + 1e-12)^-tuned$balance
  weights <- normalise(source$weights * boost[source$labels])
  ridge <- min(tuned$ridge, ncol(points))
  linear <- .Call(ffi_logistic, list(
    design = cbind(points, 1), labels = source$labels, classes = nlevels(source$labels),
    weights = weights, steps = as.integer(tuned$logistic_steps),
    ridge = c(rep(ridge, ncol(points)), 0.01) / effective_rows(source$weights)
  ), NULL)
  list(
    variance = variance, whitener = whitener, white_variance = mean_square(points),
    slopes = multiply(whitener, linear[-nrow(linear), , drop = FALSE]),
    intercepts = linear[nrow(linear), ] - log(unname(boost))
  )
}

linear_scores <- function(core, rows) {
  shift_columns(multiply(toward_sphere(rows, core$variance), core$slopes), core$intercepts)
}

# The temperature acts on the evidence, and leaves the class shares as they are.
tempered <- function(scores, sharpness, shares) {
  row_softmax(apply_similarity(scores, similarity((1 - sharpness) * log(shares), sharpness)))
}

voting_points <- function(core, rows) {
  toward_sphere(multiply(toward_sphere(rows, core$variance), core$whitener), core$white_variance)
}

voters_of <- function(core, source) replace(source, "x", list(voting_points(core, source$x)))

neighbour_votes <- function(core, voters, rows) {
  count <- as.integer(max(1, min(tuned$voters, nrow(voters$x) %/% 2L)))
  found <- nearest(voters$x, voting_points(core, rows), k = count)
  weights <- neighbour_weights(found, tuned$vote_power) * voters$weights[found$index]
  classes <- matrix(as.integer(voters$labels)[found$index], nrow(rows))
  neighbour_means(classes, diag(nlevels(voters$labels)), weights)
}

# Folds are held out in turn, until enough rows have been. NULL if the source is too small.
held_out_scores <- function(source) {
  if (nrow(source$x) < 2L * tuned$folds) {
    return(NULL)
  }
  folds <- dealt_folds(source$x, source$labels, tuned$folds)
  needed <- min(tuned$folds, ceiling(tuned$validation_rows * tuned$folds / length(folds)))
  parts <- lapply(seq_len(needed), function(fold) {
    rest <- slice_domain(source, which(folds != fold))
    core <- classifier_core(rest)
    held <- which(folds == fold)
    rows <- take_rows(source$x, held)
    list(
      truth = class_indicators(source$labels[held]), weights = cbind(source$weights[held]),
      scores = linear_scores(core, rows), votes = neighbour_votes(core, voters_of(core, rest), rows)
    )
  })
  do.call(Map, c(list(rbind), parts))
}

# Minimises the Brier score. `$confusion` counts held-out rows by true class (down) and call.
calibrate <- function(held, shares) {
  if (is.null(held)) {
    none <- 0 * diag(length(shares))
    return(
      list(sharpness = 1, vote_share = tuned$most_vote, confusion = none, even_confusion = none)
    )
  }
  weights <- normalise(c(held$weights))
  count <- effective_rows(weights)
  # The penalty decides where every held-out row is called right.
  loss <- function(log_sharpness) {
    errors <- tempered(held$scores, exp(log_sharpness), shares) - held$truth
    sum(weights * errors^2) + tuned$sharpness_prior * log_sharpness^2 / count
  }
  sharpness <- exp(stats::optimize(loss, c(-3, 2), tol = 0.05)$minimum)
  linear <- tempered(held$scores, sharpness, shares)
  toward_votes <- held$votes - linear
  best <- sum(weights * (held$truth - linear) * toward_votes) /
    or_one(sum(weights * toward_votes^2))
  vote_share <- min(max(best, 0), tuned$most_vote)
  prob <- linear + vote_share * toward_votes
  tally <- function(called) multiply(held$truth * (weights * count), called, cross = TRUE)
  list(
    sharpness = sharpness, vote_share = vote_share,
    confusion = tally(hardened(prob)), even_confusion = tally(even_calls(prob, shares))
  )
}

# With one more row called right in each class, so that a class too small to test is presumed known.
smoothed <- function(confusion) confusion + diag(nrow(confusion))

# The calls under equal shares. They tell of the target's shares even where a weak signal would
# leave every row to the source's largest class.
even_calls <- function(prob, shares) hardened(map_columns(prob, NULL, 1 / shares, NULL))

# Probabilities under the source's class shares. Without `voters`, those of the regression alone.
classify <- function(classifier, rows, voters = NULL) {
  prob <- tempered(linear_scores(classifier, rows), classifier$sharpness, classifier$shares)
  if (!is.null(voters) && classifier$vote_share > 0) {
    prob <- prob + classifier$vote_share * (neighbour_votes(classifier, voters, rows) - prob)
  }
  prob + 1e-12
}

# The `$classifier` and its `$voters`, taught by the target's labelled rows too.
taught_classifier <- function(classifier, source, target) {
  if (!is.null(target$labels)) {
    both <- training_rows(list(target, source))
    source <- new_domain(both$x, both$weights, both$labels)
    core <- classifier_core(source)
    classifier[names(core)] <- core
    classifier$shares <- unname(class_shares(source$labels, source$weights))
  }
  list(classifier = classifier, voters = voters_of(classifier, source))
}
