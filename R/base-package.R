#' @keywords internal
#' @useDynLib otadapt, .registration = TRUE
#' @importFrom rlang %||%
#' @importFrom stats update
"_PACKAGE"

.onLoad <- function(libname, pkgname) {
  take_allowance()
}
