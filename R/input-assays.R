#' Bioconductor and Seurat objects, and sparse matrices
#'
#' A SummarizedExperiment, SingleCellExperiment, ExpressionSet or Seurat object stands wherever a
#' table does, with its samples in columns as usual. Genes are matched by name; `columns = "shared"`
#' uses those that both domains have. `labels`, `batch`, `source_batch`, `target_labels`, `keep` and
#' the response of a formula may name columns of the sample data.
#'
#' | Class | Default `assay` | Corrected values |
#' |---|---|---|
#' | SummarizedExperiment | `"logcounts"`, or else the first | Added as the assay `"corrected"` |
#' | Seurat | The `data` of its default assay | Added as the assay `"corrected"` |
#' | ExpressionSet | `"exprs"` | Replace the assay that was read |
#'
#' Values are used as they are, so normalise counts and take logs first. A target, or new rows, of
#' the same class must have the assay that the fit read.
#'
#' @section Sparse data:
#' Sparse data of up to 8 million cells, zeros included, give the result that their dense matrix
#' would. Larger data stay sparse: the fit works on, and stores, 50 principal components, found on
#' at most 10,000 rows with each column divided by its standard deviation plus six times the median
#' one. A `learner` of yours sees those components, and [update()][update.ot_adapt] keeps them.
#'
#' Corrected values are then the row's own plus its move within the components, cut off at 0 if the
#' data have no negative value. They are dense, so they need `newdata` and are refused beyond the
#' memory budget of [ot_threads()]. [ot_embed()] gives corrected components at any size.
#' @name containers
#' @examplesIf requireNamespace("SummarizedExperiment", quietly = TRUE)
#' experiment <- function(flowers) {
#'   SummarizedExperiment::SummarizedExperiment(
#'     list(size = t(flowers[1:4])), colData = flowers["Species"]
#'   )
#' }
#' first <- experiment(iris[c(TRUE, FALSE), ])
#' second <- experiment(transform(iris[c(FALSE, TRUE), ], Petal.Width = Petal.Width + 1))
#' fit <- ot_adapt(first, second, labels = "Species")
#' table(predict(fit), second$Species)
#' ot_transform(fit, second, to = "source")
NULL

# The assay to read, named by the `kind` of container. One that was read from another kind says
# nothing about this one.
choose_assay <- function(assay, kind, available, default, arg, call) {
  if (is.null(assay) || !is.null(names(assay)) && names(assay) != kind) assay <- default
  if (!rlang::is_string(unname(assay)) || !assay %in% available) {
    fail(c(
      "{.arg {arg}} has no assay {describe(unname(assay))}.",
      i = "It has {some(available)}; {.arg assay} chooses one."
    ), call)
  }
  stats::setNames(assay, kind)
}

# `values` have a column for each sample.
assay_table <- function(values, samples, assay, arg, call) {
  values <- if (inherits(values, "sparseMatrix")) {
    sparse_rows(values)
  } else {
    check_dense_copy(values, arg, call)
    as_numeric_matrix(t(as.matrix(values)), arg, call, allow_empty = TRUE)
  }
  list(values = values, samples = samples, assay = assay)
}

#' @export
read_container.SummarizedExperiment <- function(x, assay, arg, call) {
  assays <- SummarizedExperiment::assays(x)
  if (length(assays) == 0L) fail("{.arg {arg}} has no assay.", call)
  names <- names(assays) %||% as.character(seq_along(assays))
  default <- c(intersect("logcounts", names), names)[1L]
  assay <- choose_assay(assay, "SummarizedExperiment", names, default, arg, call)
  samples <- list2DF(as.list(SummarizedExperiment::colData(x)), ncol(x))
  assay_table(assays[[match(assay, names)]], samples, assay, arg, call)
}

#' @export
restore_container.SummarizedExperiment <- function(x, values, assay) {
  SummarizedExperiment::`assay<-`(x, "corrected", value = t(values))
}

#' @export
read_container.ExpressionSet <- function(x, assay, arg, call) {
  names <- Biobase::assayDataElementNames(x)
  assay <- choose_assay(assay, "ExpressionSet", names, "exprs", arg, call)
  assay_table(Biobase::assayDataElement(x, assay), Biobase::pData(x), assay, arg, call)
}

#' @export
restore_container.ExpressionSet <- function(x, values, assay) {
  Biobase::assayDataElementReplace(x, unname(assay), t(values))
}

#' @export
read_container.Seurat <- function(x, assay, arg, call) {
  names <- SeuratObject::Assays(x)
  assay <- choose_assay(assay, "Seurat", names, SeuratObject::DefaultAssay(x), arg, call)
  values <- SeuratObject::GetAssayData(x, assay = unname(assay))
  assay_table(values, x[[]][colnames(values), , drop = FALSE], assay, arg, call)
}

#' @export
restore_container.Seurat <- function(x, values, assay) {
  # Otherwise Seurat 5 looks for counts in the new assay, and warns that it has none.
  rlang::local_options(Seurat.object.assay.calcn = FALSE)
  x[["corrected"]] <- SeuratObject::CreateAssayObject(data = t(values))
  x
}
