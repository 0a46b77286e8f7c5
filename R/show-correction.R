#' Summarise a batch correction
#'
#' Says what was done to each batch, and how well the batches mix before and after.
#'
#' @param object An [ot_correction].
#' @param ... Must be empty.
#' @return A list, which prints itself, with:
#' * `batches`, a data frame with each batch's `rows`; the root mean square `move` of its cells, in
#'   standard deviations of the corrected columns; and its kind of `correction`.
#' * `mixing`, before and after: the share of a row's 15 nearest neighbours that are of another
#'   batch, over what chance gives, on 20 principal components of up to 2000 rows. It is 1 for
#'   batches that can't be told apart, and rightly less if their populations differ.
#' * `silent`, for each batch the columns that are all zero there, and so were left alone.
#' @examples
#' lab <- rep(c("a", "b"), 75)
#' summary(ot_correction(as.matrix(iris[1:4]) + 2 * (lab == "b"), lab))
#' @export
summary.ot_correction <- function(object, ...) {
  call <- environment()
  check_dots_empty(..., call = call)
  fit <- upgrade(object, call)
  shown <- correction_comparison(fit, most_plotted)
  unit <- inverse_spread(column_moments(shown$after, shown$weights)$variance)
  moves <- rowMeans(map_columns(shown$after - shown$before, NULL, unit, NULL)^2)
  batches <- data.frame(
    batch = levels(fit$data$batch), rows = tabulate(fit$data$batch),
    move = sqrt(unname(vapply(split(moves, shown$group), mean, numeric(1L)))),
    correction = correction_kinds(fit)
  )
  mixing <- vapply(shown[c("before", "after")], batch_mixing, numeric(1L), shown$group)
  structure(
    list(fit = fit, batches = batches, mixing = mixing, silent = silent_columns(fit)),
    class = "summary.ot_correction"
  )
}

correction_kinds <- function(fit) {
  kinds <- vapply(fit$corrections$parts, function(parts) {
    global <- c(scale = "shift and scale", affine = "affine", curve = "curves")
    paste0(global[[parts$shape$kind %||% "scale"]], if (!is.null(parts$local)) " + local map")
  }, character(1L))
  replace(kinds, if (length(kinds) == 1L) 1L else fit$reference, "none")
}

# Those of batches with several rows, unless every batch has only zeros there.
silent_columns <- function(fit) {
  silent <- stats::setNames(fit$corrections$silent, levels(fit$data$batch))
  silent <- lapply(silent, setdiff, Reduce(intersect, silent))
  names <- column_labels(fit$data)
  lapply(silent[lengths(silent) > 0L & tabulate(fit$data$batch) > 1L], function(at) names[at])
}

mixing_neighbours <- 15L

batch_mixing <- function(rows, batch) {
  chance <- mean(1 - (tabulate(batch)[batch] - 1) / (length(batch) - 1))
  if (!isTRUE(chance > 0)) {
    return(NA_real_)
  }
  neighbours <- own_neighbours(leading_scores(rows, embedding_axes), mixing_neighbours)
  mean(as.integer(batch)[neighbours] != as.integer(batch)) / chance
}

#' @export
print.ot_correction <- function(x, ...) {
  fit <- upgrade(x)
  data <- fit$data
  batches <- levels(data$batch)
  kinds <- table(correction_kinds(fit))
  trust <- min(1, unlist(lapply(fit$corrections$parts, function(parts) parts$local$trust)))
  print_fields("Batch correction", c(
    Data = sprintf("%d rows of %d columns", nrow(data$x), ncol(data$x)),
    Columns = if (!is.null(data$schema$numbers)) some(data$schema$numbers),
    Batches = some(batches),
    Toward = if (is.null(fit$reference)) "the batches' average" else some(batches[fit$reference]),
    Kept = if (!is.null(data$schema$keep)) some(setdiff(data$schema$keep$labels, "intercept")),
    Classes = if (!is.null(data$labels)) some(levels(droplevels(data$labels))),
    Corrections = paste0(names(kinds), " (", kinds, " of ", sum(kinds), ")", collapse = ", "),
    Matching = if (trust < 1) {
      "uncertain, so the batches are only partly mixed; `labels` help"
    }
  ))
  invisible(x)
}

most_printed_batches <- 20L

#' @export
print.summary.ot_correction <- function(x, ...) {
  print(x$fit)
  cat("\n")
  print(utils::head(x$batches, most_printed_batches), digits = 2L, row.names = FALSE)
  more <- nrow(x$batches) - most_printed_batches
  if (more > 0L) cat("and", more, "more batches\n")
  if (!anyNA(x$mixing)) {
    cat(sprintf("\nMixing: %.2f before, %.2f after; 1 is full\n", x$mixing[1L], x$mixing[2L]))
  }
  if (length(x$silent) > 0L) {
    silent <- utils::head(x$silent, most_printed_batches)
    print_fields("\nAll zero in a batch, and left alone there", vapply(silent, some, character(1L)))
  }
  invisible(x)
}
