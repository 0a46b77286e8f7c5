# Stored in every fitted object. When their layout changes after a release, raise it and extend the
# migrate() methods.
format_version <- 2L

# A saved object in today's layout. Every function that is handed one starts with this.
upgrade <- function(x, call = NULL) {
  version <- .subset2(x, "version")
  if (version == format_version) {
    return(x)
  }
  if (version > format_version) {
    fail("This object was saved by a later version of otadapt. Update the package.", call)
  }
  migrate(x, call)
}

migrate <- function(x, call) UseMethod("migrate")
