#' Corrected principal components
#'
#' Gives the principal components of all rows after their correction, for clustering and UMAP.
#' Columns are centred and not scaled. Large sparse data are never made dense.
#'
#' @param fit An [ot_correction], an [ot_adapt] or an [ot_tune]; or data, which are then passed to
#'   [ot_correction()].
#' @param components How many to give, if the data have that many.
#' @param ... With data, the other arguments of [ot_correction()], such as `batch`.
#' @return A matrix with a row for each row of the data, and columns `PC1`, `PC2` and so on. For an
#'   `ot_adapt`, the source's rows come first, and then the target's, moved to the source.
#' @examples
#' lab <- rep(c("a", "b"), 75)
#' x <- as.matrix(iris[1:4]) + 2 * (lab == "b")
#' scores <- ot_embed(x, batch = lab, components = 2)
#' plot(scores, col = iris$Species, pch = lab)
#' @export
ot_embed <- function(fit, components = 30, ...) {
  call <- environment()
  components <- check_number(components, "components", call, min = 1, whole = TRUE)
  names <- NULL
  if (inherits(fit, c("ot_correction", "ot_adapt", "ot_tune"))) {
    check_dots_empty(..., call = call)
  } else {
    data <- fit
    fit <- ot_correction(data, ...)
    names <- if (is.null(fit$data$schema$assay)) rownames(data) else colnames(data)
  }
  rows <- if (inherits(fit, "ot_correction")) {
    fit <- upgrade(fit, call)
    corrected_rows(fit, fit$data)
  } else {
    both_domains(check_fit(fit, "fit", call))
  }
  usable <- which(!is.na(rows[, 1L]))
  centred <- centred(take_rows(rows, usable), rep(1 / length(usable), length(usable)))
  axes <- principal_components(centred, as.integer(min(components, ncol(rows))))$axes
  scores <- matrix(NA_real_, nrow(rows), ncol(axes))
  scores[usable, ] <- multiply(centred, axes)
  `dimnames<-`(scores, list(names, paste0("PC", seq_len(ncol(axes)))))
}

# The measured columns of the source, above those of the target when it is moved there.
both_domains <- function(fit) {
  source <- fit$source
  source$batch <- NULL
  rows <- over_batches(source, function(number) identity)
  rows <- rbind(rows, move_rows(fit, fit$target, "source"))
  rows[, seq_len(measured_count(source$schema)), drop = FALSE]
}
