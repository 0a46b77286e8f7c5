#' Two interleaved moons
#'
#' Draws the usual toy problem for domain adaptation: two half circles of radius 1, one for each
#' class, turned about their common centre. The points cover each arc evenly, one at random in each
#' of its equal parts, before the noise is added.
#'
#' @param n The number of rows, a whole number. The classes share them equally.
#' @param angle A number: the anticlockwise rotation, in degrees.
#' @param noise A number of at least 0: the standard deviation of the Gaussian noise.
#' @return A data frame of numeric `x1` and `x2` and a factor `class`, with levels `"upper"` and
#'   `"lower"`. It follows [set.seed()].
#' @examples
#' moons <- ot_moons(300, angle = 30)
#' plot(moons$x1, moons$x2, col = moons$class, asp = 1)
#' @export
ot_moons <- function(n = 300, angle = 0, noise = 0.1) {
  call <- environment()
  n <- check_number(n, "n", call, min = 1, max = 1e8, whole = TRUE)
  turn <- check_number(angle, "angle", call) * pi / 180
  noise <- check_number(noise, "noise", call, min = 0)
  class <- 1L + (seq_len(n) > ceiling(n / 2))
  spread_out <- function(count) (sample.int(count) - stats::runif(count)) / count
  along <- pi * unlist(lapply(tabulate(class), spread_out))
  side <- c(1, -1)[class]
  x1 <- side * (cos(along) - 0.5) + stats::rnorm(n, sd = noise)
  x2 <- side * (sin(along) - 0.25) + stats::rnorm(n, sd = noise)
  list2DF(list(
    x1 = cos(turn) * x1 - sin(turn) * x2,
    x2 = sin(turn) * x1 + cos(turn) * x2,
    class = factor_from_codes(class, c("upper", "lower"))
  ))
}
