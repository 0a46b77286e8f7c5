#' Adapt one domain to another
#'
#' Learns how the rows of a `source` domain correspond to those of a `target` domain. The fit then
#' labels target rows, with [predict()][predict.ot_adapt], and corrects the values of either domain
#' to look like the other's, with [ot_transform()].
#'
#' Call it as `ot_adapt(source, target, labels)` or as `ot_adapt(formula, source, target)`.
#'
#' @section Methods:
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
#' the entropic map, the barycentre that it would have under the fitted potentials, where the plan
#' has one. Otherwise it takes the displacement of its nearest fitted row.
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
#'   \item{`source_weights`, `target_weights`}{Non-negative weights for the rows. A row of zero
#'     weight has no effect on the fit, and is mapped as a new row would be. `"1nn"` keeps only a
#'     proportionate sample of very light rows.}
#'   \item{`target_labels`}{A label for each target row, `NA` where unknown. The labelled rows
#'     help to train the learner, and pairs of different known classes get no mass. A class that
#'     the source lacks joins the fit, and its rows take no part in transport.}
#'   \item{`target_shares`}{The target's class shares, as numbers named by class (a class that is
#'     left out has none), or `"estimate"` for those that `"auto"` finds. The source is reweighted
#'     to them.}
#'   \item{`batch`}{The name of a column of `target`, or a vector, that splits it into batches. Each
#'     is adapted on its own, with its own class shares, on the workers of a `future::plan()` if one
#'     is set. `$batches` gives their fits and `$plan` their plans.}
#'   \item{`source_batch`}{The name of a column of `source`, or a vector, that splits it into
#'     labelled sites, for `"auto"` and the methods that it weighs. See [ot_auto].}
#'   \item{`keep`}{For `"auto"`, covariates whose effect is not corrected away, as in
#'     [ot_correct()]: a one-sided formula, or a list of the source's and the target's data frames.}
#'   \item{`pairs`}{For `"auto"`, specimens or standards that were measured in both domains: a
#'     two-column matrix of their source and target row numbers. They alone set the correction.}
#'   \item{`outcome`}{`"class"` or `"numeric"`, to overrule the reading of `labels` below.}
#'   \item{`columns`}{`"all"` (the default) needs every predictor in the target. `"shared"` uses
#'     those that both domains have.}
#'   \item{`assay`}{The assay to read from Bioconductor and Seurat objects; see [containers].}
#'   \item{`na.action`}{For missing predictors: `na.pass` (the default) uses the cells that are
#'     there, as described below; `na.omit` leaves out the row; `na.fail` is an error.}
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
#' @section Data:
#' Columns are matched by name, so the target may have them in another order and may have others,
#' which are never read. Numeric and logical columns are measurements. Factors, and terms such as
#' `log(x)`, count in the cost but are not changed by [ot_transform()]. Text that looks like numbers
#' or like an ID is an error.
#'
#' A missing cell counts as its expected value, given the row's other cells, under probabilistic
#' principal components of its own domain; it stays `NA` in corrected values. A row with no cell at
#' all is left out.
#'
#' Factors, strings, logicals and codes with value labels (from haven) are classes. So are \eqn{n}
#' whole numbers with at most \eqn{\min(20, \max(3, n / 2))}{min(20, max(3, n / 2))} distinct
#' values; other numbers are a numeric outcome. `print()` says which reading was taken.
#'
#' In classes, batches and factors, a blank is missing and space around a name is ignored. Names
#' that differ only in letter case are an error, unless you wrap the values in [I()].
#'
#' @param source,target Numeric matrices or data frames, with a row for each sample; or sparse
#'   matrices or other [containers].
#' @param labels A vector with a class or a number for each source row, `NA` where unknown, or
#'   the name of such a column. Without labels the fit can only transform.
#' @param method A string; see Methods.
#' @param ... The method's parameters and the options below, by name.
#' @param formula A formula such as `y ~ a + b`, `y ~ . - id` or, without labels, `~ a + b`.
#' @return An `ot_adapt`: plain R data that [saveRDS()] can store. `$plan` is its [ot_plan], if the
#'   method has one, and `$shares` is a matrix of the target's class shares, with a row for each
#'   batch.
#' @references Courty, Flamary, Tuia and Rakotomamonjy (2017). Optimal transport for domain
#'   adaptation. *IEEE TPAMI* 39(9). \doi{10.1109/TPAMI.2016.2615921}
#' @examples
#' set.seed(1)
#' source <- ot_moons(200)
#' target <- ot_moons(200, angle = 40)
#'
#' fit <- ot_adapt(class ~ ., source, target, method = "sinkhorn", entropy = 0.02)
#' fit
#' mean(predict(fit) == target$class)
#' mean(predict(ot_adapt(class ~ ., source, target, method = "none")) == target$class)
#'
#' head(ot_transform(fit, target, to = "source"))
#' plot(fit)
#' @export
ot_adapt <- function(source, target, labels = NULL, method = "auto", ..., formula = NULL) {
  call <- environment()
  inputs <- match_inputs(call, written_call(sys.call(), parent.frame()), list(...), call)
  method <- find_method(inputs$method %||% formals(ot_adapt)$method, call)
  given <- inputs$dots
  options <- c(data_options(), list(batch = setting(NULL)))
  settings <- settings_of(method)
  check_setting_names(given, c(names(settings), names(options)), method$name, call)
  settings <- resolve_settings(given, settings, call)
  domains <- read_domains(inputs, resolve_settings(given, options, call), call)
  check_options_act(given, list(method), settings, domains$source$labels, call)
  fit_domains(domains, method, settings, call)
}
