test_that("tidy() gives the points of a narrow fit in their own units", {
  data <- blobs()
  data$source$u[3] <- NA
  fit <- ot_adapt(kind ~ u + v, data$source, data$target, "exact", na.action = na.omit)
  sets <- split(tidy(fit), tidy(fit)$set)
  expect_equal(attr(tidy(fit), "axes"), c("u", "v"))
  expect_equal(sets$source$x, data$source$u[sets$source$row])
  expect_equal(sets$moved$y, ot_transform(fit, to = "target")$v[-3])
  expect_equal(sets$target$label, predict(fit))
})

test_that("wide data are shown on their principal components", {
  data <- blobs()
  points <- tidy(ot_adapt(data$x, data$y, method = "gaussian", scale = "none"))
  components <- prcomp(rbind(data$x, data$y))$x
  shown <- points[points$set != "moved", ]
  expect_equal(abs(shown$x), abs(components[, 1]), tolerance = 1e-4)
  expect_equal(abs(shown$y), abs(components[, 2]), tolerance = 1e-4)
})

test_that("a batch's rows are numbered as in the whole target", {
  data <- blobs()
  fit <- ot_adapt(data$x[, 1:2], data$y[, 1:2], batch = rep_len(1:2, 45))
  target <- subset(tidy(fit, batch = 2), set == "target")
  expect_equal(target$row, seq(2, 44, 2))
  expect_equal(target$x, data$y[target$row, 1])
})

test_that("a map's points are its predictions and its target", {
  data <- blobs()
  map <- ot_map(data$x[, 1:2], data$y[, 1:2])
  expect_equal(tidy(map)$x, c(predict(map)[, 1], data$y[, 1]))
})

test_that("the default's picture does not depend on the units of the columns", {
  data <- blobs()
  view <- function(units) abs(tidy(ot_adapt(data$x %*% diag(units), data$y %*% diag(units)))$x)
  expect_equal(view(c(1, 1000, 0.1)), view(c(1, 1, 1)), tolerance = 1e-5)
})
