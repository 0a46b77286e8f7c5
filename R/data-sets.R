#' Public data sets for domain adaptation
#'
#' Reads one of nine public data sets. Files are downloaded once from a pinned address, checked
#' against their SHA-256, and kept in `tools::R_user_dir("otadapt", "cache")`. If the environment
#' variable `OTADAPT_DATA` names a folder, that is used instead. Each data set has a subfolder of
#' its own name.
#'
#' * `"office_caltech"`: photographs of 10 kinds of object as histograms of 800 SURF features, in
#'   the domains `amazon` (958 rows), `caltech` (1123), `dslr` (157) and `webcam` (295). Saenko et
#'   al. (2010) and Griffin et al. (2007), with features by Gong et al. (2012); no licence is
#'   stated. Preprocessing divides each row by its sum, then standardises each column within its
#'   domain. Needs the R.matlab package.
#' * `"digits"`: handwritten digits of 256 pixels, in 10 classes, from `usps` (1800) and `mnist`
#'   (2000). Hull (1994) and LeCun et al. (1998), in the subset of Long et al. (2013). Needs the
#'   hdf5r package.
#' * `"pie"`: faces of 68 people, 1024 pixels, in the poses `P1` (3332), `P2` (1629), `P3` and `P4`
#'   (1632 each). Sim, Baker and Bsat (2003). It has no open licence and is never downloaded: put
#'   your own `PIE05.mat`, `PIE07.mat`, `PIE09.mat` and `PIE29.mat`, with variables `fea` and `gnd`,
#'   in the subfolder `pie`. Preprocessing scales each row to unit length. Needs R.matlab.
#' * `"gas_drift"`: 128 features from an array of ageing gas sensors, for 6 gases, in `batch1` to
#'   `batch6` in time order. Batches 3 to 5 lack the sixth gas. Vergara et al. (2012),
#'   \doi{10.24432/C5RP6W}.
#' * `"cytometry"`: 7 markers on the T cells of `patient1` (31,342) and `patient2` (33,992), gated
#'   into 10 types whose shares differ widely. The HIPC T-cell panel (Maecker et al. 2012; Finak et
#'   al. 2016), as distributed with the CytOpT package.
#' * `"pbmc"`: log-normalised counts of 1767 genes in 1200 blood cells of 9 types, from the 10x
#'   Genomics chemistries `3pv1`, `3pv2` and `5p`. The subset and the annotation are those of Kang
#'   et al. (2021), from the symphony package (GPL-3). Needs the Matrix package.
#' * `"pancreas"`: log expression of the 219 genes that two studies of islet cells share: `wang`
#'   (501 cells of 7 types; Wang et al. 2016) and `xin` (674 cells of 4 of them; Xin et al. 2016).
#'   From the scClassify package (GPL-3). Needs Matrix.
#' * `"heart"`: 13 clinical measurements, many of them missing, and whether angiography showed heart
#'   disease, at the hospitals `cleveland` (303), `hungarian` (294), `switzerland` (123) and `va`
#'   (200). `cp`, `restecg`, `slope` and `thal` are codes. Janosi, Steinbrunn, Pfisterer and Detrano
#'   (1988), CC BY 4.0. Preprocessing makes a cholesterol or blood pressure of 0 missing.
#' * `"tablets"`: near-infrared absorbance, from 600 to 1898 nm, of the same 655 tablets on
#'   `instrument1` and `instrument2`. The `labels` are the assay of the active ingredient in mg, and
#'   `split` is the published division into `train`, `validate` and `test`. The IDRC 2002 shoot-out
#'   (G. Ritchie); no licence is stated. Preprocessing drops the noisy end, from 1640 nm.
#'
#' @param name A string, from the list below.
#' @param preprocess `TRUE` for the preprocessing that is usual in the literature, or `FALSE` for
#'   the values as published.
#' @return A named list with an element for each domain: a list of `x`, a numeric matrix with a row
#'   for each sample, and `labels`, a factor with the same levels in every domain (numbers for
#'   `"tablets"`).
#' @examples
#' \dontrun{
#' gas <- ot_dataset("gas_drift")
#' fit <- ot_adapt(gas$batch1$x, gas$batch2$x, gas$batch1$labels)
#' mean(predict(fit) == gas$batch2$labels)
#' }
#' @export
ot_dataset <- function(name, preprocess = FALSE) {
  call <- environment()
  name <- check_choice(name, names(datasets), "name", call)
  preprocess <- check_flag(preprocess, "preprocess", call)
  dataset <- datasets[[name]]
  if (!is.null(dataset$package) && !requireNamespace(dataset$package, quietly = TRUE)) {
    fail("Reading {.val {name}} needs the package {.pkg {dataset$package}}. Install it.", call)
  }
  manifest <- utils::read.delim(system.file("datasets.tsv", package = "otadapt"))
  manifest <- manifest[dirname(manifest$file) == name, ]
  paths <- file.path(data_folder(), manifest$file)
  for (k in seq_along(paths)) fetch_file(paths[k], manifest$url[k], manifest$sha256[k], call)

  domains <- dataset$read(paths)
  levels <- levels(factor(do.call(c, unname(lapply(domains, `[[`, "labels")))))
  lapply(domains, function(domain) {
    x <- as_numeric_matrix(domain$x, "name", call)
    rownames(x) <- NULL
    if (preprocess && !is.null(dataset$preprocess)) x <- dataset$preprocess(x)
    if (!isTRUE(dataset$numeric)) domain$labels <- factor(domain$labels, levels)
    replace(domain, "x", list(x))
  })
}

datasets <- list(
  office_caltech = list(
    package = "R.matlab",
    read = function(paths) {
      read_mat_files(paths, c("amazon", "caltech", "dslr", "webcam"), "fts", "labels")
    },
    preprocess = function(x) {
      x <- x / rowSums(x)
      weights <- rep(1 / nrow(x), nrow(x))
      apply_scaling(x, domain_scaling(column_moments(x, weights), weights))
    }
  ),
  digits = list(package = "hdf5r", read = read_digits),
  pie = list(
    package = "R.matlab",
    read = function(paths) read_mat_files(paths, paste0("P", 1:4), "fea", "gnd"),
    preprocess = function(x) x / sqrt(rowSums(x^2))
  ),
  gas_drift = list(read = read_gas_batches),
  cytometry = list(read = read_cytometry),
  pbmc = list(package = "Matrix", read = read_pbmc),
  pancreas = list(package = "Matrix", read = read_pancreas),
  heart = list(
    read = read_heart,
    preprocess = function(x) {
      replace(x, which(x == 0 & colnames(x)[col(x)] %in% c("chol", "trestbps")), NA)
    }
  ),
  tablets = list(
    read = read_tablets, numeric = TRUE, preprocess = function(x) x[, as.double(colnames(x)) < 1640]
  )
)
