test_that("shuffled column names give one warning, and low trust", {
  for (seed in 1:4) {
    task <- if (seed %% 2 == 1) iris_halves() else five_types(seed, 50, 0.3, rep(100, 5))
    set.seed(seed)
    width <- ncol(task$x)
    expect_no_warning(real <- ot_adapt(task$x, task$y, task$labels))
    expect_identical(glance(real)$trust, "high")
    shuffled <- task$y
    cycle <- sample(width)
    shuffled[, cycle] <- task$y[, cycle[c(2:width, 1)]]
    warnings <- capture_warnings(fit <- ot_adapt(task$x, shuffled, task$labels))
    expect_length(warnings, 1)
    expect_identical(glance(fit)$trust, "low")
  }
  task <- iris_halves()
  swapped <- `colnames<-`(task$y, rev(colnames(task$y)))
  expect_warning(ot_adapt(task$x, swapped), "wrong names", class = "otadapt_warning_trust")
})

test_that("labels that the columns don't predict earn low trust", {
  set.seed(1)
  expect_warning(fit <- ot_adapt(cloud(300, 4), cloud(300, 4), factor(rep(1:3, 100))), "poorly")
  expect_lt(glance(fit)$source_score, 0.45)
  expect_identical(glance(ot_adapt(cloud(99, 4), cloud(99, 4), stats::rnorm(99)))$trust, "low")
})

test_that("bad batches are named in one warning, and glance() shows the worst", {
  task <- iris_halves()
  target <- rbind(task$y, task$y[, 4:1], task$y[, c(2:4, 1)])
  batch <- rep(c("good", "{bad}", "worse"), each = 75)
  warnings <- capture_warnings(fit <- ot_adapt(task$x, target, task$labels, batch = batch))
  expect_length(warnings, 1)
  expect_match(warnings, "{bad}", fixed = TRUE)
  expect_no_match(warnings, "good")
  expect_identical(glance(fit)$trust, "low")
  expect_identical(glance(fit, batch = "good")$trust, "high")
  expect_identical(summary(fit)$trust$batch, rownames(fit$shares))
})

test_that("every fit has a report, and forced shares show in it", {
  task <- five_types(1, 6, 0.2, rep(30, 5), c(80, 20, 0, 0, 0))
  reports <- lapply(stats::setNames(nm = c("auto", "as_given", "exact")), function(method) {
    fit <- fit_of(task, method)
    report <- glance(fit)
    expect_lt(abs(report$confidence - mean(predict(fit) == task$truth)), 0.12)
    report
  })
  expect_identical(c(reports$auto$trust, reports$exact$trust), c("high", "low"))

  outcome <- task$x[, 1] + stats::rnorm(150, sd = 0.1)
  numeric <- glance(undoubting(ot_adapt(task$x, task$x + 1, outcome)))
  expect_gt(numeric$source_score, 0.95)
  unlabelled <- glance(ot_adapt(task$x, task$y, method = "gaussian"))
  expect_named(unlabelled, names(reports$auto))
  expect_true(is.na(unlabelled$source_score) && is.na(unlabelled$confidence))
  expect_lt(unlabelled$distance, 2)
})

test_that("columns that are constant or out of range in one domain are named", {
  source <- iris[seq(1, 150, 2), ]
  target <- transform(iris[seq(2, 150, 2), ], Sepal.Width = 3, Petal.Width = Petal.Width + 100)
  found <- summary(undoubting(ot_adapt(Species ~ ., source, target)))
  expect_identical(found$columns, list(constant = "Sepal.Width", out_of_range = "Petal.Width"))
  expect_output(print(found), "Out of range: +\"Petal.Width\"")
})

test_that("a share's interval is the binomial one when classes are well apart", {
  task <- five_types(1, 50, 0, rep(200, 5), c(100, 100, 50, 50, 0))
  task[c("x", "y")] <- lapply(list(c("x", "labels"), c("y", "truth")), function(side) {
    task[[side[1]]] + 10 * diag(50)[match(task[[side[2]]], letters), ]
  })
  limits <- summary(fit_of(task))$intervals
  expect_equal(unname(limits["a", 2:3]), c(stats::binom.test(100, 300)$conf.int), tolerance = 0.03)
  expect_true(limits["e", "lower"] == 0 && limits["e", "upper"] < 0.05)
})
