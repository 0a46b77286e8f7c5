test_that("one stray cell, in either domain, does not change the others' labels", {
  clean <- iris_halves()
  for (seed in 1:4) {
    set.seed(seed)
    for (side in c("x", "y")) {
      task <- clean
      task[[side]][sample(75, 1), seed] <- c(99, 9999)[1 + seed %% 2]
      expect_gt(accuracy_on(task), 0.93)
    }
  }
})

test_that("skewed classes without a shift do no worse than without adapting", {
  for (seed in 1:4) {
    set.seed(seed)
    class <- rep(1:2, 500)
    draw <- function() exp(cloud(1000, 3) + class)
    task <- list(x = draw(), y = draw(), labels = factor(class), truth = class)
    expect_gte(accuracy_on(task), accuracy_on(task, "none"))
  }
})

test_that("a target of one type is recognised", {
  accuracy <- function(seed, d, shift) {
    accuracy_on(five_types(seed, d, shift, target = c(150, 0, 0, 0, 0)))
  }
  expect_gt(min(sapply(1:5, accuracy, 10, 0.3)), 0.9)
  # Now and then so large a shift leaves the type as near to another, and nothing can tell.
  expect_gt(mean(sapply(1:10, accuracy, 50, 1.5)), 0.9)
})

test_that("reversed shares, with two types absent, are told from a large shift", {
  for (seed in 1:4) {
    task <- five_types(seed, 50, 2, c(200, 100, 60, 25, 15), c(0, 0, 60, 100, 200))
    fit <- fit_of(task)
    expect_gt(mean(predict(fit) == task$truth), 0.9)
    expect_lt(max(abs(fit$shares - c(0, 0, 60, 100, 200) / 360)), 0.1)
  }
})

test_that("a type of 6 rows in 600 is found", {
  for (seed in 1:4) {
    task <- five_types(seed, 50, 1.5, c(150, 150, 150, 144, 6))
    expect_gt(mean(predict(fit_of(task))[task$truth == "e"] == "e"), 0.75)
  }
})

test_that("a telling column in tiny units is used at any number of columns", {
  for (d in c(5, 20, 21, 60, 300)) {
    set.seed(d)
    class <- rep(1:2, 100)
    draw <- function() cbind((stats::rnorm(200) + 4 * class) / 1000, cloud(200, d - 1))
    expect_gt(accuracy_on(list(x = draw(), y = draw(), labels = factor(class), truth = class)), 0.9)
  }
})

test_that("the order of the rows and the units change nothing", {
  for (seed in 1:3) {
    task <- five_types(seed, 30, 0.5, rep(25, 5))
    order <- sample(125)
    prob <- function(x, y, labels) predict(ot_adapt(x, y, labels), task$y, type = "prob")
    expect_identical(
      prob(task$x, task$x[order, ], task$labels), prob(task$x, task$x, task$labels)
    )
    plain <- prob(task$x, task$y, task$labels)
    expect_identical(prob(task$x[order, ], task$y[rev(order), ], task$labels[order]), plain)
    larger <- ot_adapt(1000 * task$x, 1000 * task$y, task$labels)
    expect_equal(predict(larger, type = "prob"), plain, tolerance = 1e-4)
  }
})

test_that("under a weak signal, probabilities and shares are as unsure as they should be", {
  covered <- vapply(1:6, function(seed) {
    set.seed(seed)
    draw <- function(class) cloud(length(class), 10) + outer(class, c(0.8, numeric(9)))
    labels <- rep(1:2, 150)
    truth <- rep(1:2, c(120, 180))
    fit <- undoubting(ot_adapt(draw(labels), draw(truth), factor(labels)))
    prob <- predict(fit, type = "prob")
    expect_lt(brier_score(prob, truth), 0.48)
    expect_lt(abs(mean(apply(prob, 1, max)) - mean(max.col(prob) == truth)), 0.1)
    limits <- summary(fit)$intervals["2", ]
    expect_gt(limits[["upper"]] - limits[["lower"]], 0.2)
    limits[["lower"]] < 0.6 && limits[["upper"]] > 0.6
  }, NA)
  expect_true(all(covered))
})

test_that("each explanation wins where it is true, and the default follows it", {
  weights <- function(task) fit_of(task)$targets[[1]]$solution$report$weights
  shifted <- five_types(5, 50, 2, c(200, 100, 60, 25, 15), c(0, 0, 60, 100, 200))
  expect_lt(accuracy_on(shifted, "as_given"), 0.7)
  expect_gt(accuracy_on(shifted, "shift"), 0.9)
  expect_gt(weights(shifted)[2], 0.5)

  bent <- five_types(1, 10, 0)
  bent$y <- t(t(bent$y) * exp(4 * sin(1:10)))
  expect_lt(accuracy_on(bent, "shift"), accuracy_on(bent, "discriminant") - 0.05)
  expect_gt(accuracy_on(bent), accuracy_on(bent, "discriminant") - 0.03)

  few <- five_types(1, 10, 0, target = c(150, 50, 0, 0, 0))
  expect_lt(accuracy_on(few, "discriminant"), 0.7)
  expect_lt(weights(few)[3], 0.05)
  expect_identical(ot_transform(fit_of(few, "as_given"), few$y, to = "source"), few$y)
})

test_that("the discriminant plan follows the target's rows, and new rows take their labels", {
  task <- five_types(2, 12, 2)
  fit <- fit_of(task, "discriminant")
  plan <- as.matrix(fit$plan)
  expect_equal(colSums(plan), uniform(300), tolerance = 1e-5, ignore_attr = TRUE)
  expect_identical(max.col(t(plan)), as.integer(predict(fit)))
  expect_gt(mean(predict(fit, task$y + cloud(300, 12) / 5) == task$truth), 0.93)
})

test_that("a few target labels settle what the data can't, and are kept", {
  for (seed in 1:3) {
    task <- five_types(seed, 10, 0, target = c(100, 0, 0, 0, 0))
    task$y <- t(t(task$y) + colMeans(task$x[61:120, ] - task$x[1:60, ]))
    expect_lt(accuracy_on(task), 0.1)
    known <- replace(rep(NA, 100), 1:8, "a")
    fit <- fit_of(task, target_labels = known)
    expect_gt(mean(predict(fit) == "a"), 0.9)
    expect_equal(predict(fit, task$y[1:8, ], type = "prob")[, "a"], rep(1, 8))
  }
})

test_that("sites that are like the target weigh more, and one site changes nothing", {
  task <- five_types(1, 10, 0, rep(60, 5), rep(30, 5))
  site <- rep_len(c("near", "far", "farther"), 300)
  task$x <- task$x + 3 * outer(site == "far", sin(1:10)) + 3 * outer(site == "farther", cos(1:10))
  fit <- fit_of(task, source_batch = site)
  expect_gt(summary(fit)$sites[["near"]], 0.45)
  expect_gt(mean(predict(fit) == task$truth), 0.93)
  expect_output(print(fit), "Sites: +\"far\", \"farther\", \"near\"")
  expect_identical(
    predict(fit_of(task, source_batch = rep("only", 300)), type = "prob"),
    predict(fit_of(task), type = "prob")
  )

  sites <- new_domain(task$x, labels = task$labels, batch = factor(site))
  linear <- stats::coef(stats::lm(task$x ~ task$labels + site))[6:7, ]
  effects <- site_effects(sites)
  expect_equal(
    t(t(effects[2:3, ]) - effects[1, ]), linear * 100 / (100 + tuned$site_prior),
    tolerance = 0.005, ignore_attr = TRUE
  )
})

test_that("tiny, constant and one-class domains give finite answers", {
  set.seed(1)
  shapes <- expand.grid(n = c(1, 2, 9), m = c(1, 3, 12), d = c(1, 30), classes = 1:2, flat = 0:1)
  for (shape in split(shapes, seq_len(nrow(shapes)))) {
    draw <- function(rows) cloud(rows, shape$d) * (1 - shape$flat) + 7
    labels <- factor(rep_len(letters[seq_len(shape$classes)], shape$n))
    fit <- undoubting(ot_adapt(draw(shape$n), draw(shape$m), labels))
    answers <- c(predict(fit, type = "prob"), predict(fit, type = "novelty"), fit$shares)
    expect_true(all(is.finite(answers)), label = toString(shape))
  }
})
