# Labels for sparse cells, beside SingleR and Seurat's anchors; memory at the size of an atlas; and
# the sparse components beside irlba's.
# Usage: Rscript atlas.R [ours] [SingleR] [Seurat] [memory] [components]
source("common.R")

# Log-normalised Poisson counts of 2000 genes, a column for each cell. A cell's rates lie halfway
# between those of a real blood cell of that chemistry and the mean of its type.
simulated_cells <- function(chemistry, count) {
  real <- ot_dataset("pbmc")[[chemistry]]
  rates <- expm1(real$x[, rep_len(seq_len(ncol(real$x)), 2000)])
  type_means <- rowsum(rates, real$labels) / c(table(droplevels(real$labels)))
  rates <- t(rates + type_means[as.character(real$labels), ]) / 2
  like <- sample(ncol(rates), count, TRUE)
  blocks <- lapply(split(like, seq_len(count) %/% 2000), function(cells) {
    depth <- rep(exp(rnorm(length(cells), log(0.15), 0.4)), each = 2000)
    counts <- rpois(length(depth), rates[, cells] * depth)
    Matrix::Matrix(log1p(counts / depth), 2000, sparse = TRUE)
  })
  x <- do.call(cbind, blocks)
  dimnames(x) <- list(paste0("gene", 1:2000), paste0("cell-", chemistry, "-", seq_len(count)))
  list(x = x, labels = droplevels(real$labels[like]))
}

experiment <- function(cells) {
  SingleCellExperiment::SingleCellExperiment(
    list(logcounts = cells$x), colData = data.frame(type = cells$labels)
  )
}

labellers <- list(
  ours = function(source, target) predict(ot_adapt(source, target, "type")),
  SingleR = function(source, target) {
    SingleR::SingleR(target, source, source$type, num.threads = ot_threads())$labels
  },
  Seurat = function(source, target) {
    objects <- lapply(list(source, target), function(cells) {
      values <- SeuratObject::CreateAssayObject(data = SingleCellExperiment::logcounts(cells))
      SeuratObject::CreateSeuratObject(values)
    })
    anchors <- Seurat::FindTransferAnchors(
      objects[[1]], objects[[2]], features = rownames(source), verbose = FALSE
    )
    Seurat::TransferData(anchors, source$type, verbose = FALSE)$predicted.id
  }
)

# The memory run has a process of its own, which holds nothing but the two matrices.
if (identical(chosen[1], "measure")) {
  data <- readRDS(chosen[2])
  loadNamespace("Matrix")
  added <- added_megabytes(function() {
    run <- timed(function() predict(fit <<- ot_adapt(data$source, data$target, data$labels)))
    outcome <<- c(run$seconds, 100 * mean(as.character(run$value) == data$truth))
  })
  cat(object.size(data[1:2]) / 1e6, added, length(serialize(fit, NULL)) / 1e6, outcome)
  quit()
}

wanted <- if (length(chosen) > 0) chosen else c(names(labellers), "memory", "components")
set.seed(1)
source <- simulated_cells("3pv2", 20000)
target <- simulated_cells("5p", 20000)

for (tool in intersect(wanted, names(labellers))) {
  cells <- lapply(list(source, target), experiment)
  # Each peer takes minutes.
  clock <- if (tool == "ours") measure else timed
  run <- clock(function() suppressWarnings(labellers[[tool]](cells[[1]], cells[[2]])))
  accuracy <- 100 * mean(as.character(run$value) == target$labels)
  record(data.frame(tool, seconds = run$seconds, accuracy), "atlas")
}

if ("components" %in% wanted) {
  sample <- cbind(source$x[, 1:5000], target$x[, 1:5000])
  ours <- measure(function() otadapt:::sparse_components(sample, 50L))
  scaling <- ours$value
  theirs <- timed(function() {
    irlba::irlba(Matrix::t(sample), 50, center = scaling$centre, scale = scaling$spread)
  })
  captured <- sum(otadapt:::project_sparse(sample, scaling)^2) / sum(theirs$value$d^2)
  record(
    data.frame(rows = 10000L, seconds = ours$seconds, irlba_seconds = theirs$seconds, captured),
    "atlas-components"
  )
}

if ("memory" %in% wanted) {
  # Each cell recurs with its values jittered, since simulating them all would take long.
  enlarged <- function(cells) {
    x <- cells$x[, rep_len(1:20000, 250000)]
    x@x <- x@x * exp(rnorm(length(x@x), sd = 0.1))
    colnames(x) <- NULL
    Matrix::t(x)
  }
  file <- tempfile()
  saveRDS(compress = FALSE, file = file, list(
    source = enlarged(source), target = enlarged(target), labels = rep_len(source$labels, 250000),
    truth = rep_len(as.character(target$labels), 250000)
  ))
  found <- in_fresh_process("atlas.R", "measure", file)
  record(data.frame(
    cells = 500000L, matrix_mb = found[1], added_mb = found[2], fit_mb = found[3],
    seconds = found[4], accuracy = found[5]
  ), "atlas-memory")
}
