# A cloud is a matrix `x` of points, and `weights` that sum to 1.

new_cloud <- function(x, weights, arg, call) {
  list(x = x, weights = normalise(check_weights(weights, nrow(x), arg, call)))
}

is_cloud_list <- function(x) is.list(x) && !is.data.frame(x)

# The clouds of a list, with the columns of the first. `a` is NULL or a list of their weights.
check_clouds <- function(x, a, arg, call) {
  if (!is.null(a) && (!is.list(a) || length(a) != length(x))) {
    fail("{.arg a} must be a list of {length(x)} weight vector{?s}, not {describe(a)}.", call)
  }
  check_same_order(names(a), names(x), "a", arg, call)
  element <- function(arg, k) {
    sprintf("%s[[%s]]", arg, if (has_names(names(x)[k])) some(names(x)[k]) else k)
  }
  first <- check_points(x[[1L]], element(arg, 1L), call)
  lapply(seq_along(x), function(k) {
    points <- if (k == 1L) first else check_points_like(x[[k]], first, element(arg, k), call)
    new_cloud(points, a[[k]], element("a", k), call)
  })
}

check_same_order <- function(names, cloud_names, arg, clouds_arg, call) {
  if (has_names(names) && has_names(cloud_names) && !identical(names, cloud_names)) {
    fail("{.arg {arg}} must have the names of {.arg {clouds_arg}}, in the same order.", call)
  }
}

cloud_sizes <- function(clouds) vapply(clouds, function(cloud) nrow(cloud$x), 0L)

cloud_rows <- function(cloud, rows) {
  list(x = cloud$x[rows, , drop = FALSE], weights = cloud$weights[rows])
}

extent <- function(matrices) {
  ends <- unlist(lapply(matrices, function(x) value_range(x)[c("min", "max")]), use.names = FALSE)
  max(ends) - min(ends)
}

# Data of extreme extent are measured in a power of two, which keeps their squares in range and
# rounds nothing.
safe_unit <- function(matrices) {
  unit <- 2^ceiling(log2(extent(matrices)))
  if (unit > 0 && abs(log2(unit)) > 200) unit else 1
}

in_unit <- function(clouds, unit) {
  lapply(clouds, function(cloud) {
    if (unit != 1) cloud$x <- cloud$x / unit
    cloud
  })
}

# Under the squared distance, moving a cloud changes no plan. Returns the clouds about their means,
# and those means as rows.
centre_clouds <- function(clouds) {
  means <- lapply(clouds, function(cloud) column_moments(cloud$x, cloud$weights)$mean)
  for (k in seq_along(clouds)) clouds[[k]]$x <- shift_columns(clouds[[k]]$x, -means[[k]])
  list(clouds = clouds, means = do.call(rbind, means))
}

# The clouds as the compiled solvers want them, for problems of up to `size` rows and columns, with
# what memory each may use and how many may run at once.
solving_arguments <- function(clouds, size, entropic, call) {
  check_size(size, FALSE, call)
  shape <- lazy_cost(matrix(0, size[1L], 0L), matrix(0, size[2L], 0L))
  columns <- ncol(clouds[[1L]]$x)
  if (is_spatial_size(size, columns)) {
    clouds <- lapply(clouds, function(cloud) cloud_rows(cloud, spatial_order(cloud$x)))
  }
  capacity <- if (entropic) kernel_capacity(shape, call) else 0
  # An entropic solve reads its cost only a few times, so only dear entries are worth storing.
  stored <- pays_to_store(size, columns, call) && (!entropic || has_dear_entries(clouds[[1L]]$x))
  bytes <- stored * matrix_bytes(size[1L], size[2L]) + 4.5 * min(capacity, prod(size)) +
    1200 * sum(size)
  list(
    clouds = clouds, store_costs = stored, capacity = capacity,
    most_at_once = max(1, min(memory_budget(call) %/% bytes, 1024))
  )
}
