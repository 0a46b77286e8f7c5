# A fit holds each domain once, in its own units, and a little for each batch of the target.
#
#   method    the method's name
#   settings  as checked, before any default was taken from the data
#   source    the source domain
#   target    the target domain, with all its batches
#   trained   what train_source() gave
#   targets   what new_target() gives, for each batch
#   shares    the class shares, with a row for each batch
#   estimates_shares  whether the user asked for `target_shares = "estimate"`
new_fit <- function(method, settings, source, target, trained, targets, shares,
                    estimates_shares = FALSE) {
  `class<-`(list(
    version = format_version, method = method, settings = settings, source = source,
    target = target, trained = trained, targets = targets, shares = shares,
    estimates_shares = estimates_shares
  ), "ot_adapt")
}

#   solution  the method's
#   scaling   the pair's, unless it is the trained one
#   model     the learner's, unless the solution has its own or it is made again when needed
#   shares    those that the source was reweighted to
#   added     the `classes` that only the target has, and the `nearest` model that finds them
new_target <- function(solution, scaling = NULL, model = NULL, shares = NULL, added = NULL) {
  list(solution = solution, scaling = scaling, model = model, shares = shares, added = added)
}

# `domains` come from read_domains().
fit_domains <- function(domains, method, settings, call,
                        trained = train_source(domains$source, method, settings, call)) {
  source <- domains$source
  target <- domains$target
  find_shares <- share_finder(domains$shares, source, method, call)
  shared <- list(source = source, method = method$name, settings = settings, trained = trained)
  fitted <- if (is.null(target$batch)) {
    list(target = fit_target(target, find_shares(target), shared, keeps_model = TRUE, call))
  } else {
    fit_batches(target, find_shares, shared, call)
  }
  fit <- new_fit(
    method$name, slim_settings(settings), source, target, trained,
    unname(lapply(fitted, `[[`, "target")), do.call(rbind, lapply(fitted, `[[`, "shares")),
    identical(domains$shares, "estimate")
  )
  warn_of_doubts(fit, call)
  fit
}

slim_settings <- function(settings) {
  if (is.list(settings$learner)) settings$learner <- lapply(settings$learner, slim_function)
  lapply(settings, slim_function)
}

# The `$target` to store, and its class `$shares`. A nearest-neighbour model is a moved copy of the
# source, so a fit with batches can't afford one for each, and `keeps_model` is then FALSE.
fit_target <- function(target, shares, shared, keeps_model, call) {
  settings <- shared$settings
  scaling <- own_scaling(shared$source, target, settings, shared$trained)
  pair <- new_pair(
    shared$source, target, pair_scaling(scaling, shared$trained), shared$trained$model, shares
  )
  solution <- solve_pair(pair, find_method(shared$method, call), settings, call)
  labels <- pair$source$labels
  delayedAssign("moved", moved_source(solution, pair))
  delayedAssign("model", pair_model(solution, pair, settings, moved))
  added <- added_class_finder(pair, settings, moved)
  found <- if (is.null(added)) solution$shares
  if (is.factor(labels) && is.null(found)) {
    predicted <- apply_model(with_added_classes(model, added), pair$target$x, "class", call)
    found <- class_shares(predicted, target$weights)
  }
  keeps_model <- !is.null(labels) && needs_learner(solution, settings) &&
    (keeps_model || !identical(chosen_learner(settings$learner, labels), "1nn"))
  list(
    target = new_target(stored_solution(solution), scaling, if (keeps_model) model, shares, added),
    shares = found
  )
}

added_class_finder <- function(pair, settings, moved) {
  classes <- added_classes(pair)
  if (length(classes) > 0L) {
    settings$learner <- "1nn"
    list(classes = classes, nearest = learned_model(NULL, pair, settings, moved))
  }
}

with_added_classes <- function(model, added) {
  if (is.null(added)) model else joined_model(model, added$nearest, added$classes)
}
