# What the methods that explain a target by the source's classes have in common: "as_given",
# "shift", "discriminant", and "auto", which weighs those three.

explainers <- function() {
  list(as_given = explain_as_given, shift = explain_shift, discriminant = explain_discriminant)
}

# The method that weighs the explanations of these `names`.
class_method <- function(title, names) {
  list(
    title = title, parameters = list(scale = scale_setting("none")), options = "source_batch",
    own_learner = TRUE, estimates_shares = TRUE,
    train = function(source, call) if (is.factor(source$labels)) train_on_classes(source),
    solve = function(pair, settings, start, call) {
      class_labels(pair, names[1L], call)
      solve_by_classes(pair, names, settings, call)
    }
  )
}

# What any source gives: its `$embedding`, a sample of its rows there, and the `$gauge` of novelty.
# Without classes, all rows are of one.
embedded_source <- function(source) {
  if (!is.factor(source$labels)) source$labels <- factor(integer(nrow(source$x)))
  source <- labelled_part(source)
  source$labels <- droplevels(source$labels)
  source <- working_sample(source, tuned$source_rows)
  if (!is.null(source$batch)) source$batch <- droplevels(source$batch)
  fitted <- fit_embedding(source)
  source$x <- fitted$rows
  list(embedding = fitted$embedding, source = source, gauge = train_gauge(source))
}

train_on_classes <- function(source) {
  trained <- embedded_source(source)
  c(trained, list(
    classifier = train_classifier(trained$source), geometry = class_geometry(trained$source),
    site_effects = site_effects(trained$source),
    reference = correction_reference(class_sample(source))
  ))
}

# The target's class shares in the levels that the source has, if they are given.
given_shares <- function(pair) {
  if (!is.null(pair$shares)) normalise(unname(pair$shares[class_places(pair)]))
}

# A `$sample` of the target, the same rows `$embedded`, the `$moves` that might lay a `$probe` of
# them on the source, and their novelty_model() as `$gauged`.
gauged_target <- function(pair) {
  trained <- pair$trained
  sample <- working_sample(relevelled_target(pair), tuned$target_rows)
  embedded <- replace(sample, "x", list(embed_rows(trained$embedding, sample$x)))
  probe <- sample_domain(embedded, tuned$evidence_rows)
  moves <- if (is.null(trained$classifier)) {
    list(equalising_move(trained$source, probe))
  } else {
    mixture_moves(trained, probe, given_shares(pair))
  }
  alignment <- align_target(trained$gauge, trained$source, probe, moves)
  list(
    sample = sample, embedded = embedded, probe = probe, moves = moves,
    gauged = novelty_model(trained$gauge, trained$source, embedded, alignment)
  )
}

# All that a reading needs. `sites` are the weights of the source's.
reading_task <- function(pair, sites) {
  trained <- pair$trained
  source <- site_weighted(trained$source, sites)
  list(
    trained = trained, source = source, sites = sites, known = known_rows(pair, embed = TRUE),
    untaught = taught_classifier(trained$classifier, source, NULL)
  )
}

# The target, with labels in the levels that the source has.
relevelled_target <- function(pair) {
  target <- pair$target
  if (is.factor(target$labels)) {
    target$labels <- factor(target$labels, levels(pair$trained$source$labels))
  }
  target
}

# The labelled rows of the target, or NULL.
known_rows <- function(pair, embed) {
  target <- relevelled_target(pair)
  if (length(labelled_positions(target)) == 0L) {
    return(NULL)
  }
  known <- labelled_part(target)
  if (embed) {
    known <- working_sample(known, tuned$target_rows)
    known$x <- embed_rows(pair$trained$embedding, known$x)
  }
  known
}

# Novel rows take no part, so they bend neither the labels, the shares nor the correction.
#   sample    the target's rows that are looked at, in their own columns
#   target    those that are not novel, which are at the positions `kept`, embedded
#   probe     the few of them on which explanations are weighed
#   shares    the target's class shares, if they are given
#   moves     those that the mixture of classes found before novel rows were known
class_task <- function(pair, settings, call) {
  found <- gauged_target(pair)
  whole <- found$embedded
  novel <- found$gauged$novelty > 0.5
  novel[!is.na(whole$labels)] <- FALSE
  kept <- which(!novel | all(novel))
  target <- slice_domain(whole, kept)
  sites <- site_weights(pair$trained$source, found$gauged$index, whole$weights)
  c(reading_task(pair, sites), list(
    sample = found$sample, kept = kept, target = target, moves = found$moves,
    probe = if (any(novel)) sample_domain(target, tuned$evidence_rows) else found$probe,
    shares = given_shares(pair), novel = sum(whole$weights[novel]),
    distance = found$gauged$distance, settings = settings, call = call
  ))
}

class_places <- function(pair) match(levels(pair$trained$source$labels), levels(pair$source$labels))

# The explanations, each with its `$weight` by the evidence and the `$share` that prediction uses.
weighed_explanations <- function(task, names) {
  # The discriminant transport must see the target's classes to standardise it.
  if (length(names) > 1L && nrow(task$target$x) < 2L * nlevels(task$source$labels)) {
    names <- setdiff(names, "discriminant")
  }
  found <- do.call(c, lapply(unname(explainers()[names]), function(explain) explain(task)))
  weights <- explanation_weights(found, task)
  shares <- pooled_weights(found, weights, task)
  Map(function(one, weight, share) c(one, weight = weight, share = share), found, weights, shares)
}

# For every row of the task's target.
mixed_probabilities <- function(used, task) {
  rows <- task$target$x
  parts <- lapply(used, function(one) {
    one$share * if (nrow(one$prob) == nrow(rows)) {
      one$prob
    } else if (is.null(one$soft)) {
      reading_probabilities(one$reading, rows)
    } else {
      take_rows(one$soft, task$kept)
    }
  })
  with_known_classes(Reduce(`+`, parts), task$target$labels)
}
