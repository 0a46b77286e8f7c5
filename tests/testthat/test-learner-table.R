d <- blobs()

test_that("ridge recovers a linear outcome, also with more columns than rows", {
  set.seed(1)
  for (size in list(c(200, 3), c(30, 300))) {
    loadings <- cloud(3, size[2])
    scores <- cloud(size[1] + 20, 3)
    x <- scores %*% loadings
    outcome <- drop(scores %*% 1:3) + 10
    fit <- ot_adapt(x[-(1:20), ], x[1:20, ], outcome[-(1:20)], "none")
    expect_equal(predict(fit), outcome[1:20], tolerance = 1e-5)
  }
})

test_that("ridge shrinks noise away, and can classify", {
  set.seed(2)
  expect_lt(sd(predict(ot_adapt(cloud(60, 40), cloud(60, 40), rnorm(60), "none"))), 0.4)
  expect_equal(
    predict(ot_adapt(kind ~ ., d$source, d$target, "exact", learner = "ridge")), d$target$kind
  )
})

test_that("a user's learner sees the transported source in the original names and units", {
  learner <- list(
    fit = function(x, y) {
      seen <<- x
      t(sapply(split(x, y), colMeans))
    },
    predict = function(model, x, type) {
      closeness <- exp(-ot_cost(x, model))[, 3:1]
      if (type == "prob") closeness / rowSums(closeness) else c("c", "b", "a")[max.col(closeness)]
    }
  )
  seen <- NULL
  fit <- ot_adapt(kind ~ ., d$source, d$target, "exact", learner = learner)
  expect_equal(seen, ot_transform(fit, d$source, to = "target")[1:3])
  expect_equal(predict(fit), d$target$kind)
  expect_equal(max.col(predict(fit, type = "prob")), as.integer(d$target$kind))

  learner$predict <- function(model, x, type) rep(7, nrow(x))
  expect_input_error(
    predict(ot_adapt(kind ~ ., d$source, d$target, "exact", learner = learner)), "names of classes"
  )
  expect_input_error(ot_adapt(kind ~ ., d$source, d$target, learner = mean), "`learner` must be")
})
