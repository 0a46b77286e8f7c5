test_that("augment() adds what predict() gives, row by row", {
  data <- blobs()
  fit <- ot_adapt(kind ~ ., data$source, data$target)
  rows <- data$target
  rows$u[2] <- Inf
  added <- augment(fit, rows)
  expect_s3_class(added, "tbl_df")
  expect_identical(as.list(added)[names(rows)], as.list(rows))
  expect_identical(augment(fit, new_data = rows), added)
  expect_identical(augment(fit, `rownames<-`(rows[1:2, ], c("p", "q")))$.rownames, c("p", "q"))
  expect_identical(added$.pred_class, predict(fit, rows))
  expect_equal(added$.pred_b, predict(fit, rows, "prob")[, "b"])
  expect_identical(which(is.na(added$.distance)), 2L)
  expect_equal(as.list(augment(fit, rows[7, ])), lapply(added, `[`, 7))
  expect_equal(augment(fit), augment(fit, data$target[1:3]))
  expect_named(
    augment(ot_adapt(data$x, data$y), data$y[1, ]), c("u", "v", "w", ".distance", ".novelty")
  )

  numeric <- ot_tune(w ~ u + v, data$source, data$target, "gaussian")
  expect_equal(augment(numeric)$.pred, predict(numeric))
})

test_that("the distance is to the nearest other target row, over its median", {
  fit <- ot_adapt(1:5, c(0, 1, 1, 3, 7), method = "exact")
  expect_equal(augment(fit)$.distance, c(1, 1, 1, 2, 4) / 1.5)
  expect_equal(augment(fit, c(2.5, 22))$.distance, c(0.5, 15) / 1.5)
})

test_that("drift shows, in whichever column and units it comes", {
  set.seed(1)
  draw <- function(shift = 0) cbind(1000 * rnorm(300), rnorm(300, shift) / 1000)
  fit <- ot_adapt(draw(), draw())
  expect_equal(median(augment(fit, draw())$.distance), 1, tolerance = 0.25)
  expect_gt(median(augment(fit, draw(3))$.distance), 4)
})

test_that("each batch is measured against its own rows", {
  data <- blobs()
  target <- rbind(cbind(data$target, day = "a"), transform(data$target, day = "b", u = u + 9))
  distance <- augment(ot_adapt(kind ~ ., data$source, target, batch = "day"), target)$.distance
  expect_equal(distance[1:45], distance[46:90])
})
