# The entropic map: the barycentre of the row that the plan would have for any point.
entropic_mover <- function(points, potential, entropy, metric, divisor) {
  order <- neighbourly_order(points)
  points <- points[order, , drop = FALSE]
  potential <- lapply(potential, `[`, order)
  structure(
    c(list(points = points, entropy = entropy, metric = metric, divisor = divisor), potential),
    class = "ot_entropic_mover"
  )
}

#' @export
move.ot_entropic_mover <- function(mover, rows) {
  cost <- lazy_cost(mover$points, rows, mover$metric, mover$divisor)
  entropic_means(cost, mover$entropy, mover, mover$points)
}
