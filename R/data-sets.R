#' Public data sets for domain adaptation
#'
#' Reads one of five benchmark data sets. Files are downloaded once from a pinned address, checked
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
#'
#' @param name A string, from the list below.
#' @param preprocess `TRUE` for the preprocessing that is usual in the literature, or `FALSE` for
#'   the values as published.
#' @return A named list with an element for each domain: a list of `x`, a numeric matrix with a row
#'   for each sample, and `labels`, a factor with the same levels in every domain.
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
    list(x = x, labels = factor(domain$labels, levels))
  })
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
  contents <- new.env()
  load(path, contents)
  samples <- c(patient1 = "HIPC_Stanford_1228_1A", patient2 = "HIPC_Stanford_1369_1A")
  lapply(samples, function(sample) {
    list(x = contents[[sample]], labels = contents[[paste0(sample, "_labels")]])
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
  cytometry = list(read = read_cytometry)
)
