# Saves the fixture of the current format version. The fixture of a released version never changes.
library(testthat)
helpers <- new.env(parent = asNamespace("otadapt"))
invisible(source_test_helpers("tests/testthat", helpers))
path <- sprintf("tests/testthat/fixtures/fits-%d.rds", get("format_version", helpers))
if (file.exists(path)) stop(path, " exists. Raise `format_version`, or delete it if unreleased.")
saveRDS(helpers$objects_to_save(), path, compress = "xz")
