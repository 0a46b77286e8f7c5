d <- blobs()
set.seed(1)
study <- do.call(rbind, lapply(1:20, function(k) {
  rows <- blobs(seed = k)$target[if (k == 2) c(TRUE, TRUE, FALSE) else TRUE, ]
  transform(rows, u = u + k, run = paste0("{run} ", k))
}))
study <- study[sample(nrow(study)), ]
fit <- ot_adapt(kind ~ ., cbind(d$source, run = "reference"), study, batch = "run")

test_that("each batch gets the fit that it would get alone, and rows keep their order", {
  second <- study$run == "{run} 2"
  alone <- ot_adapt(kind ~ ., d$source, study[second, ])
  expect_identical(predict(fit)[second], predict(alone))
  expect_identical(predict(fit, study, type = "prob"), predict(fit, type = "prob"))
  expect_equal(
    ot_transform(fit, study, to = "source")[second, ],
    ot_transform(alone, study[second, ], to = "source")
  )
  expect_equal(
    ot_transform(fit, d$x, to = "target", batch = "{run} 2"),
    ot_transform(alone, d$x, to = "target")
  )
  expect_equal(fit$shares["{run} 2", ], alone$shares[1, ])
  expect_equal(dim(fit$shares), c(20, 3))
  expect_gt(mean(predict(fit) == study$kind), 0.95)
})

test_that("a vector will do for a column, and unknown batches are errors", {
  by_vector <- ot_adapt(d$x, study[1:3], d$source$kind, "exact", batch = factor(study$run))
  expect_identical(predict(by_vector, study, batch = study$run), predict(by_vector))
  expect_identical(
    is.na(predict(by_vector, study[1:2, ], batch = c(NA, study$run[2]))), c(TRUE, FALSE)
  )
  expect_input_error(predict(by_vector, study), "`batch` must say which")
  expect_input_error(
    predict(fit, transform(study, run = "{new}")), "Batch \"{new}\" was not in the fit"
  )
  expect_input_error(
    predict(ot_adapt(kind ~ ., d$source, d$target), d$target, batch = 1), "not given"
  )
  expect_input_error(ot_adapt(d$x, d$y, batch = "run"), "`batch` must name a column")
  expect_input_error(ot_adapt(d$x, d$y, batch = c(NA, rep(1, 44))), "`batch` is missing in row 1")
})

test_that("batches print, summarise and plot", {
  expect_output(print(summary(fit, batch = "{run} 3")), "against batch {run} 3", fixed = TRUE)
  expect_gt(drawn(plot(fit, batch = "{run} 3")), 10)
})

test_that("20 batches give the same result on two workers", {
  skip_on_cran()
  skip_if_not_installed("future")
  old <- future::plan("multisession", workers = 2)
  on.exit(future::plan(old))
  parallel <- ot_adapt(kind ~ ., d$source, study, batch = "run")
  expect_equal(
    ot_transform(parallel, study, to = "source"), ot_transform(fit, study, to = "source"),
    tolerance = 1e-12
  )
  expect_identical(predict(parallel), predict(fit))
})
