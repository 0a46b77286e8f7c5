d <- blobs()

test_that("any coding of the classes gives the same answer", {
  codes <- as.integer(d$source$kind)
  codings <- list(c(-1, 1, 0), c(30L, 10L, 20L), c("z", "é", "NA"), factor(3:1, 5:0))
  for (method in all_methods) {
    expected <- as.integer(predict(ot_adapt(d$x, d$y, d$source$kind, method)))
    for (coding in codings) {
      fit <- ot_adapt(d$x, d$y, coding[codes], method)
      expect_identical(as.character(predict(fit)), as.character(coding[expected]), label = method)
    }
  }
  expect_identical(levels(predict(ot_adapt(d$x, d$y, codes == 1))), c("FALSE", "TRUE"))
})

test_that("probabilities sum to 1, by class, with unused levels, lone rows and unlabelled rows", {
  labels <- factor(
    replace(as.character(d$source$kind), 1:3, c("lone", NA, NA)), c("none", "lone", letters[1:3])
  )
  for (method in all_methods) {
    prob <- predict(ot_adapt(d$x, d$y, labels, method), type = "prob")
    expect_identical(colnames(prob), levels(labels))
    expect_equal(rowSums(prob), rep(1, 45))
    expect_equal(sum(prob[, "none"]), 0)
  }
})

test_that("numbers are read as documented", {
  set.seed(1)
  expect_true(looks_like_classes(rep(1:20, 2)))
  expect_false(looks_like_classes(rep(1:21, 9)))
  expect_true(looks_like_classes(c(-1, 1)))
  expect_false(looks_like_classes(rep(c(0.5, 1.5), 9)))
  expect_false(looks_like_classes(sample(20:80, 500, TRUE)))
  expect_false(looks_like_classes(1:30))
  expect_type(predict(ot_adapt(d$x, d$y, rep(1:3, 20), outcome = "numeric")), "double")
  expect_s3_class(predict(ot_adapt(d$x, d$y, rep(1:3, 20) / 2, outcome = "class")), "factor")
})

test_that("the target's outcome is never read", {
  for (method in all_methods) {
    fit <- function(target) predict(ot_adapt(kind ~ ., d$source, target, method), type = "prob")
    expect_identical(fit(transform(d$target, kind = rev(kind))), fit(d$target[1:3]))
  }
})

test_that("a method that forces the class shares says so", {
  fit <- ot_adapt(kind ~ ., d$source, d$target, "exact")
  expect_output(print(fit), "forces the source's class shares")
  expect_equal(fit$shares, rbind(target = c(a = 1, b = 1, c = 1) / 3))
})

test_that("unusable labels are named", {
  expect_input_error(ot_adapt(d$x, d$y, rep(NA, 60)), "`labels` is missing in every row")
  expect_input_error(ot_adapt(d$x, d$y, c(Inf, rnorm(59))), "infinite at position 1")
  expect_input_error(predict(ot_adapt(d$x, d$y)), "no `labels`")
  times <- structure(cbind(time = 1:60, status = 1), class = "Surv")
  expect_input_error(ot_adapt(d$x, d$y, times), "holds survival times")
})
