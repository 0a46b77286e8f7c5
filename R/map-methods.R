#' @rdname ot_map
#' @param object An `ot_map`.
#' @param newdata Source rows, as a matrix, a data frame, or a vector for one row. By default, the
#'   rows of `x`.
#' @export
predict.ot_map <- function(object, newdata, ...) {
  call <- environment()
  check_dots_empty(..., call = call)
  check_made_by(object, "ot_map", "ot_map", "object", call)
  if (missing(newdata)) newdata <- object$x
  schema <- new_schema(object$x, NULL, NULL, call)
  mapped <- over_rows(
    list(schema = schema), read_table(schema, newdata, call), "source", NULL, call,
    function(fit, rows, values) move(object$mover, rows)
  )
  colnames(mapped) <- colnames(object$y)
  if (is.matrix(newdata)) rownames(mapped) <- rownames(newdata)
  mapped
}

#' @rdname ot_map
#' @export
coef.ot_map <- function(object, ...) {
  call <- environment()
  check_dots_empty(..., call = call)
  mover <- object$mover
  if (object$kernel == "rbf") {
    slopes <- mover$coefficients
    bias <- mover$bias
  } else {
    check_memory(
      matrix_bytes(ncol(object$x), ncol(object$y)), "The matrix of coefficients",
      "{.fn predict} works without it.", call
    )
    slopes <- Reduce(multiply, mover$factors)
    diag(slopes) <- diag(slopes) + mover$own
    bias <- mover$to - drop(mover$from %*% slopes)
    rownames(slopes) <- colnames(object$x)
  }
  colnames(slopes) <- colnames(object$y)
  if (object$bias) rbind(slopes, bias = bias) else slopes
}

#' @export
print.ot_map <- function(x, ...) {
  print_fields(sprintf("<ot_map> %s, from %d to %d columns", x$kernel, ncol(x$x), ncol(x$y)), c(
    Rows = sprintf("%d source, %d target", nrow(x$x), nrow(x$y)),
    Settings = describe_settings(unclass(x)[intersect(names(map_parameters("rbf")), names(x))]),
    report_fields(x)
  ))
  invisible(x)
}

#' @export
plot.ot_map <- function(x, ...) {
  view <- map_view(x, most_plotted)
  old <- graphics::par(mfrow = c(1L, 2L), mar = c(4, 4, 2.5, 1))
  on.exit(graphics::par(old))
  empty_panel(view[c("x", "y")], attr(view, "axes"), "Mapped source and target", ...)
  draw_domains(view[view$set == "moved", ], safe_colours(1L), view[view$set == "target", ])
  plot_trace(x$trace)
  invisible(x)
}
