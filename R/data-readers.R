# Each reader gives a list of domains, each with its rows `x` and their `labels`.

load_objects <- function(paths) {
  contents <- new.env()
  for (path in paths) load(path, contents)
  contents
}

read_mat_files <- function(paths, domains, x, labels) {
  stats::setNames(lapply(paths, function(path) {
    contents <- R.matlab::readMat(path)
    list(x = contents[[x]], labels = drop(contents[[labels]]))
  }), domains)
}

read_digits <- function(path) {
  file <- hdf5r::H5File$new(path, mode = "r")
  on.exit(file$close_all())
  domain <- function(x, labels) list(x = t(file[[x]]$read()), labels = drop(file[[labels]]$read()))
  list(usps = domain("Xs", "Ys"), mnist = domain("Xt", "Yt"))
}

# Each line is a class and then "index:value" for all 128 features, in order.
read_gas_batches <- function(paths) {
  stats::setNames(lapply(paths, function(path) {
    numbers <- scan(text = gsub("[0-9]+:", "", readLines(path)), quiet = TRUE)
    rows <- matrix(numbers, ncol = 129L, byrow = TRUE)
    list(x = rows[, -1L], labels = rows[, 1L])
  }), paste0("batch", seq_along(paths)))
}

read_cytometry <- function(path) {
  contents <- load_objects(path)
  samples <- c(patient1 = "HIPC_Stanford_1228_1A", patient2 = "HIPC_Stanford_1369_1A")
  lapply(samples, function(sample) {
    list(x = contents[[sample]], labels = contents[[paste0(sample, "_labels")]])
  })
}

read_pbmc <- function(paths) {
  contents <- load_objects(paths)
  cells <- contents$pbmcs_meta_small
  x <- t(as.matrix(contents$pbmcs_exprs_small))
  lapply(split(seq_len(nrow(x)), cells$donor), function(rows) {
    list(x = x[rows, ], labels = cells$cell_type[rows])
  })
}

read_pancreas <- function(path) {
  contents <- load_objects(path)$scClassify_example
  genes <- rownames(contents$exprsMat_wang_subset)
  genes <- intersect(genes, rownames(contents$exprsMat_xin_subset))
  lapply(c(wang = "wang", xin = "xin"), function(study) {
    list(
      x = t(as.matrix(contents[[sprintf("exprsMat_%s_subset", study)]][genes, ])),
      labels = contents[[paste0(study, "_cellTypes")]]
    )
  })
}

read_heart <- function(paths) {
  columns <- c(
    "age", "sex", "cp", "trestbps", "chol", "fbs", "restecg", "thalach", "exang", "oldpeak",
    "slope", "ca", "thal", "num"
  )
  names(paths) <- sub("^processed[.](.*)[.]data$", "\\1", basename(paths))
  lapply(paths, function(path) {
    patients <- utils::read.csv(path, FALSE, col.names = columns, na.strings = c("", "?"))
    list(x = patients[-14L], labels = ifelse(patients$num > 0, "disease", "none"))
  })
}

read_tablets <- function(paths) {
  stats::setNames(lapply(paths, function(path) {
    tablets <- utils::read.csv(path, check.names = FALSE)
    list(x = tablets[-(1:4)], labels = tablets$assay, split = factor(tolower(tablets$SampleType)))
  }), paste0("instrument", seq_along(paths)))
}
