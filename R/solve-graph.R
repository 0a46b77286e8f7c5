# A graph is a list of edges, `from`, `to` and `weight`, whose weights add up if a pair recurs.

graph_edges <- function(graph, points, k, arg, call) {
  if (is.null(graph)) neighbour_edges(points, k) else matrix_edges(graph, nrow(points), arg, call)
}

matrix_edges <- function(graph, count, arg, call) {
  sparse <- inherits(graph, "Matrix")
  if (!sparse) graph <- as_numeric_matrix(graph, arg, call)
  if (any(dim(graph) != count)) {
    fail("{.arg {arg}} must be {count} x {count}, not {nrow(graph)} x {ncol(graph)}.", call)
  }
  if (anyNA(graph) || min(graph) < 0 || max(graph) == Inf) {
    fail("{.arg {arg}} has negative, missing or infinite weights.", call)
  }
  place <- unname((if (sparse) Matrix::which else which)(graph != 0, arr.ind = TRUE))
  place <- place[place[, 1L] != place[, 2L], , drop = FALSE]
  list(from = place[, 1L], to = place[, 2L], weight = as.double(graph[place]) / 2)
}

within_classes <- function(edges, labels) {
  if (is.null(labels)) {
    return(edges)
  }
  lapply(edges, `[`, !(labels[edges$from] != labels[edges$to]) %in% TRUE)
}
