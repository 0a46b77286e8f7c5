# Records POT's answers to the problems of tests/testthat/helper-peer.R, as a fixture.
# Usage: PYTHON=<a Python with POT> Rscript tools/record-peer.R
source("tests/testthat/helper-peer.R")
folder <- tempfile()
dir.create(folder)
inputs <- peer_inputs()
for (name in names(inputs)) {
  write(sprintf("%.17g", t(inputs[[name]])), file.path(folder, name), NCOL(inputs[[name]]))
}
arguments <- c("tools/record-peer.py", folder, "tests/testthat/fixtures/peer.csv")
stopifnot(system2(Sys.getenv("PYTHON", "python3"), shQuote(arguments)) == 0)
