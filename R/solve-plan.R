#' Transport plans
#'
#' An `ot_plan`, from [ot_solve()], says how much mass goes from each source (row) to each target
#' (column).
#'
#' A plan is a list with these elements:
#' * `objective`: the value of the objective.
#' * `transport_cost`: its first term, \eqn{\langle P, C \rangle}{<P, C>}.
#' * `gap`: a proven bound, from the dual problem, on how far `objective` lies above the optimum.
#'   It is `NA` where the problem is not convex.
#' * `marginal_error`: the L1 error of the row and column sums. Without a penalty, a relaxed
#'   marginal is compared with the sums that are optimal for the potentials.
#' * `converged`, `iterations`: whether the tolerances were met, and after how many pivots or steps.
#' * `trace`: a data frame of `objective`, `gap`, `marginal_error`, `step` and `seconds`, with a row
#'   for each iteration with a penalty, and otherwise for each check of progress.
#' * `potentials`: the dual solution, as vectors `source` (\eqn{f}) and `target` (\eqn{g}). For an
#'   exact plan, \eqn{f_i + g_j \le C_{ij}}{f_i + g_j <= C_ij}, with equality wherever there is
#'   mass. An entropic plan is \eqn{P_{ij} = a_i b_j \exp((f_i + g_j - C_{ij}) / \mathrm{entropy})}{
#'   P_ij = a_i b_j exp((f_i + g_j - C_ij) / entropy)}. With a penalty they belong to the last
#'   linearised problem.
#' * `mass`: as given to [ot_solve()]; below 1 for a partial plan.
#'
#' The plan of a lazy cost also keeps the points, which [predict.ot_plan()] moves.
#'
#' @param x An `ot_plan`.
#' @param row.names,optional Unused; required by the generic.
#' @param ... Must be empty.
#' @return `as.matrix()` gives the plan as a numeric matrix. `as.data.frame()` and `tidy()` give its
#'   positive entries, with integer columns `source` and `target` and a numeric `mass`. In the
#'   plan of an [ot_adapt()] fit these are row numbers of the user's tables, even if the fit used
#'   only some rows; `$numbers` then lists the `source` and `target` rows of the matrix.
#' @examples
#' plan <- ot_solve(ot_cost(c(0, 1, 2), c(0.5, 3)))
#' as.matrix(plan)
#' as.data.frame(plan)
#' plot(plan)
#' @name ot_plan
NULL

# `form` names the subclass, and `...` holds its entries. If the plan is between only some rows of
# two tables, `numbers` is later given their `source` and `target` row numbers.
new_plan <- function(found, problem, form, ...) {
  plan <- c(solver_report(found), list(
    transport_cost = found$transport_cost,
    marginal_error = found$marginal_error,
    potentials = list(source = found$f, target = found$g),
    row_mass = found$row_mass,
    column_mass = found$column_mass,
    a = problem$a,
    b = problem$b,
    entropy = problem$entropy,
    marginal_penalty = problem$marginal_penalty,
    mass = problem$mass,
    names = dimnames(problem$cost),
    numbers = NULL,
    ...
  ))
  `class<-`(plan, plan_class(form))
}

# For predict(). A cosine cost holds only the directions of its points.
with_points <- function(plan, cost) {
  if (inherits(cost, "ot_lazy_cost") && cost$metric != "cosine") plan$points <- cost
  plan
}

plan_class <- function(form) c(paste0("ot_", form, "_plan"), "ot_plan")

#' @export
migrate.ot_plan <- function(x, call) {
  forms <- c(sparse = "support", dense = "values", gibbs = "gibbs")
  form <- names(forms)[lengths(unclass(x)[forms]) > 0L]
  `class<-`(replace(x, "version", format_version), plan_class(form))
}

solver_report <- function(found) {
  rows <- matrix(found$trace, nrow = 5L)
  rows[is.nan(rows)] <- NA
  list(
    version = format_version,
    objective = found$objective,
    gap = if (is.nan(found$gap)) NA_real_ else found$gap,
    converged = found$status == 0L,
    iterations = found$iterations,
    trace = list2DF(list(
      iteration = seq_len(ncol(rows)), objective = rows[1L, ], gap = rows[2L, ],
      marginal_error = rows[3L, ], step = rows[4L, ], seconds = rows[5L, ]
    ))
  )
}

#' @export
dim.ot_plan <- function(x) c(length(x$a), length(x$b))

#' @rdname ot_plan
#' @export
as.matrix.ot_plan <- function(x, ...) {
  call <- environment()
  check_dots_empty(..., call = call)
  x <- upgrade(x, call)
  values <- plan_matrix(x, call)
  dimnames(values) <- x$names
  values
}

#' @rdname ot_plan
#' @export
as.data.frame.ot_plan <- function(x, row.names = NULL, optional = FALSE, ...) {
  call <- environment()
  # data.frame() passes `stringsAsFactors` to every method.
  if (!identical(...names(), "stringsAsFactors")) check_dots_empty(..., call = call)
  x <- upgrade(x, call)
  entries <- plan_entries(x, call)
  for (side in names(x$numbers)) entries[[side]] <- x$numbers[[side]][entries[[side]]]
  list2DF(lapply(entries, `[`, order(entries$source, entries$target)))
}

#' @importFrom generics tidy
#' @export
generics::tidy

#' @rdname ot_plan
#' @export
tidy.ot_plan <- function(x, ...) as_tidy(as.data.frame(x, ...))

#' @export
print.ot_plan <- function(x, ...) {
  x <- upgrade(x)
  kind <- if (x$entropy == 0) "no entropy" else paste("entropy", format(x$entropy, digits = 3L))
  print_fields(sprintf("<ot_plan> %d x %d, %s", nrow(x), ncol(x), kind), c(
    "Mass moved" = if (is_partial(x)) format(x[["mass"]], digits = 6L),
    "Transport cost" = format(x$transport_cost, digits = 6L),
    "Marginal error" = format(x$marginal_error, digits = 2L),
    report_fields(x)
  ))
  invisible(x)
}

report_fields <- function(x) {
  c(
    Objective = sprintf("%s (gap %s)", format(x$objective, digits = 6L), signif(x$gap, 2L)),
    Converged = sprintf("%s, after %.0f iterations", if (x$converged) "yes" else "NO", x$iterations)
  )
}
