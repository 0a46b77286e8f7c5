# A row moves as its nearest fitted row of some weight did. Equal fitted rows may have gone to
# different places, and offer the mean of those.
displacement_mover <- function(points, barycentres, weights, metric) {
  kept <- which(weights > 0)
  mover <- list(
    points = take_rows(points, kept), images = take_rows(barycentres, kept), metric = metric
  )
  first <- first_equal_row(mover$points)
  if (anyDuplicated(first)) {
    distinct <- which(first == seq_along(first))
    mover$points <- mover$points[distinct, , drop = FALSE]
    mover$images <- sparse_means(
      match(first, distinct), seq_along(first), weights[kept], mover$images, length(distinct)
    )
  }
  structure(mover, class = "ot_displacement_mover")
}

#' @export
move.ot_displacement_mover <- function(mover, rows) {
  displace(mover, displacement_anchors(mover, rows))
}

# Each row's nearest fitted row, and its offset from that.
displacement_anchors <- function(mover, rows) {
  # Under the cosine, rows of one direction are tied, and a fitted row would not find itself.
  metric <- if (mover$metric == "manhattan") "manhattan" else "sqeuclidean"
  index <- nearest(mover$points, rows, metric)$index[, 1L]
  list(index = index, offsets = rows - mover$points[index, , drop = FALSE], points = mover$points)
}

displace <- function(mover, anchors) mover$images[anchors$index, , drop = FALSE] + anchors$offsets
