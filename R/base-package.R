#' @section Where to start:
#' * [ot_adapt()] labels a target domain from a labelled source, or corrects its values.
#' * [ot_correct()] removes batch effects.
#' * [ot_solve()], [ot_distance()] and [ot_barycentre()] solve transport problems as they are given.
#' * `vignette("otadapt")` is a short tour, and points to a vignette for each job.
#' @keywords internal
#' @useDynLib otadapt, .registration = TRUE
#' @importFrom rlang %||%
#' @importFrom stats update
"_PACKAGE"

.onLoad <- function(libname, pkgname) {
  take_allowance()
}
