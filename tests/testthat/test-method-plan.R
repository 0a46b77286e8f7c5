d <- blobs()
plan_methods <- c("exact", "sinkhorn", "group_lasso", "lpl1", "laplacian")

test_that("known labels cross the plan, and impossible ones are an error", {
  for (method in plan_methods) {
    fit <- ot_adapt(0:1, 0:1, c("A", "B"), method, target_labels = c("B", "A"))
    expect_equal(as.matrix(fit$plan), rbind(c(0, 0.5), c(0.5, 0)), label = method)
    expect_equal(ot_transform(fit, 0:1, to = "target"), 1:0)
    expect_input_error(
      ot_adapt(0:1, 0:1, c("A", "B"), method, target_labels = c("B", "B")),
      "Class \"B\" is 1 of the target"
    )
  }
})

test_that("unlabelled sources can serve any class", {
  fit <- ot_adapt(0:2, 0:2, c("A", "B", NA), "exact", target_labels = c("B", "B", NA))
  expect_equal(as.data.frame(fit$plan)$target, c(3, 1, 2))
})

test_that("labelled target rows train the learner, under every method, and are matched by name", {
  known <- factor(replace(rep(NA, 45), 1:3, c("b", "a", "c")), c("c", "z", "b", "a"))
  for (method in all_methods) {
    fit <- ot_adapt(kind ~ ., d$source, d$target, method, target_labels = known, learner = "1nn")
    expect_identical(as.character(predict(fit)[1:3]), c("b", "a", "c"), label = method)
  }
  numbers <- ot_adapt(
    0:3, 0:3, 0:3 + 0.5, "exact", target_labels = c(9, NA, NA, NA), learner = "1nn"
  )
  expect_equal(predict(numbers), c(9, 1.5, 2.5, 3.5))
  expect_input_error(
    ot_adapt(kind ~ ., d$source, d$target, target_labels = toupper(known)), "Spell them alike"
  )
  expect_input_error(ot_adapt(d$x, d$y, target_labels = known), "needs `labels`")
})

test_that("a class penalty refuses a continuous outcome", {
  for (method in c("group_lasso", "lpl1")) {
    expect_input_error(ot_adapt(d$x, d$y, rowSums(d$x), method), "needs `labels` that are classes")
  }
  expect_type(predict(ot_adapt(d$x, d$y, rowSums(d$x), "laplacian")), "double")
})

test_that("a user's penalty reaches the fit", {
  mine <- function(x, y, labels, eta) pen_group_lasso(labels, eta)
  expect_identical(
    as.matrix(ot_adapt(kind ~ ., d$source, d$target, "sinkhorn", penalty = mine, eta = 0.3)$plan),
    as.matrix(ot_adapt(kind ~ ., d$source, d$target, "group_lasso", eta = 0.3)$plan)
  )
  expect_input_error(
    ot_adapt(d$x, d$y, method = "sinkhorn", eta = 1), "no effect without a `penalty`"
  )
})

test_that("default penalties pull alike at very different sizes", {
  for (method in c("group_lasso", "lpl1", "laplacian")) {
    spreads <- sapply(c(60, 600), function(n) {
      data <- blobs(n, n)
      summary(ot_adapt(kind ~ ., data$source, data$target, method))$spread
    })
    expect_equal(spreads[1], spreads[2], tolerance = 0.1, label = method)
  }
})
