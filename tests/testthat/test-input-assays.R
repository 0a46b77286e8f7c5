# Log counts of three types of cell, with a column for each. `lab` changes each gene's level.
cells <- function(count, genes = 80, lab = 0, seed = 1) {
  set.seed(1)
  levels <- exp(cloud(genes, 3) - 1.5)
  levels <- levels * exp(lab * rnorm(genes))
  set.seed(seed)
  type <- rep_len(c("B", "T", "NK"), count)
  counts <- matrix(rpois(genes * count, levels[, rep_len(1:3, count)]), genes)
  dimnames(counts) <- list(paste0("g", seq_len(genes)), paste0("c", seed, ".", seq_len(count)))
  samples <- data.frame(type, run = rep_len(c("p", "q"), count), row.names = colnames(counts))
  list(values = log1p(counts), samples = samples)
}
first <- cells(90)
second <- cells(60, lab = 0.3, seed = 2)
plain <- ot_adapt(t(first$values), t(second$values), first$samples$type)
moved <- t(ot_transform(plain, t(second$values), to = "source"))
sparse <- function(x) Matrix::Matrix(x, sparse = TRUE)

containers <- list(
  SummarizedExperiment = list(
    make = function(x, samples) SummarizedExperiment::SummarizedExperiment(x, colData = samples),
    corrected = function(x) SummarizedExperiment::assay(x, "corrected")
  ),
  SingleCellExperiment = list(
    make = function(x, samples) {
      assays <- list(counts = expm1(x), logcounts = sparse(x))
      SingleCellExperiment::SingleCellExperiment(assays, colData = samples)
    },
    corrected = function(x) SummarizedExperiment::assay(x, "corrected")
  ),
  Biobase = list(
    make = function(x, samples) Biobase::ExpressionSet(x, Biobase::AnnotatedDataFrame(samples)),
    corrected = function(x) Biobase::exprs(x)
  ),
  SeuratObject = list(
    make = function(x, samples) {
      SeuratObject::CreateSeuratObject(
        SeuratObject::CreateAssayObject(data = sparse(x)), meta.data = samples
      )
    },
    corrected = function(x) as.matrix(SeuratObject::GetAssayData(x, assay = "corrected"))
  )
)

for (package in names(containers)) {
  test_that(paste(package, "objects give what their matrices give, with genes in any order"), {
    skip_on_cran()
    skip_if_not_installed(package)
    make <- function(...) suppressWarnings(containers[[package]]$make(...))
    source <- make(first$values, first$samples)
    target <- make(second$values[80:1, ], second$samples)
    for (fit in list(ot_adapt(source, target, "type"), ot_adapt(type ~ ., source, target))) {
      expect_equal(predict(fit, type = "prob"), predict(plain, type = "prob"))
    }
    expect_identical(predict(plain, target), predict(plain))
    expect_identical(augment(fit, target)$.pred_class, predict(plain))
    result <- ot_transform(fit, target, to = "source")
    expect_s4_class(result, class(target))
    expect_equal(containers[[package]]$corrected(result), moved[80:1, ])
    expect_equal(predict(fit, target), predict(plain))

    batched <- ot_adapt(source, target, "type", "exact", batch = "run")
    expect_identical(predict(batched, target), predict(batched))
    expect_s3_class(ot_tune(source, target, "type", "gaussian"), "ot_tune")
    expect_input_error(ot_adapt(source, target, assay = "spliced"), 'has no assay "spliced"')
    expect_false(holds_text(fit, "c2.17"))
  })
}

test_that("a target must have the assay that the source was read from", {
  skip_on_cran()
  skip_if_not_installed("SingleCellExperiment")
  source <- containers$SingleCellExperiment$make(first$values, first$samples)
  raw <- SingleCellExperiment::SingleCellExperiment(list(counts = expm1(second$values)))
  expect_input_error(ot_adapt(source, raw, "type"), '`target` has no assay "logcounts"')
  expect_identical(
    predict(ot_adapt(source, raw, "type", assay = "counts"), raw),
    predict(ot_adapt(expm1(t(first$values)), expm1(t(second$values)), first$samples$type))
  )
  expect_input_error(ot_adapt(1:3, 1:3, assay = "counts"), "`assay` has no effect")
})

test_that("sparse products and components are those of dense algebra", {
  skip_if_not_installed("Matrix")
  x <- cells(301, 120)$values
  for (width in c(1, 8, 13)) {
    dense <- cloud(120, width)
    expected <- t(t(crossprod(x, dense)) + seq_len(width))
    expect_equal(sparse_crossprod(sparse(x), dense, 1 * seq_len(width)), unname(expected))
  }
  reduction <- sparse_components(sparse(x), 5L)
  expected <- prcomp(t(x / reduction$spread))$x[, 1:2]
  found <- project_sparse(sparse(x), reduction)[, 1:2]
  expect_equal(abs(found), unname(abs(expected)), tolerance = 1e-4)
})

test_that("large sparse data are fitted on components, within the budget", {
  skip_if_not_installed("Matrix")
  source <- cells(600, 900)
  target <- cells(600, 900, lab = 0.4, seed = 2)
  x <- sparse(t(source$values))
  y <- sparse(t(target$values))
  fit <- rlang::with_options(ot_adapt(x, y, source$samples$type), otadapt.memory_budget = 8e6)
  expect_lt(saved_bytes(fit), saved_bytes(list(x, y)))
  expect_gt(mean(predict(fit) == target$samples$type), 0.99)
  expect_equal(predict(fit, y[, 900:1], type = "prob"), predict(fit, type = "prob"))
  expect_equal(predict(fit, as.matrix(y[1:5, ]), "prob"), predict(fit, type = "prob")[1:5, ])
  expect_gt(drawn(plot(fit)), 10)

  corrected <- ot_transform(fit, y, to = "source")
  apart <- function(y) sqrt(sum((colMeans(y) - Matrix::colMeans(x))^2))
  expect_lt(apart(corrected), apart(as.matrix(y)) / 2)
  expect_gte(min(corrected), 0)
  expect_input_error(ot_transform(fit, to = "source"), "needs `newdata`")
  rlang::local_options(otadapt.memory_budget = 8e6)
  expect_input_error(ot_transform(fit, y, to = "source"), "`ot_embed()`")
  expect_input_error(ot_cost(x, y), "dense copy of `x`")
})
