#' The barycentre of several samples
#'
#' Averages clouds of points by moving mass and not by mixing it: the barycentre of two bumps is one
#' bump between them. It is the cloud \eqn{z} of `size` equally weighted points that minimises
#' \deqn{\sum_k w_k W_2(z, x_k)^2,}{sum w_k W_2(z, x_k)^2,}
#' where \eqn{x_k} are the `clouds`, \eqn{w_k} the `weights`, and \eqn{W_2} is [ot_distance()].
#'
#' The solver alternates between the exact plans from \eqn{z} to each cloud, and moving each point
#' to the weighted mean of where they send it. The plans are solved side by side, each from the
#' last. The problem is not convex, so the result is a local minimum; on a line it is the global
#' one. No random numbers are drawn.
#'
#' @param clouds A list of numeric matrices or data frames with a row for each point, or of numeric
#'   vectors of points on a line. Columns are matched by name if they have names.
#' @param weights A non-negative number for each cloud, equal by default. They are normalised to sum
#'   to 1.
#' @param size A whole number of points, or `NULL` for the rows of `init`, or else the median size
#'   of the clouds.
#' @param a `NULL`, or a list of non-negative weights for the rows of each cloud.
#' @param init A matrix of points to start from, such as an earlier barycentre, or `NULL` to start
#'   from rows of the cloud of greatest weight.
#' @param control From [ot_control()]. The solver stops when an iteration lowers the objective by
#'   less than `tol_gap` of it, 1e-5 by default, and warns if that takes over `max_iter`, 1000.
#' @return A numeric matrix with `size` rows, and the columns of the first cloud.
#' @examples
#' ot_barycentre(list(c(0, 1, 2), c(10, 20, 30)), weights = c(3, 1))
#'
#' species <- split(iris[3:4], iris$Species)
#' centre <- ot_barycentre(species, size = 25)
#' plot(iris[3:4], col = iris$Species)
#' points(centre, pch = 16, col = "blue")
#' @export
ot_barycentre <- function(clouds, weights = NULL, size = NULL, a = NULL, init = NULL,
                          control = ot_control()) {
  call <- environment()
  if (!is_cloud_list(clouds) || length(clouds) == 0L) {
    fail("{.arg clouds} must be a list of matrices or data frames, not {describe(clouds)}.", call)
  }
  shares <- normalise(check_weights(weights, length(clouds), "weights", call))
  check_same_order(names(weights), names(clouds), "weights", "clouds", call)
  clouds <- check_clouds(clouds, a, "clouds", call)
  control <- check_made_by(control, "ot_control", "ot_control", "control", call)
  first <- clouds[[1L]]$x
  if (!is.null(init)) init <- check_points_like(init, first, "init", call)
  size <- check_support_size(size, init, clouds, call)
  points <- barycentre(clouds[shares > 0], shares[shares > 0], size, init, control, call)
  dimnames(points) <- if (!is.null(colnames(first))) list(NULL, colnames(first))
  points
}

check_support_size <- function(size, init, clouds, call) {
  size <- size %||% nrow(init) %||% ceiling(stats::median(cloud_sizes(clouds)))
  size <- check_number(size, "size", call, min = 1, max = .Machine$integer.max, whole = TRUE)
  if (!is.null(init) && nrow(init) != size) {
    fail("{.arg init} has {nrow(init)} row{?s}, but {.arg size} is {size}.", call)
  }
  as.integer(size)
}

barycentre <- function(clouds, shares, size, init, control, call) {
  columns <- ncol(clouds[[1L]]$x)
  rows <- sum(as.double(cloud_sizes(clouds))) + as.double(size) * length(clouds)
  check_memory(
    matrix_bytes(rows, 2 * columns + 4), sprintf("A barycentre of %d points", size),
    "Use a smaller {.arg size}, or fewer rows.", call
  )
  centred <- centre_clouds(clouds)
  unit <- safe_unit(lapply(centred$clouds, `[[`, "x"))
  # Among tied plans the solver's choice follows the order of the rows, so that is made their own.
  clouds <- lapply(in_unit(centred$clouds, unit), function(cloud) {
    cloud_rows(cloud, order(row_keys(cloud$x), cloud$weights))
  })
  start <- if (is.null(init)) {
    starting_points(clouds[[which.max(shares)]], size)
  } else {
    centred(init, rep(1 / size, size)) / unit
  }
  problem_size <- c(size, max(cloud_sizes(clouds)))
  order <- if (is_spatial_size(problem_size, columns)) spatial_order(start) else seq_len(size)
  found <- .Call(ffi_barycentre, c(solving_arguments(clouds, problem_size, FALSE, call), list(
    shares = shares, init = start[order, , drop = FALSE], tolerance = control$tol_gap %||% 1e-5,
    max_iter = iteration_limit(control, 1000)
  )), progress_bar("Barycentre"))
  if (!found$converged) {
    warning(warningCondition(class = "otadapt_warning_convergence", paste0(
      sprintf("The barycentre was still moving at iteration %.0f.\n", found$iterations),
      "`ot_control()` sets `tol_gap` and `max_iter`."
    )))
  }
  shift_columns(unit * found$points[order(order), , drop = FALSE], colSums(shares * centred$means))
}

starting_points <- function(cloud, size) {
  cloud$x[spaced_rows(cloud$x, cloud$weights, size), , drop = FALSE]
}
