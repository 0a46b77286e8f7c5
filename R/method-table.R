#' Methods of adaptation
#'
#' The values of `method` in [ot_adapt()], [ot_tune()] and [step_ot_adapt()], with their parameters.
#'
#' Each method moves the source rows into the target, and the `learner` is trained on the result.
#' For classes, `"auto"`, the three methods that it weighs, and `"jdot"` bring their own unless you
#' name one.
#'
#' * `"auto"`, the default, weighs three explanations of the target, and estimates its class shares.
#'   Under `"as_given"` only the shares differ; `"shift"` adds one shift and gain; `"discriminant"`
#'   transports classes in a learned metric. [ot_auto] explains them.
#' * `"none"` does no transport.
#' * `"exact"` uses the exact plan of [ot_solve()].
#' * `"sinkhorn"` uses the entropic plan, with `entropy = 0.05` by default.
#' * `"group_lasso"`, `"lpl1"` and `"laplacian"` add the [penalties] of those names, and take their
#'   parameters along with `entropy`. The first two need classes; source rows may be unlabelled.
#'   A given `eta` is used as it is. Its default follows the numbers of rows and the units, so that
#'   the penalty has the same pull at any size; `print()` shows the value.
#' * `"linear_map"` and `"kernel_map"` learn a smooth map with [ot_map()], and take its `bias`,
#'   `lambda_plan`, `lambda_map` and `sigma`. The map back to the source is a fit of its own, in
#'   which given parameters are the same and defaults are the target's.
#' * `"gaussian"` is the transport map between Gaussians with the two domains' means and
#'   covariances, which has a closed form. Each covariance is pulled toward a multiple of the
#'   identity by `shrinkage`, from 0 to 1; the default is the estimate of Ledoit and Wolf (2004).
#' * `"jdot"` transports features and outcomes together (Courty, Flamary, Habrard and Rakotomamonjy
#'   2017). `eta` (1) weighs the squared error of a kernel ridge predictor, in units of the
#'   outcome's variance, against the cost. `entropy` is 0 by default.
#' * `"exact"` and `"sinkhorn"` also take `penalty = function(x, y, labels, eta)`, which gets the
#'   scaled rows and `eta` (1 by default), and returns a penalty such as [pen_custom()].
#'
#' Under a plan, a fitted row goes to its barycentre: the mean of the rows that it sends mass to,
#' weighted by that mass. This Euclidean mean is used under every `metric`. A new row is moved by
#' the [entropic map][predict.ot_plan], where the plan has one. Otherwise it takes the displacement
#' of its nearest fitted row.
#'
#' `entropy` is in units of `cost_scale` here, so that it means the same on any data. In
#' [ot_solve()] it is in the units of the cost itself.
#'
#' A plan matches all of the source's mass, so it forces the source's class shares on the target.
#' `target_shares` changes them. `"sinkhorn"` and the penalised methods can instead relax the
#' marginals, with the `marginal_penalty` of [ot_solve()].
#'
#' @section Options:
#' An option that would have no effect under the chosen method is an error. Only `"none"` ignores
#' those for a cost or a solver, so that it can be run in the same call as the other methods.
#' \describe{
#'   \item{`scale`}{Column scaling, stored in the fit. `"pooled"` uses one mean and standard
#'     deviation for both domains, counted equally. `"domain"` standardises each by its own, which
#'     already removes a shift and a scale. `"overall"` divides all columns by one number, and
#'     `"none"` keeps the units. The default is `"none"` for `"auto"` and the methods that it
#'     weighs, which scale the columns themselves, and otherwise `"pooled"`.}
#'   \item{`metric`}{The cost between scaled rows; see [ot_cost()].}
#'   \item{`cost_scale`}{What divides the cost, and so the unit of `entropy`. `"spread"` (the
#'     default) is the median change in cost when two rows swap partners, which outliers do not set.
#'     The others are `"max"` and `"none"`. An exact plan needs no unit, so its cost is divided only
#'     by `"max"`.}
#'   \item{`learner`}{`"1nn"` (the default for classes), `"ridge"` (the default for numbers, with
#'     its penalty chosen by leave-one-out error), or
#'     `list(fit = function(x, y), predict = function(model, x, type))`. Your functions get the
#'     numeric predictors in their original names and units, and the `type` of
#'     [predict.ot_adapt()].}
#'   \item{`control`}{Stopping rules, from [ot_control()]. A plan that misses its marginals is an
#'     error.}
#' }
#'
#' @section Size:
#' The cost is stored if the data have more than 12 columns and it takes at most 2 GB and half the
#' memory budget of [ot_threads()]. Otherwise it is computed as needed, so `"exact"` and
#' `"sinkhorn"` run on all rows. Penalties, learned maps and `"jdot"` need whole matrices. Past 25
#' million pairs, 10,000 rows a side (4000 for `"kernel_map"`) or the budget, they fit on a sample
#' that keeps rare classes and does not depend on row order. `print()` then says so, and every row
#' is still mapped.
#'
#' @name ot_methods
#' @examples
#' set.seed(1)
#' source <- ot_moons(200)
#' target <- ot_moons(200, angle = 40)
#' accuracy <- function(...) mean(predict(ot_adapt(class ~ ., source, target, ...)) == target$class)
#' accuracy("none")
#' accuracy("sinkhorn", entropy = 0.02)
NULL

# A method is a list, made in a file of its own, of:
#   title             a few words for print()
#   parameters        its settings, which may also replace the default of a common one
#   solve             function(pair, settings, start, call), which returns a solution. `start` may
#                     offer a `cost` from pair_cost() and an earlier `plan`, to save time
# and optionally:
#   options           those of `optional_options` that it acts on
#   ignores           those that it accepts without acting on them
#   reports_trust     TRUE if its solution says how far to trust it, so that a fit can warn
#   train             function(source, call): what it learns from the scaled source alone. That is
#                     done and stored once for all targets, and comes back as `pair$trained`
#   solve_back        function(solution, pair, settings, call), if the way back takes more work
#   defaults          function(pair, settings, call): the defaults that depend on the data
#   grid              function(settings): values for ot_tune(), given those defaults
#   dense             TRUE if it holds whole plan matrices, so that large data must be sampled
#   most_rows         the most rows a side for a dense method, if it needs a lower limit
#   own_learner       TRUE if its solution has a model for classes
#   estimates_shares  TRUE if it finds the target's class shares, or reads `pair$shares`, itself
all_method_makers <- function() {
  list(
    as_given = method_as_given,
    auto = method_auto,
    discriminant = method_discriminant,
    exact = method_exact,
    gaussian = method_gaussian,
    group_lasso = method_group_lasso,
    jdot = method_jdot,
    kernel_map = method_kernel_map,
    laplacian = method_laplacian,
    linear_map = method_linear_map,
    lpl1 = method_lpl1,
    none = method_none,
    shift = method_shift,
    sinkhorn = method_sinkhorn
  )
}

known_methods <- function() names(all_method_makers())

find_method <- function(name, call) {
  c(all_method_makers()[[check_choice(name, known_methods(), "method", call)]](), name = name)
}
