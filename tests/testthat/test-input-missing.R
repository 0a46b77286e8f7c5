# Rows near a plane, in which a cell can be told from the others.
related <- function(n, seed) {
  set.seed(1)
  loadings <- cloud(3, 300)
  set.seed(seed)
  class <- rep_len(1:3, n)
  list(x = (4 * diag(3)[class, ] + cloud(n, 3)) %*% loadings + cloud(n, 300) / 2, class = class)
}
holed <- function(x, share = 0.03) replace(x, runif(length(x)) < share, NA)

test_that("missing cells are used as they are, and only they stay missing", {
  source <- related(150, 2)
  target <- related(120, 3)
  y <- holed(target$x + 1)
  for (method in c("auto", "sinkhorn", "gaussian")) {
    whole <- ot_adapt(source$x, target$x + 1, source$class, method)
    fit <- ot_adapt(holed(source$x), y, source$class, method)
    expect_gt(mean(predict(fit) == predict(whole)), 0.97)
    expect_identical(predict(fit, y, type = "prob"), predict(fit, type = "prob"))
    expect_identical(predict(whole, y[1, ]), predict(whole, y)[1])
    expect_gt(mean(predict(whole, y) == predict(whole)), 0.97)
    moved <- ot_transform(fit, y, to = "source")
    expect_identical(is.na(moved), is.na(y))
    expect_equal(ot_transform(fit, to = "source"), moved, ignore_attr = TRUE)
  }
  expect_output(print(fit), "% of cells missing")
})

test_that("a filled cell is far nearer the truth than its column's mean, in each batch", {
  x <- related(200, 2)$x + rep(c(0, 30), each = 100)
  batch <- gl(2, 100)
  y <- holed(x, 0.2)
  filled <- fill_cells(fit_filler(y, batch), y, batch)
  expect_identical(filled[!is.na(y)], y[!is.na(y)])
  expect_lt(sqrt(mean((filled - x)[is.na(y)]^2)), 0.7)
})

test_that("unrelated columns are filled with about their means", {
  set.seed(1)
  y <- holed(cloud(500, 6), 0.2)
  expect_lt(sd(fill_cells(fit_filler(y, NULL), y, NULL)[is.na(y)]), 0.2)
})

test_that("an empty row is left out, and an empty column or a missing level does no harm", {
  d <- blobs()
  d$source$site <- c("p", "q", NA, "p")
  target <- cbind(d$target, site = c("p", "", "q"))
  for (empty in c("source", "target")) {
    data <- list(source = d$source, target = rbind(target, NA))
    data[[empty]]$w <- NA
    fit <- ot_adapt(kind ~ ., data$source, data$target)
    expect_gt(mean(predict(fit)[1:45] == target$kind), 0.95)
    expect_true(is.na(predict(fit)[46]))
    expect_identical(predict(fit, data$target), predict(fit))
  }
})
