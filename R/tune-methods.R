#' @export
predict.ot_tune <- function(object, ...) stats::predict(upgrade(object)$fit, ...)

#' @export
summary.ot_tune <- function(object, ...) summary(upgrade(object)$fit, ...)

#' @export
tidy.ot_tune <- function(x, ...) {
  check_dots_empty(..., call = environment())
  as_tidy(upgrade(x)$results)
}

#' @export
print.ot_tune <- function(x, ...) {
  x <- upgrade(x)
  results <- x$results
  how <- if (x$score == "target") "on labelled target rows" else "by circular validation"
  writeLines(sprintf("<ot_tune> %d candidates, scored %s", nrow(results), how))
  best <- match(rownames(x$best), rownames(results))
  shown <- unique(c(best, utils::head(order(-results$score), 5L), match("none", results$method)))
  table <- results[shown, setdiff(names(results), c("converged", "error"))]
  print(cbind(` ` = ifelse(shown == best, "best", ""), table), digits = 3L, row.names = FALSE)
  failed <- sum(!is.na(results$error))
  if (failed > 0L) writeLines(sprintf("%d failed; `$results$error` says why.", failed))
  invisible(x)
}

#' @export
plot.ot_tune <- function(x, ...) {
  x <- upgrade(x)
  results <- x$results[is.finite(x$results$score), ]
  method <- factor(results$method, unique(results$method))
  colours <- safe_colours(nlevels(method))
  symbols <- rep_len(c(15L, 16L, 17L, 18L), nlevels(method))
  axes <- c(
    "Distance to the target", if (x$score == "target") "Score on the target" else "Circular score"
  )
  empty_panel(results[c("distance", "score")], axes, "Candidates, with the best ringed", ...)
  graphics::points(results$distance, results$score, col = colours[method], pch = symbols[method])
  graphics::points(x$best$distance, x$best$score, cex = 2.5)
  graphics::legend("bottomleft", levels(method), col = colours, pch = symbols, bty = "n")
  invisible(x)
}
