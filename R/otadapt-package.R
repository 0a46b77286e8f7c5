#' @keywords internal
#' @useDynLib otadapt, .registration = TRUE
#' @importFrom rlang %||%
"_PACKAGE"

# Stored in every fitted object. Raise it, and add a migration, when their layout changes.
format_version <- 1L

.onLoad <- function(libname, pkgname) {
  machine(threads = default_threads())
}
