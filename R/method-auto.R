#' How the default method works
#'
#' For classes, `ot_adapt(method = "auto")` labels the target under three models of how it differs
#' from the source, and averages their probabilities with weights that need no target label. Each
#' model, or *explanation*, is also a method of its own. `print()` shows the weights, and
#' [glance()][glance.ot_adapt] says how far to trust the result.
#'
#' @section The source:
#' Training uses the source alone, so it is done once for all batches and for [update()].
#' 1. Outlying cells are winsorised, by the column's trimmed range. Of \eqn{d} columns, one
#'    with standard deviation \eqn{s} is divided by
#'    \eqn{s + 4 \tilde{s} d / (d + 50)}{s + 4 S d / (d + 50)}, for the median \eqn{\tilde{s}}{S} of
#'    them all, or by less if it tells the classes apart.
#' 2. What the four leading axes leave unexplained is damped by \eqn{\mathrm{asinh}}{asinh}, and at
#'    most 128 principal components are kept.
#' 3. On rows whitened within classes, the classifier \eqn{p(k | x)} mixes ridge logistic regression
#'    with a vote of 15 neighbours. Cross-validation sets the temperature and the mix, by least
#'    Brier score, and gives the confusion matrix \eqn{C}.
#'
#' @section The explanations:
#' \describe{
#'   \item{`"as_given"`}{Only the class shares differ. The target's shares \eqn{\pi}{pi} maximise
#'     \deqn{N \sum_l c_l \log (\pi' C)_l + 8 \sum_k \sigma_k \log \pi_k,}{ N sum_l c_l log (pi'
#'     C)_l + 8 sum_k sigma_k log pi_k,} where \eqn{c_l} is the share of rows called \eqn{l},
#'     \eqn{\sigma}{sigma} are the source's shares, and \eqn{m} rows count as
#'     \eqn{N = 1 / (1 / m + 1 / 50)}. Probabilities are proportional to
#'     \eqn{p(k | x) \pi_k / \sigma_k}{p(k | x) pi_k / sigma_k}. As a method it moves no value.}
#'   \item{`"shift"`}{The same holds for \eqn{g x + \delta}{g x + delta}, with one gain and one
#'     shift. These give the target the mean \eqn{\sum_k \pi_k \mu_k}{sum_k pi_k mu_k} and the
#'     spread that the source's classes have under its shares. Rows far from their class weigh less,
#'     and the shift is shrunk by empirical Bayes. Shares and shift are refined in turn, from no
#'     shift and from equal means, and both results are weighed.}
#'   \item{`"discriminant"`}{Each class has moved in its own way, and the shares are roughly the
#'     source's. Each domain is standardised on its own. Then, seven times, the variation within
#'     classes is whitened with a ridge of `shrinkage` (0.3) mean eigenvalues, using the target's
#'     soft labels more each time; the classes are transported to the target's rows, by least
#'     \deqn{\langle P, D \rangle + \epsilon KL(P | \sigma b') + \rho KL(P 1 | \sigma), \quad P' 1 =
#'     b;}{<P, D> + epsilon KL(P | sigma b') + rho KL(P 1 | sigma), with P' 1 = b;} and the labels
#'     are smoothed over the target's neighbour graph. \eqn{D} mixes the distances to a class's mean
#'     and to its nearest row, \eqn{\epsilon}{epsilon} is `entropy` (0.2), and \eqn{\rho}{rho} is
#'     `marginal_penalty` (0.2). A new row takes the labels of its nearest fitted rows. As a method
#'     it has a `$plan`, from classes to target rows. `"auto"` tries it if the target has two rows
#'     for each class.}
#' }
#'
#' @section The weights:
#' An explanation is judged by its labels alone, in the source's whitened coordinates. Let \eqn{W}
#' be the target's scatter about its own class means, and \eqn{R} that about the source's class
#' means after one shift, each over the total scatter. Merging classes raises \eqn{W}, and splitting
#' one raises \eqn{R}. The log weight is
#' \deqn{-3.3 \sqrt{p} \log(W R) - 4 E - 0.3 \log(1 + \Delta^2 / \tau^2),}{ -3.3 sqrt(p) log(W R) -
#' 4 E - 0.3 log(1 + Delta^2 / tau^2),} plus 1 for `"as_given"`, -2 for the shift's second start,
#' and \eqn{1.5 \log(K / 3.6)}{1.5 log(K / 3.6)} for `"discriminant"`, with \eqn{K} classes. Here
#' \eqn{p} is the target's effective dimension, \eqn{E} the share of neighbouring rows that get
#' different labels, and \eqn{\Delta^2}{Delta^2} the mean square of the shift along the differences
#' between classes; \eqn{\tau^2 = 0.05 + 1 / m}{tau^2 = 0.05 + 1 / m}. If the transport gives nearly
#' the same labels as the best other explanation, it is left out.
#'
#' `target_labels` are kept, train the classifier, guide the shift and the transport, and add their
#' log probability to the weights. `target_shares` replace \eqn{\pi}{pi}.
#'
#' With `source_batch`, site effects are fitted beside the classes. They are taken out of the source
#' for the transport, and their mean square is added to \eqn{\tau^2}{tau^2}, so that a shift like
#' the sites' costs little. Sites that hold more of the target's nearest neighbours weigh more.
#'
#' @section Novelty:
#' After one robust shift and gain, a row's displacement is from the mean of its 10 nearest source
#' rows. Its offset \eqn{o} is the length of the mean displacement of its 15 nearest target rows,
#' over the spacing of the source there. Its novelty is \eqn{1 / (1 + (t / o)^8)}. The limit \eqn{t}
#' lies above the offsets of the source's own rows, and rises with the shift, and if even the
#' best-fitting target rows are far off. Rows whose novelty is over 0.5 take no part in the shares,
#' the shift, the weights or the correction. `$shares` are those among the other rows.
#'
#' @section Corrected values:
#' A fit has one correction. It is estimated under the probabilities that
#' [predict()][predict.ot_adapt] gives, so a change in shares is not mistaken for a shift. It is
#' steps 1 and 3 of [ot_correct()], whose page also says how counts and zeros are kept. Without
#' classes, or with `keep`, it is all four steps, with the source as the reference.
#'
#' For a numeric outcome, ridge regression is trained on the corrected source. A target whose mean
#' has moved only along the direction in which the outcome moves the source's rows is left as it
#' is. If it has also moved otherwise, a shift can't be told from a change in the outcome: the
#' shift is assumed, and a warning gives both readings when they differ by over half the outcome's
#' standard deviation. `target_labels` settle this. They choose between the two, and the rows are
#' then moved along that direction until a line through the labels has no evident error.
#'
#' With `pairs`, the differences between paired rows are regressed on the rows by kernel ridge
#' regression, with the penalty averaged over its posterior. If five-fold cross-validation favours
#' it, a first stage fits each column's gain or, for spectra, a smooth gain, wavelength shift and
#' change of resolution. The corrected target is then classified as given.
#'
#' @section Limits:
#' The fit uses at most about 4000 rows of each domain, a sample that keeps the source's rare
#' classes and does not depend on row order. A target that is mostly novel looks like a shifted one.
#' A target that lacks most classes and whose classes have each moved far fits no explanation well.
#'
#' The constants were chosen on the data sets of [ot_dataset()], on microarray and muscle-signal
#' data, and on simulations, so accuracy there flatters the method.
#' @name ot_auto
#' @examples
#' target <- iris[c(1:50, 51:60, 101:120), ]
#' target[1:4] <- target[1:4] * 1.3 + 2
#' fit <- ot_adapt(Species ~ ., iris, target)
#' summary(fit)
#' table(predict(fit), target$Species)
NULL

method_auto <- function() {
  method <- class_method("automatic choice of model", names(explainers()))
  by_classes <- method$solve
  method$reports_trust <- TRUE
  method$options <- c(method$options, "keep", "pairs")
  method$train <- function(source, call) {
    if (is.factor(source$labels)) {
      train_on_classes(source)
    } else {
      train_on_values(source)
    }
  }
  method$solve <- function(pair, settings, start, call) {
    if (!is.factor(pair$source$labels)) {
      solve_values(pair, call)
    } else if (any(pair$target$partners %in% pair$source$rows)) {
      solve_by_pairs(pair, settings, call)
    } else {
      by_classes(pair, settings, start, call)
    }
  }
  method
}
