#' Remove batch effects
#'
#' `ot_correct()` gives `x` without its batch effects, in its own class, order and units.
#' `ot_correction()` gives the same as a fit, for new rows ([ot_transform()]), [ot_embed()],
#' [coef()][coef.ot_correction], [summary()][summary.ot_correction] and
#' [plot()][plot.ot_correction]. Batches may hold different populations, in different shares.
#'
#' @section The model:
#' The correction grows with the evidence.
#'
#' 1. **Shift and scale.** Column \eqn{j} of batch \eqn{b} becomes \eqn{s_{bj} x + t_{bj}}. The
#'    shifts and log scales are shrunk by empirical Bayes, across columns, so that a batch of one
#'    row is safe. Rows far from all others take no part in the estimates.
#' 2. **Populations.** If batches then still differ, they are aligned by entropic transport with
#'    relaxed marginals, on 20 principal components. That fits a mixture of up to 100 Gaussians, in
#'    which batch \eqn{b} sees component \eqn{k} at \eqn{\mu_k + \delta_{bk}} and has its own
#'    shares. Step 1 is repeated with all batches reweighted to the same shares, so a change of
#'    shares is not taken for a shift, and a population that only one batch has stays distinct.
#' 3. **Shape.** With at most 100 columns, an affine map between Gaussians, or a monotone curve for
#'    each column, replaces step 1 in a batch if it fits better in two-fold cross-validation.
#' 4. **Local map.** What differences remain are a Gaussian process over the components, whose
#'    variance is estimated: from zero up to, without `labels`, about that within a component.
#'    A row moves by the mean of \eqn{-\delta_{bk}} over its posterior. The map is smooth, and
#'    beyond the fitted rows it extends linearly.
#'
#' Without `labels`, two populations that each lie in one batch only, and are no further apart than
#' a batch effect could put them, are merged. So are batches that share no population at all.
#'
#' Matches can be wrong. Let \eqn{v} be the variance of the \eqn{\delta_{bk}} about their batch's
#' shift, over that within a component. If the batches overlap as given, and \eqn{v > 1.2} or under
#' 45% of the rows find a match, populations are matched from where they lie; with so few matches,
#' the shifts count in \eqn{v} too. If \eqn{v > 1.2}, step 1 then goes at most \eqn{2.4 / v} of the
#' way and step 4 goes \eqn{1.2 / v} of the rest, unless step 3 removes most of what differs. The
#' batches stay partly apart, and `print()` says so. Give `labels`, even a few, to mix them.
#'
#' @section Kinds of values:
#' What every batch's values have in common is kept. Non-negative columns stay so, and their zeros
#' stay zero; a column with over 10% zeros is corrected by factors alone. Columns within
#' \eqn{[0, 1]} stay there, and rows that all have one total keep it. Whole numbers stay whole: they
#' are rounded up or down at random, in the same way each time. Indicators (0 or 1) are not moved,
#' nor are codes and grades: whole numbers within a range of five values, unless those include 0 and
#' there are over 100 columns. A column is also left alone in a batch where it is all zero, and
#' `summary()` names those.
#'
#' **Every other numeric column is corrected.** Name an ID, an age or an outcome in `except`.
#'
#' Missing values are filled in as [ot_data] describes, and are `NA` again in the result.
#'
#' @section Covariates:
#' The linear effects of `keep` are estimated within batches, taken out before the correction and
#' put back after it. Shifts use the covariates as given. For the rescaling, a row's effect is its
#' best linear prediction from the row's own values, so new rows need no covariates, and an effect
#' that is weak beside the noise is rescaled with it. A term that is confounded with the batches is
#' an error.
#'
#' **A later test should still include the batch**, as in `~ cancer + batch`. The correction uses up
#' degrees of freedom, and in an unbalanced design a test that leaves the batch out is too sure of
#' itself.
#'
#' @param x A numeric matrix or a data frame, with a row for each sample; or a sparse matrix or
#'   another of the [containers]. Columns that are not numbers, or that `batch`, `keep` or `labels`
#'   name, pass through.
#' @param batch A vector with each row's batch, or the name of such a column.
#' @param keep Covariates whose effects are not batch effects: a one-sided formula such as
#'   `~ age + sex`, a data frame, or a design matrix.
#' @param labels Known classes, `NA` where unknown, or the name of such a column. Rows are matched
#'   only within their class.
#' @param reference The batch that stays as it is. By default the batches meet at their barycentre,
#'   which keeps each column's overall mean.
#' @param ... Must be empty.
#' @param except Names of columns, or of a container's features, that take no part and stay as they
#'   are.
#' @param assay The assay to read from Bioconductor and Seurat objects.
#' @return `ot_correct()`: `x`, with corrected values. A container gains the assay `"corrected"`.
#'
#'   `ot_correction()`: plain R data that [saveRDS()] can store, about the size of `x`.
#'
#'   Batches are measured on the workers of a `future::plan()`, if one is set.
#' @seealso [ot_adapt()], which also takes paired standards.
#' @examples
#' # The second lab reads high, and has few of one species.
#' rows <- c(seq(1, 150, 2), seq(2, 110, 2))
#' flowers <- cbind(iris[rows, ], lab = rep(c("a", "b"), c(75, 55)))
#' flowers[flowers$lab == "b", 1:4] <- flowers[flowers$lab == "b", 1:4] + 1
#'
#' corrected <- ot_correct(flowers, "lab", reference = "a")
#' aggregate(Petal.Length ~ lab + Species, corrected, mean)
#'
#' fit <- ot_correction(flowers, "lab", reference = "a")
#' summary(fit)
#' ot_transform(fit, flowers[130, ])
#' @export
ot_correct <- function(x, batch, keep = NULL, labels = NULL, reference = NULL, ...,
                       except = NULL, assay = NULL) {
  call <- environment()
  check_dots_empty(..., call = call)
  table <- read_table(x, "x", call, assay = assay)
  schema <- correction_schema(table, batch, keep, labels, except, assay, call)
  check_dense_result(table, schema, call)
  fit <- fit_correction_to(table, schema, batch, keep, labels, reference, call)
  restore_values(table, schema, corrected_values(fit, fit$data), call)
}

#' @rdname ot_correct
#' @export
ot_correction <- function(x, batch, keep = NULL, labels = NULL, reference = NULL, ...,
                          except = NULL, assay = NULL) {
  call <- environment()
  check_dots_empty(..., call = call)
  table <- read_table(x, "x", call, assay = assay)
  schema <- correction_schema(table, batch, keep, labels, except, assay, call)
  fit_correction_to(table, schema, batch, keep, labels, reference, call)
}
