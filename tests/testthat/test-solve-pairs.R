some_clouds <- function(sizes = c(60, 45, 60, 1, 130), d = 3) {
  set.seed(1)
  setNames(Map(cloud, sizes, d, seq_along(sizes) / 3), letters[seq_along(sizes)])
}

# The distance on a line, from the quantile functions between all their steps.
between_quantiles <- function(x, y, p, a = uniform(length(x)), b = uniform(length(y))) {
  steps <- list(cumsum(proportions(a)[order(x)]), cumsum(proportions(b)[order(y)]))
  edges <- sort(c(0, unlist(steps)))
  wide <- diff(edges) > 1e-14
  middles <- (edges[-1] - diff(edges) / 2)[wide]
  gaps <- abs(
    sort(x)[findInterval(middles, steps[[1]]) + 1] - sort(y)[findInterval(middles, steps[[2]]) + 1]
  )
  if (all(gaps == 0)) 0 else max(gaps) * sum(diff(edges)[wide] * (gaps / max(gaps))^p)^(1 / p)
}

test_that("the divergence and the sliced distance agree with POT", {
  given <- peer_inputs()
  for (p in 1:2) {
    for (entropy in c(0.5, 5)) {
      found <- with(given, ot_distance(x, y, p, a, b, entropy))
      expect_equal(found^p, peer_value("divergence", p, entropy), tolerance = 1e-9)
    }
  }
  sliced <- function(...) {
    with_internal("random_directions", function(...) given$directions, {
      ot_distance(given$x, given$y, ..., slices = 11)
    })
  }
  for (p in 1:3) {
    expect_equal(sliced(p, given$a, given$b), peer_value("sliced", p), tolerance = 1e-12)
    expect_equal(sliced(p), peer_value("even sliced", p), tolerance = 1e-12)
  }
})

# Janati, Muzellec, Peyre and Cuturi (2020), on a line.
test_that("the divergence between Gaussians has its closed form", {
  optimum <- function(u, v, entropy) {
    root <- sqrt(4 * u * v + entropy^2 / 4)
    u + v - root + entropy / 2 * (1 - log(entropy) + log(root + entropy / 2))
  }
  grid <- seq(-14, 14, by = 0.1)
  for (entropy in c(0.1, 1, 30)) {
    found <- ot_distance(grid, grid, 2, dnorm(grid), dnorm(grid, 1, 1.5), entropy)
    itself <- optimum(1, 1, entropy) + optimum(2.25, 2.25, entropy)
    expect_equal(found^2, 1 + optimum(1, 2.25, entropy) - itself / 2, tolerance = 1e-8)
  }
})

test_that("the divergence is made of three ordinary solves, and is 0 from a cloud to itself", {
  for (seed in 1:60) {
    set.seed(seed)
    x <- round(cloud(sample(40, 1), 2), sample(c(0, 9), 1))
    y <- cloud(sample(40, 1), 2, sample(c(0, 5), 1))
    a <- awkward_weights(nrow(x))
    b <- awkward_weights(nrow(y))
    p <- sample(2, 1)
    entropy <- 10^runif(1, -3, 2)
    optimum <- function(x, y, a, b) {
      cost <- ot_cost(x, y, c("euclidean", "sqeuclidean")[p])
      ot_solve(cost, a, b, entropy, control = ot_control(1e-10))$objective
    }
    expected <- optimum(x, y, a, b) - (optimum(x, x, a, a) + optimum(y, y, b, b)) / 2
    expect_equal(ot_distance(x, y, p, a, b, entropy)^p, expected, tolerance = 1e-6, label = seed)
    rows <- sample(nrow(x))
    expect_identical(ot_distance(x, x[rows, , drop = FALSE], p, a, a[rows], entropy), 0)
  }
})

test_that("the divergence runs from the exact distance to a distance between moments", {
  clouds <- some_clouds()
  with(clouds, {
    expect_equal(ot_distance(a, b, entropy = 1e-7), ot_distance(a, b), tolerance = 1e-6)
    between_means <- sqrt(sum((colMeans(a) - colMeans(b))^2))
    energy <- mean(ot_cost(a, b, "euclidean")) -
      (mean(ot_cost(a, a, "euclidean")) + mean(ot_cost(b, b, "euclidean"))) / 2
    for (entropy in c(1e7, 1e300)) {
      expect_equal(ot_distance(a, b, entropy = entropy), between_means, tolerance = 1e-6)
      expect_equal(ot_distance(a, b, 1, entropy = entropy), energy, tolerance = 1e-6)
    }
  })
})

test_that("a shift is at its length, in any units and at any offset", {
  x <- some_clouds()$a
  y <- sweep(x, 2, c(1, 2, 2), "+")
  for (unit in c(1, 1e-140, 1e140)) {
    expect_equal(ot_distance(unit * x, unit * y, entropy = unit^2) / unit, 3)
    expect_equal(ot_distance(unit * x, unit * y, slices = 6) / unit, 3 / sqrt(3))
  }
  expect_equal(ot_distance(x + 1e7, y + 1e7, entropy = 0.1), 3)
})

test_that("on a line any slice is the exact distance, whatever the values and the weights", {
  draws <- list(rnorm, rcauchy, function(n) rpois(n, 2), function(n) 2^runif(n, -1070, 10))
  for (seed in 1:80) {
    set.seed(seed)
    sizes <- sample(c(1, 2, 17, 300, 300, if (seed %% 20 == 0) rep(40000, 9)), 2)
    x <- sample(draws, 1)[[1]](sizes[1])
    y <- sample(draws, 1)[[1]](sizes[2])
    a <- if (seed %% 2 == 0) uniform(sizes[1]) else sample(0:3, sizes[1], TRUE) + (x == x[1])
    p <- sample(c(1, 2, 2.5, 200), 1)
    expected <- between_quantiles(x, y, p, a)
    expect_equal(ot_distance(x, y, p, a, slices = 1), expected, label = seed)
    expect_equal(ot_distance(list(x, y, x), p = p, a = list(a, NULL, a))[-3], c(expected, 0))
  }
})

test_that("lists of every length are sorted, at every vector width", {
  set.seed(1)
  for (n in c(1:70, 255:257, 1000, 2048, 2049)) {
    x <- round(rnorm(n), 2)
    expected <- sqrt(mean((sort(x) - seq_len(n))^2))
    for (level in seq_len(machine()$levels)) {
      expect_equal(with_machine(ot_distance(x, sample(n), slices = 13), level), expected)
    }
  }
})

test_that("many columns and many slices give the mean over their directions", {
  clouds <- some_clouds(c(37, 50), d = 150)
  set.seed(1)
  directions <- random_directions(150, 141, NULL)
  expect_equal(crossprod(directions[, 1:32]), diag(32))
  along <- apply(directions, 2, function(v) between_quantiles(clouds$a %*% v, clouds$b %*% v, 2))
  set.seed(1)
  expect_equal(c(ot_distance(clouds, slices = 141)), sqrt(mean(along^2)))
})

test_that("slices follow the seed and are uniform, and nothing else draws random numbers", {
  x <- some_clouds()$a
  sliced <- function(seed, y = x^2, ...) {
    set.seed(seed)
    ot_distance(x, y, ...)
  }
  expect_identical(sliced(1, slices = 20), sliced(1, x[60:1, ]^2, slices = 20))
  expect_false(sliced(1, slices = 20) == sliced(2, slices = 20))
  expect_identical(sliced(1, x[60:1, ], slices = 20), 0)
  # In three dimensions, a uniform direction's height is uniform.
  shifted <- sweep(x, 2, c(0, 0, 1), "+")
  expect_equal(sliced(1, shifted, p = 1, slices = 3000), 1 / 2, tolerance = 0.01)
  before <- .Random.seed
  ot_distance(list(x, x^2, -x), entropy = 1)
  expect_identical(.Random.seed, before)
})

test_that("a list gives the dist of its pairs, on any number of threads", {
  for (clouds in list(some_clouds(), some_clouds(d = 20), some_clouds(rep(12:15, 3)))) {
    weights <- lapply(clouds, function(x) runif(nrow(x)))
    for (how in list(list(), list(p = 1), list(p = 3), list(entropy = 2), list(slices = 19))) {
      distance <- function(..., threads = 2) {
        set.seed(1)
        with_machine(do.call(ot_distance, c(list(...), how)), threads = threads)
      }
      found <- distance(clouds, a = weights)
      expect_identical(distance(clouds, a = weights, threads = 1), found)
      expect_identical(labels(found), names(clouds))
      expected <- combn(length(clouds), 2, function(k) {
        distance(clouds[[k[1]]], clouds[[k[2]]], a = weights[[k[1]]], b = weights[[k[2]]])
      })
      expect_equal(c(found), c(expected))
    }
  }
  species <- split(iris[1:4], iris$Species)
  species$virginica <- rev(species$virginica)
  expect_equal(unname(cutree(hclust(ot_distance(species)), 2)), c(1, 2, 2))
})

test_that("the divergence is the same when no matrix fits in memory", {
  lists <- list(some_clouds(c(1200, 900, 1000)), some_clouds(c(500, 333), d = 110))
  expected <- lapply(lists, ot_distance, entropy = 20)
  old <- options(otadapt.memory_budget = 3e6)
  on.exit(options(old))
  expect_equal(lapply(lists, ot_distance, entropy = 20), expected)
  expect_error(ot_distance(as.list(1:1000)), "pairs of 1000 clouds", class = "otadapt_error_memory")
  expect_error(ot_distance(1, 2, slices = 1e9), "directions", class = "otadapt_error_memory")
})

test_that("bad input is named", {
  x <- cloud(5)
  expect_input_error(ot_distance(x), "`y` is missing")
  expect_input_error(ot_distance(list(x)), "at least 2 clouds")
  expect_input_error(ot_distance(list(x, x), x), "`y` and `b` must be left out")
  expect_input_error(ot_distance(list(x, "{u}" = cloud(5, 3))), "`x[[\"{u}\"]]` must have 2")
  expect_input_error(ot_distance(list(x, x, x * NA)), "`x[[3]]` has missing")
  expect_input_error(ot_distance(list(x, NULL)), "`x[[2]]` must be a numeric matrix")
  expect_input_error(ot_distance(list(x, x), a = 1:2), "`a` must be a list of 2")
  expect_input_error(ot_distance(list(x, x), a = list(NULL, 1)), "`a[[2]]` must be 5 numbers")
  expect_input_error(ot_distance(list(u = 1, v = 2), a = list(v = 1, u = 1)), "the same order")
  expect_input_error(ot_distance(x, x, entropy = -1), "`entropy` must be a number of at least 0")
  expect_input_error(ot_distance(x, x, entropy = 1, p = 3), "`p` must be 1 or 2")
  expect_input_error(ot_distance(x, x, slices = 2.5), "`slices` must be a whole number")
  expect_input_error(ot_distance(x, x, entropy = 1, slices = 2), "not both")
})
