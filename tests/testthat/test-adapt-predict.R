d <- blobs()

test_that("a row's result is the same alone, as a vector, in a batch, and however far away", {
  new <- rbind(d$y[1:2, ], d$y[3, ] + 0.1, 1e9)
  for (method in all_methods) {
    fit <- ot_adapt(d$x, d$y, d$source$kind, method)
    expect_identical(predict(fit), predict(fit, d$y))
    moved <- ot_transform(fit, new, to = "source")
    prob <- predict(fit, new, type = "prob")
    expect_true(all(is.finite(moved), is.finite(prob)), label = method)
    for (i in 1:4) {
      expect_equal(ot_transform(fit, new[i, ], to = "source"), moved[i, ], label = method)
      expect_equal(predict(fit, new[i, ], type = "prob"), prob[i, , drop = FALSE], label = method)
    }
  }
})

test_that("a new row takes the displacement of its nearest fitted row", {
  fit <- ot_adapt(c(0, 10), c(100, 120), method = "exact")
  expect_equal(ot_transform(fit, c(1, 8), to = "target"), c(101, 118))
  expect_equal(ot_transform(fit, c(1, 8), to = "target", fraction = 0.5), c(51, 63))
  expect_identical(ot_transform(fit, c(0.1, 8), to = "target", fraction = 0), c(0.1, 8))
  expect_equal(ot_transform(ot_adapt(c(0, 0), c(1, 3), method = "exact"), 0, to = "target"), 2)
})

test_that("incomplete rows give NA in their place, and no rows give none", {
  fit <- ot_adapt(kind ~ ., d$source, d$target, na.action = na.omit)
  holed <- d$target
  holed$u[2] <- NA
  holed$v[5] <- Inf
  expect_identical(predict(fit, holed), replace(predict(fit), c(2, 5), NA))
  expected <- ot_transform(fit, d$target, to = "source")
  expected[c(2, 5), 1:3] <- NA
  expect_equal(ot_transform(fit, holed, to = "source"), expected)
  expect_true(is.na(predict(fit, holed[2, ])))
  expect_equal(ot_transform(fit, holed[0, ], to = "source"), holed[0, ])
  expect_equal(dim(predict(fit, d$y[0, ], type = "prob")), c(0, 3))
})

test_that("wrong arguments are errors", {
  fit <- ot_adapt(kind ~ ., d$source, d$target)
  expect_input_error(predict(fit, new_data = d$target), "Unknown argument: \"new_data\"")
  expect_input_error(predict(fit, type = "numeric"), "`type` must be one of")
  expect_input_error(ot_transform(fit, d$target), "`to` must say")
  expect_input_error(ot_transform(fit, d$target, "source", fraction = 2), "`fraction`")
  expect_input_error(ot_transform(d$target, fit, "source"), "`fit` must be made by")
})
