data_folder <- function() {
  folder <- Sys.getenv("OTADAPT_DATA")
  if (nzchar(folder)) folder else tools::R_user_dir("otadapt", "cache")
}

has_checksum <- function(path, sha256) identical(cli::hash_file_sha256(path), sha256)

# Makes sure that `path` holds the right file. One without a `url` is the user's own.
fetch_file <- function(path, url, sha256, call) {
  if (is.na(url)) {
    if (!file.exists(path)) {
      fail("These data can't be downloaded. Put your own copy at {.file {path}}.", call, "download")
    }
  } else if (!file.exists(path)) {
    download_checked(url, path, sha256, call)
  } else if (!has_checksum(path, sha256)) {
    fail(c(
      "{.file {path}} does not have the expected checksum.",
      i = "Move or delete it, and it will be downloaded again."
    ), call, "download")
  }
}

download <- function(url, path) utils::download.file(url, path, mode = "wb", quiet = !interactive())

# The file gets its name only once it is whole, so a failure leaves nothing behind.
download_checked <- function(url, path, sha256, call) {
  downloaded <- tempfile()
  staged <- paste0(path, ".", basename(downloaded))
  old <- options(timeout = max(600, getOption("timeout")))
  on.exit({
    unlink(c(downloaded, staged))
    options(old)
  })
  # A download may warn and still succeed, or break off in silence, so only the checksum decides.
  problem <- NULL
  note <- function(condition) problem <<- c(problem, conditionMessage(condition))
  tryCatch(
    withCallingHandlers(download(url, downloaded), warning = function(warning) {
      note(warning)
      invokeRestart("muffleWarning")
    }),
    error = note
  )
  if (!file.exists(downloaded) || !has_checksum(downloaded, sha256)) {
    problem <- c(problem, "What arrived does not have the expected checksum.")[1L]
    fail(c(
      "Can't download {.url {url}}.",
      x = "{problem}",
      i = "Try again, or save that file yourself as {.file {path}}."
    ), call, "download")
  }
  dir.create(dirname(path), recursive = TRUE, showWarnings = FALSE)
  if (!suppressWarnings(file.copy(downloaded, staged) && file.rename(staged, path))) {
    fail("Can't write {.file {path}}. Set {.envvar OTADAPT_DATA} to a writable folder.", call)
  }
}
