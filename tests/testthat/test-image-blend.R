noise_picture <- function(rows, columns, channels = 3) {
  array(runif(rows * columns * channels, 0.3, 0.7), c(rows, columns, channels))
}

# Least squares over every link between neighbouring pixels, solved directly.
direct_blend <- function(source, target, mask) {
  steps <- function(count) Matrix::diff(Matrix::Diagonal(count))
  links <- rbind(
    Matrix::kronecker(Matrix::Diagonal(ncol(mask)), steps(nrow(mask))),
    Matrix::kronecker(steps(ncol(mask)), Matrix::Diagonal(nrow(mask)))
  )
  free <- links[, c(mask), drop = FALSE]
  wanted <- links %*% matrix(source - target, length(mask))
  change <- as.vector(Matrix::solve(Matrix::crossprod(free), Matrix::crossprod(free, wanted)))
  replace(target, mask, pmin(pmax(target[mask] + change, 0), 1))
}

test_that("any mask is within half a grey level of a direct solve, and nothing else changes", {
  skip_if_not_installed("Matrix")
  set.seed(1)
  source <- noise_picture(150, 171) * (1 + sin(1:150 / 9) / 3)
  target <- noise_picture(150, 171)
  i <- row(target[, , 1])
  j <- col(target[, , 1])
  radius <- sqrt((i - 70)^2 + (j - 90)^2)
  masks <- list(
    disc = radius < 60, ring = radius < 65 & radius > 40, islands = sin(i / 6) * sin(j / 7) > 0.3,
    ragged = matrix(runif(length(i)) < 0.8, 150), border = i + j < 200, line = i == 9,
    pixel = radius == 0, all_but_one = i + j > 2, comb = j %% 5 != 0 | i < 4
  )
  for (name in names(masks)) {
    blended <- unclass(ot_blend(source, target, masks[[name]], method = "none"))
    expect_lt(
      255 * max(abs(blended - direct_blend(source, target, masks[[name]]))), 0.5, label = name
    )
    expect_identical(blended[!masks[[name]]], target[!masks[[name]]])
  }
})

set.seed(2)
target <- noise_picture(30, 40)
source <- noise_picture(30, 40)
disc <- (row(target[, , 1]) - 15)^2 + (col(target[, , 1]) - 20)^2 < 100
plain <- function(...) unclass(ot_blend(..., method = "none"))

test_that("the target plus a constant gives the target back, under any mask and offset", {
  for (mask in list(disc, disc | TRUE, disc & FALSE)) expect_equal(
    plain(target + 0.2, target, mask), target
  )
  expect_equal(plain(target[5:20, 8:30, ] - 0.1, target, matrix(TRUE, 16, 23), c(4, 7)), target)
})

test_that("a full mask gives the source, at the target's mean", {
  expected <- sweep(source, 3, apply(source - target, 3, mean))
  expect_lt(255 * max(abs(plain(source, target, disc | TRUE) - expected)), 0.5)
  expect_equal(plain(matrix(0.2), matrix(0.7), matrix(TRUE)), matrix(0.7))
})

test_that("a patch may lie partly or wholly off the target", {
  expect_equal(
    plain(source, target, disc, c(-12, 22)),
    plain(source[13:30, 1:18, ], target, disc[13:30, 1:18], c(0, 22))
  )
  expect_identical(plain(source, target, disc, c(500, 0)), target)
})

test_that("grey, RGB, RGBA and rasters work, and masks come in any form", {
  expected <- plain(source, target, disc)
  with_alpha <- function(picture, alpha) array(c(picture, rep_len(alpha, 1200)), c(30, 40, 4))
  for (mask in list(1 * disc, array(1 * disc, dim(source)), grDevices::as.raster(disc))) {
    expect_identical(plain(source, target, mask), expected)
  }
  expect_identical(
    plain(with_alpha(source, disc), with_alpha(target, 0.25), disc | TRUE),
    with_alpha(expected, 0.25)
  )
  expect_equal(plain(source[, , 2], target[, , 2], disc), expected[, , 2], tolerance = 1e-3)
  expect_equal(
    plain(grDevices::as.raster(source), grDevices::as.raster(target), disc), expected,
    tolerance = 0.01
  )
  for (method in c("linear_map", "kernel_map", "gaussian")) {
    expect_equal(
      dim(ot_blend(source[, , 1], target, disc, method = method, samples = 50)), c(30, 40, 3)
    )
    expect_equal(
      dim(ot_blend(source, target[, , 1], disc, method = method, samples = 50)), c(30, 40)
    )
  }
  expect_output(print(ot_blend(source, target, disc)), "30 x 40, RGB")
  expect_gt(drawn(plot(ot_blend(source, target[, , 1], disc))), 2)
})

test_that("bad pictures are named", {
  expect_input_error(
    plain(round(source * 255), target, disc), "`source` must lie in [0, 1], but it runs from 77"
  )
  expect_input_error(plain(source, replace(target, 5, NA), disc), "`target` has missing")
  expect_input_error(plain(source, target, t(disc)), "`mask` must be 30 x 40")
  expect_input_error(plain(source, target, disc, 0.5), "`offset` must be two whole numbers")
  expect_input_error(ot_blend(source, target, disc, lamda_map = 1), "Did you mean `lambda_map`")
})

test_that("on photographs, adapted gradients are nearer the target's, whatever the seed", {
  skip_if_not_installed("jpeg")
  photo <- function(name) jpeg::readJPEG(system.file("extdata", name, package = "otadapt"))
  cat <- photo("cat.jpg")
  rocket <- photo("rocket.jpg")
  mask <- (row(cat[, , 1]) - 150)^2 + (col(cat[, , 1]) - 220)^2 < 120^2
  set.seed(3)
  inside <- which(mask, arr.ind = TRUE)[sample(sum(mask), 2000), ]
  wanted <- gradients_at(rocket, sample(length(rocket) / 3, 2000), 3L)
  distance <- function(method) {
    blended <- unclass(ot_blend(cat, rocket, mask, method = method))
    ot_distance(
      gradients_at(blended, inside[, 1] + nrow(rocket) * (inside[, 2] - 1L), 3L), wanted, p = 1
    )
  }
  state <- .Random.seed
  for (method in c("linear_map", "kernel_map")) {
    expect_lt(distance(method), 0.9 * distance("none"))
  }
  expect_identical(.Random.seed, state)
})
