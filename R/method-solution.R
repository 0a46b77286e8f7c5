# A solution is what a method finds for one pair. It is plain data, and holds no copy of the pair's
# rows, since a fit keeps one for each batch. Movers are made from it and the pair when needed.
#
#   plan           its plan, if it has one
#   model          its own model of the labels, if it has one
#   shares         the target's class shares, if it sets them
#   notes          sentences for print()
#   forces_shares  whether the target is given the source's class shares
#   sample         the positions of the `source` and `target` rows that it used, if not all
new_solution <- function(class, ..., plan = NULL, model = NULL, shares = NULL, notes = NULL,
                         forces_shares = FALSE, sample = NULL) {
  `class<-`(list(
    plan = plan, model = model, shares = shares, notes = notes, forces_shares = forces_shares,
    sample = sample, ...
  ), c(class, "ot_solution"))
}

# The mover that takes scaled rows `to` "source" or "target". A method that needs no `pair` must
# leave it unevaluated, which spares scaling it. `moved` is what moved_source() gave, if at hand.
solution_mover <- function(solution, pair, to, moved = NULL) UseMethod("solution_mover")

# The source's rows in the target's space, on which a learner trains.
moved_source <- function(solution, pair) UseMethod("moved_source")

#' @export
moved_source.ot_solution <- function(solution, pair) {
  move(solution_mover(solution, pair, "target"), pair$source$x)
}

# The solution's own model of the labels. As for movers, the `pair` is evaluated only if needed.
solution_model <- function(solution, pair) UseMethod("solution_model")

#' @export
solution_model.ot_solution <- function(solution, pair) solution$model

solution_plan <- function(solution, pair) UseMethod("solution_plan")

#' @export
solution_plan.ot_solution <- function(solution, pair) solution$plan

# Without what the fit holds elsewhere, or solution_plan() can give back.
stored_solution <- function(solution) {
  solution["shares"] <- list(NULL)
  if (!is.null(solution$plan)) solution$plan$labels <- NULL
  from_points <- inherits(solution, "ot_plan_solution") && inherits(solution$plan, "ot_gibbs_plan")
  if (from_points) solution$plan$gibbs$cost <- NULL
  solution
}

# The rows of the pair that the solution was found on.
solved_pair <- function(solution, pair) {
  sides <- names(solution$sample)
  replace(pair, sides, Map(slice_domain, pair[sides], solution$sample))
}

# For methods whose movers are small enough to keep as they are.
mover_solution <- function(to_target, to_source, ...) {
  new_solution("ot_mover_solution", movers = list(target = to_target, source = to_source), ...)
}

#' @export
solution_mover.ot_mover_solution <- function(solution, pair, to, moved = NULL) {
  solution$movers[[to]]
}
