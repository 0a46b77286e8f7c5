served_file <- function(text, env = parent.frame()) {
  skip_if_not_installed("withr")
  path <- withr::local_tempfile(.local_envir = env)
  writeBin(charToRaw(text), path)
  paste0("file://", if (.Platform$OS.type == "windows") "/", normalizePath(path, "/"))
}
abc_sha256 <- "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"

test_that("a download is checked, cached and not repeated", {
  url <- served_file("abc")
  path <- file.path(withr::local_tempdir(), "set", "file")
  fetch_file(path, url, abc_sha256, NULL)
  expect_identical(readChar(path, 10), "abc")
  expect_identical(list.files(dirname(path)), "file")
  expect_null(fetch_file(path, paste0(url, "-gone"), abc_sha256, NULL))
})

test_that("a broken download leaves nothing behind", {
  url <- served_file("ab")
  cache <- withr::local_tempdir()
  path <- file.path(cache, "set", "file")
  before <- list.files(tempdir())
  expect_input_error(fetch_file(path, url, abc_sha256, NULL), "expected checksum")
  expect_input_error(fetch_file(path, paste0(url, "-gone"), abc_sha256, NULL), "Can't download")
  expect_length(list.files(cache, all.files = TRUE, no.. = TRUE), 0)
  expect_identical(list.files(tempdir()), before)
})

test_that("a download that only warns is judged by its checksum", {
  url <- served_file("abc")
  path <- withr::local_tempfile()
  quiet_download <- download
  warn_first <- function(url, path) {
    warning("the 'wininet' method is deprecated")
    quiet_download(url, path)
  }
  with_internal("download", warn_first, expect_silent(fetch_file(path, url, abc_sha256, NULL)))
  expect_identical(readChar(path, 10), "abc")
})

test_that("a changed file is reported and not overwritten", {
  url <- served_file("abc")
  path <- withr::local_tempfile(lines = "mine")
  expect_input_error(fetch_file(path, url, abc_sha256, NULL), "Move or delete it")
  expect_identical(readLines(path), "mine")
})

test_that("the folder is the user's cache unless OTADAPT_DATA names another", {
  skip_if_not_installed("withr")
  withr::local_envvar(OTADAPT_DATA = NA)
  expect_identical(data_folder(), tools::R_user_dir("otadapt", "cache"))
  withr::local_envvar(OTADAPT_DATA = withr::local_tempdir())
  skip_if_not_installed("R.matlab")
  expect_input_error(ot_dataset("pie"), "can't be downloaded")
})
