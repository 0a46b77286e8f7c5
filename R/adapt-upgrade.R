# In format 1 a fit held its domains scaled, its movers and its model; with batches, a whole such
# fit for each. The movers and models are kept as they are, so that it answers as it did.

#' @export
migrate.ot_adapt <- function(x, call) {
  old <- unclass(x)
  parts <- lapply(old[["batches"]] %||% list(old), unclass)
  first <- parts[[1L]]
  source <- saved_domain(
    original_values(first$x, first$scaling$source), first$a, old$source_places, old$schema
  )
  source$labels <- old[["labels"]]
  new_fit(
    old$method, saved_settings(old, first, call), source, saved_target(old, parts), NULL,
    unname(lapply(parts, saved_batch, call)), old[["shares"]]
  )
}

saved_domain <- function(x, weights, places, schema, batch = NULL) {
  new_domain(
    x, weights,
    batch = batch, rows = which(!is.na(places)), size = length(places), schema = schema
  )
}

# One step of refinement makes scaling them again give nearly always the very same numbers.
original_values <- function(scaled, scaling) {
  values <- undo_scaling(scaled, scaling)
  values + map_columns(scaled - apply_scaling(values, scaling), NULL, scaling$spread, NULL)
}

saved_target <- function(old, parts) {
  batch <- old[["batch"]]
  stacked <- do.call(rbind, lapply(parts, function(part) {
    original_values(part$y, part$scaling$target)
  }))
  weights <- unlist(lapply(parts, `[[`, "b"), use.names = FALSE)
  places <- if (is.null(batch)) seq_along(weights) else order(order(batch))
  schema <- old$schema
  if (length(old$batch_column) > 0L) schema$batch_column <- old$batch_column
  saved_domain(take_rows(stacked, places), weights[places], old$target_places, schema, batch)
}

# Only the settings that print() shows were kept. A user's learner can predict, but not train again.
saved_settings <- function(old, first, call) {
  settings <- resolve_settings(list(), settings_of(find_method(old$method, call)), call)
  settings[names(old$settings)] <- old$settings
  if (inherits(first$model, "ot_user_model")) settings$learner <- first$model["predict"]
  settings
}

saved_batch <- function(part, call) {
  plan <- if (!is.null(part[["plan"]])) upgrade(part[["plan"]], call)
  solution <- mover_solution(
    part$to$target, part$to$source,
    plan = plan, notes = part$notes, forces_shares = part$forces_shares, moved = part$moved
  )
  class(solution) <- c("ot_saved_solution", class(solution))
  new_target(solution, part$scaling, part[["model"]])
}

#' @export
moved_source.ot_saved_solution <- function(solution, pair) solution$moved
