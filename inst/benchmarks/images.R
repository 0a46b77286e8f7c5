# ot_blend() beside OpenCV's seamlessClone, on RGB photographs and a disc 0.9 of the side across.
source("common.R")

photo <- function(name, side) {
  picture <- jpeg::readJPEG(system.file("extdata", name, package = "otadapt"))
  mirrored <- function(count) rep_len(c(seq_len(count), rev(seq_len(count))), side)
  picture[mirrored(nrow(picture)), mirrored(ncol(picture)), ]
}

# The exact change to a channel, by a sparse Cholesky factorisation. The disc is clear of the
# border.
direct_solution <- function(source, target, mask) {
  side <- nrow(mask)
  line <- Matrix::bandSparse(
    side, k = 0:1, diagonals = list(rep(2, side), rep(-1, side)), symmetric = TRUE
  )
  laplacian <- Matrix::kronecker(
    line, Matrix::Diagonal(side)
  ) + Matrix::kronecker(Matrix::Diagonal(side), line)
  wanted <- (laplacian %*% matrix(source - target, ncol = 3))[c(mask), ]
  change <- Matrix::solve(
    Matrix::Cholesky(Matrix::forceSymmetric(laplacian[c(mask), c(mask)]), super = TRUE), wanted
  )
  replace(target, mask, pmin(pmax(target[mask] + as.vector(change), 0), 1))
}

time_side <- function(side) {
  source <- photo("cat.jpg", side)
  target <- photo("coffee.jpg", side)
  from_centre <- (seq_len(side) - side / 2 - 0.5)^2
  mask <- outer(from_centre, from_centre, "+") < (0.45 * side)^2
  theirs <- peer("clone", source = matrix(source, side), target = matrix(target, side), mask = mask)
  ours <- lapply(c(
    none = "none", linear_map = "linear_map", kernel_map = "kernel_map"
  ), function(method) {
    measure(function() ot_blend(source, target, mask, method = method))
  })
  error <- 255 * max(abs(ours$none$value - direct_solution(source, target, mask)))
  stopifnot(error < 0.5)
  data.frame(
    side, lapply(ours, `[[`, "seconds"),
    peer_seconds = theirs$seconds, ratio = theirs$seconds / ours$none$seconds,
    grey_levels_off = error
  )
}
record(do.call(rbind, lapply(c(1024L, 2048L), time_side)), "images")
