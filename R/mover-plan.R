#' Move points by a plan
#'
#' The barycentric map of a plan sends each source to the weighted mean of its targets,
#' \eqn{T(x_i) = \sum_j P_{ij} y_j / \sum_j P_{ij}}{T(x_i) = sum_j P_ij y_j / sum_j P_ij}.
#' That mean is the Euclidean one, under any metric.
#'
#' Under an entropic plan of a lazy cost, a new row \eqn{x} goes to the mean of the \eqn{y_j} with
#' weights \eqn{b_j \exp((g_j - c(x, y_j)) / \mathrm{entropy})}{b_j exp((g_j - c(x, y_j)) /
#' entropy)}. This is the *entropic map*. From 10,000 points in up to 12 columns, its weights are
#' taken in single precision, and an image is good to about six digits of the data's spread.
#'
#' Under any other plan, a new row takes the displacement of its nearest source. So does a source
#' that sends no mass, because it has no weight or a partial plan leaves it behind.
#'
#' @param object An `ot_plan`, from [ot_solve()].
#' @param newdata Rows to move, as a numeric matrix, data frame or vector; or `NULL` for the plan's
#'   own.
#' @param to `"target"` moves sources to the targets, and `"source"` the other way.
#' @param x,y The source and target points, as given to [ot_cost()]. The plan of a lazy cost knows
#'   them, unless its metric is the cosine.
#' @param ... Must be empty.
#' @return A numeric matrix with a row for each row moved, and the columns of the side `to`.
#' @examples
#' x <- as.matrix(iris[1:50, 1:2])
#' y <- as.matrix(iris[101:150, 1:2])
#' plan <- ot_solve(ot_cost(x, y, lazy = TRUE), entropy = 0.1)
#' head(predict(plan), 3)
#' predict(plan, c(5, 3.5))
#'
#' # A cost matrix does not hold its points.
#' head(predict(ot_solve(ot_cost(x, y)), x = x, y = y), 3)
#' @export
predict.ot_plan <- function(object, newdata = NULL, to = "target", x = NULL, y = NULL, ...) {
  call <- environment()
  check_dots_empty(..., call = call)
  plan <- upgrade(object, call)
  to <- check_choice(to, c("source", "target"), "to", call)
  points <- plan_points(plan, x, y, call)
  from <- points[[other_side(to)]]
  rows <- if (is.null(newdata)) from else check_points_like(newdata, from, "newdata", call)
  cost <- plan[["points"]]
  mover <- function(...) {
    plan_mover(
      plan, points, to, cost$metric %||% "sqeuclidean", if (!is.null(cost)) 1, ..., call = call
    )
  }
  if (is.null(newdata)) {
    moved <- plan_means(plan, points[[to]], to)
    idle <- which(!sends_mass(plan, moved, to))
    if (length(idle) > 0L) {
      moved[idle, ] <- move(mover(barycentres = moved), from[idle, , drop = FALSE])
    }
  } else {
    moved <- move(mover(), rows)
  }
  names <- list(rownames(rows), colnames(points[[to]]))
  dimnames(moved) <- if (any(lengths(names) > 0L)) names
  moved
}

plan_points <- function(plan, x, y, call) {
  known <- plan[["points"]]
  if (!is.null(known)) {
    if (!is.null(x) || !is.null(y)) {
      fail("This plan holds its points, so {.arg x} and {.arg y} must be left out.", call)
    }
    return(list(source = known$x, target = known$y))
  }
  if (is.null(x) || is.null(y)) {
    fail(c(
      "This plan does not hold its points, so it needs {.arg x} and {.arg y}.",
      i = "A plan of {.code ot_cost(x, y, lazy = TRUE)} holds them."
    ), call)
  }
  points <- check_point_pair(x, y, call)
  for (k in 1:2) {
    rows <- nrow(points[[k]])
    if (rows != dim(plan)[k]) {
      fail("{.arg {names(points)[k]}} must have {dim(plan)[k]} row{?s}, not {rows}.", call)
    }
  }
  list(source = points$x, target = points$y)
}

sends_mass <- function(plan, barycentres, to) {
  (if (to == "target") plan$a else plan$b) > 0 & !is.nan(barycentres[, 1L])
}

# The mover under a plan between the `source` and `target` `points`. It is the entropic map if the
# plan has one and the `divisor` of its cost is known.
plan_mover <- function(plan, points, to, metric, divisor = NULL,
                       barycentres = plan_means(plan, points[[to]], to), call = NULL) {
  if (!is.null(divisor) && inherits(plan, "ot_gibbs_plan")) {
    return(entropic_mover(points[[to]], plan$gibbs[[to]], plan$entropy, metric, divisor))
  }
  weights <- (if (to == "target") plan$a else plan$b) * sends_mass(plan, barycentres, to)
  if (all(weights == 0)) fail("The plan moves no mass, so it can't move rows.", call)
  displacement_mover(points[[other_side(to)]], barycentres, weights, metric)
}
