# Gaussian classes in `d` columns. The target's true values go through `effect`.
batches <- function(d, effect = identity, shares = c(1, 1, 1), n = 400, seed = 1, apart = 2.5) {
  set.seed(seed)
  centres <- cloud(3, d) * apart * min(1, 3 / sqrt(d))
  draw <- function(shares) {
    class <- sample(3, n, TRUE, shares)
    list(
      x = centres[class, , drop = FALSE] + cloud(n, d), class = factor(letters[class], letters[1:3])
    )
  }
  source <- draw(c(1, 1, 1))
  target <- draw(shares)
  list(
    x = source$x, labels = source$class, y = effect(target$x), truth = target$x,
    classes = target$class
  )
}
accuracy <- function(p, ...) mean(predict(ot_adapt(p$x, p$y, p$labels, ...)) == p$classes)
rmse <- function(a, b) sqrt(mean((a - b)^2))

test_that("a change of class shares alone does no harm, and the shares are reported", {
  for (d in c(4, 40)) {
    p <- batches(d, shares = c(0.8, 0.2, 0))
    fit <- ot_adapt(p$x, p$y, p$labels)
    expect_gt(mean(predict(fit) == p$classes), accuracy(p, "none") - 0.015)
    expect_lt(accuracy(p, "exact"), 0.7)
    expect_lt(max(abs(fit$shares - c(proportions(table(p$classes))))), 0.03)
    expect_output(print(fit), "Model weights: [0-9]+% \"as_given\"")
    expect_lt(rmse(ot_transform(fit, p$y, to = "source"), p$y), 0.25)
  }
})

test_that("each kind of batch effect is recognised and undone, with unequal shares", {
  effects <- list(
    scale = function(x) t(t(x) * c(0.6, 1, 1.5, 2) + 3),
    affine = function(x) x %*% (diag(4) + 0.35) + 3,
    curve = function(x) 3 * exp(x / 4)
  )
  for (kind in names(effects)) {
    p <- batches(4, effects[[kind]], c(0.6, 0.3, 0.1), n = 600)
    fit <- ot_adapt(p$x, p$y, p$labels)
    standardised <- t(t(scale(p$y)) * apply(p$x, 2, sd) + colMeans(p$x))
    expect_match(fit_notes(fit), correction_names[[kind]], all = FALSE)
    expect_lt(rmse(ot_transform(fit, p$y, to = "source"), p$truth), rmse(standardised, p$truth) / 3)
    expect_gt(mean(predict(fit) == p$classes), 0.93)
  }
})

test_that("known or estimated shares free every method from the source's", {
  p <- batches(4, function(x) x + 1, c(0.8, 0.2, 0), n = 150)
  known <- proportions(table(p$classes))
  for (method in setdiff(all_methods, "none")) {
    for (shares in list(known[2:1], "estimate")) {
      fit <- ot_adapt(p$x, p$y, p$labels, method, target_shares = shares)
      expect_gt(mean(predict(fit) == p$classes), 0.92, label = method)
      expect_lt(max(abs(fit$shares - c(known))), 0.06, label = method)
      expect_false(fit$targets[[1]]$solution$forces_shares)
    }
  }
  expect_input_error(accuracy(p, target_shares = c(z = 1)), "class \"z\", which the source lacks")
  expect_input_error(accuracy(p, target_shares = 1:2), "`target_shares` must be 3 numbers")
  expect_input_error(
    ot_adapt(p$x, p$y, target_shares = "estimate"), "needs `labels` that are classes"
  )
})

test_that("relaxed marginals let a plan leave a missing class behind", {
  p <- batches(4, shares = c(1, 1, 0), n = 150)
  for (method in c("sinkhorn", "group_lasso")) {
    fit <- ot_adapt(p$x, p$y, p$labels, method, marginal_penalty = c(0.05, Inf))
    expect_lt(fit$shares[, "c"], 1 / 3 / 4)
  }
})

test_that("without labels, or with a numeric outcome, values are corrected", {
  set.seed(2)
  peaks <- exp(-outer(1:3 * 170, 1:700, "-")^2 / 4000)
  amounts <- list(cloud(40, 3), cloud(40, 3))
  spectra <- lapply(amounts, function(amount) (amount + 5) %*% peaks + cloud(40, 700) / 100)
  other <- 1.3 * spectra[[2]] + sin(col(spectra[[2]]) / 200)
  predicted <- predict(ot_adapt(spectra[[1]], other, amounts[[1]][, 1]))
  expect_lt(
    rmse(predicted, amounts[[2]][, 1]), rmse(mean(amounts[[1]][, 1]), amounts[[2]][, 1]) / 2
  )
  corrected <- ot_transform(ot_adapt(spectra[[1]], other), other, to = "source")
  expect_lt(rmse(corrected, spectra[[2]]), rmse(other, spectra[[2]]) / 5)
})

test_that("a large domain is sampled without losing a rare class, whatever its order", {
  set.seed(3)
  x <- cloud(5000)
  labels <- factor(rep(c("common", "rare"), c(4990, 10)))
  kept <- thin_classes(x, labels, uniform(5000), 200L)
  expect_true(all(4991:5000 %in% kept$rows) && length(kept$rows) < 220)
  expect_equal(class_shares(labels[kept$rows], kept$weights), c(common = 0.998, rare = 0.002))
  expect_setequal(
    5001 - thin_classes(x[5000:1, ], rev(labels), uniform(5000), 200L)$rows, kept$rows
  )
})

test_that("jdot predicts a curved outcome under a shift", {
  set.seed(4)
  x <- runif(200, -3, 3)
  y <- runif(200, -3, 3)
  for (entropy in c(0, 0.01)) {
    fit <- ot_adapt(x, y + 5, sin(x), "jdot", entropy = entropy)
    expect_lt(rmse(predict(fit, c(-2, 0, 1) + 5), sin(c(-2, 0, 1))), 0.3)
  }
  expect_input_error(ot_adapt(x, y, method = "jdot"), "needs `labels`")
})

test_that("a small target with a shift and other shares is not held at the source's shares", {
  set.seed(1)
  first <- sample(150, 75)
  target <- iris[-first, ]
  target <- target[target$Species != "virginica" | runif(75) < 0.4, ]
  target[1:4] <- 1.2 * target[1:4] + 1
  expect_gt(mean(predict(ot_adapt(Species ~ ., iris[first, ], target)) == target$Species), 0.9)
})
