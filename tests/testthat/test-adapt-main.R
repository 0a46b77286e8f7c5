d <- blobs()

test_that("transport repairs a shift that defeats no adaptation", {
  accuracy <- function(method) {
    mean(predict(ot_adapt(kind ~ ., d$source, d$target, method)) == d$target$kind)
  }
  expect_lt(accuracy("none"), 0.8)
  for (method in setdiff(all_methods, c("none", "as_given"))) {
    expect_gt(accuracy(method), 0.93, label = method)
  }
})

test_that("the calling forms agree", {
  expected <- predict(ot_adapt(d$x, d$y, d$source$kind, "exact"), d$y, type = "prob")
  through_dots <- function(...) ot_adapt(...)
  fits <- list(
    ot_adapt(kind ~ ., d$source, d$target, "exact"),
    ot_adapt(kind ~ u + v + w, source = d$source, target = d$target, method = "exact"),
    ot_adapt(kind ~ ., target = d$target, d$source, method = "exact"),
    ot_adapt(target = d$target, formula = kind ~ ., source = d$source, method = "exact"),
    ot_adapt(~ . - kind, d$source, d$target, labels = d$source$kind, method = "exact"),
    through_dots(kind ~ ., target = d$target, source = d$source, "exact"),
    ot_adapt(d$source[1:3], d$y, d$source["kind"], "exact"),
    ot_adapt(unname(d$x), d$target[1:3], d$source$kind, "exact")
  )
  for (fit in fits) expect_equal(predict(fit, d$target[1:3], type = "prob"), expected)
})

test_that("fitted rows go to their barycentres, in both directions and under any metric", {
  for (entropy in c(0, 0.1)) {
    for (metric in names(metrics)) {
      method <- if (entropy == 0) list("exact") else list("sinkhorn", entropy = entropy)
      fit <- do.call(ot_adapt, c(list(d$x, d$y, NULL), method, metric = metric))
      plan <- as.matrix(fit$plan)
      expect_equal(ot_transform(fit, d$x, to = "target"), plan %*% d$y / rowSums(plan))
      expect_equal(ot_transform(fit, d$y, to = "source"), crossprod(plan, d$x) / colSums(plan))
    }
  }
})

test_that("the plan is that of the scaled cost", {
  cost <- ot_cost(scale(d$x), scale(d$y))
  fit <- ot_adapt(
    d$x, d$y, method = "sinkhorn", entropy = 0.02, scale = "domain", cost_scale = "max"
  )
  expect_equal(
    as.matrix(fit$plan), as.matrix(ot_solve(cost / max(cost), entropy = 0.02)), tolerance = 1e-6
  )
})

test_that("a positive definite affine map is undone exactly", {
  y <- d$x %*% (diag(3) + 0.3) + 2
  colnames(y) <- colnames(d$x)
  fit <- ot_adapt(d$x, y[60:1, ], method = "exact", scale = "none")
  expect_equal(ot_transform(fit, y, to = "source"), d$x)
})

test_that("defaults depend on neither units nor row order", {
  for (method in all_methods) {
    prob <- function(x, y, labels) predict(ot_adapt(x, y, labels, method), type = "prob")
    expected <- prob(d$x, d$y, d$source$kind)
    expect_equal(
      prob(1000 * d$x, 1000 * d$y, d$source$kind), expected, tolerance = 1e-4, label = method
    )
    expect_equal(prob(d$x[60:1, ], d$y[45:1, ], rev(d$source$kind))[45:1, ], expected,
      tolerance = 1e-4, label = method
    )
  }
})

test_that("one outlier does not set the scale of the cost", {
  divisor <- function(x) {
    1 / ot_adapt(x, d$y, method = "sinkhorn", scale = "none")$plan$gibbs$cost$factor
  }
  expect_equal(divisor(rbind(d$x, 1e6)), divisor(d$x), tolerance = 0.3)
})

test_that("a row of zero weight has no effect, and is mapped as a new row", {
  for (method in c("exact", "sinkhorn")) {
    weighted <- ot_adapt(kind ~ ., d$source, d$target, method, source_weights = c(0, rep(3, 59)))
    dropped <- ot_adapt(kind ~ ., d$source[-1, ], d$target, method)
    expect_equal(as.matrix(weighted$plan), rbind(0, as.matrix(dropped$plan)), tolerance = 1e-6)
    expect_equal(ot_transform(weighted, to = "target"), ot_transform(
      dropped, d$source, to = "target"
    )[1:3],
      tolerance = 1e-6
    )
  }
})

test_that("counts as weights equal repeated rows", {
  counts <- rep(1:3, 15)
  for (method in c("exact", "sinkhorn")) {
    weighted <- ot_adapt(d$x, d$y, method = method, target_weights = counts)
    repeated <- ot_adapt(d$x, d$y[rep(1:45, counts), ], method = method)
    expect_equal(ot_transform(
      weighted, d$y, to = "source"
    ), ot_transform(repeated, d$y, to = "source"),
      tolerance = 1e-6
    )
  }
})

test_that("constant, collinear and very many columns, and single rows, give finite results", {
  set.seed(1)
  labels <- rep(c("a", "b"), 6)
  pairs <- list(
    list(cbind(d$x[1:12, ], 0.1, 2 * d$x[1:12, 1]), cbind(d$y, 0.1, 2 * d$y[, 1])),
    list(cloud(12, 500), cloud(9, 500)),
    list(matrix(1, 12, 2), matrix(2, 5, 2)),
    list(rnorm(12), rnorm(7)),
    list(cloud(12), cloud(1))
  )
  for (method in all_methods) {
    for (pair in pairs) {
      scale <- if (method == "exact") "domain"
      fit <- undoubting(ot_adapt(pair[[1]], pair[[2]], labels, method, scale = scale))
      expect_true(all(is.finite(ot_transform(fit, pair[[2]], to = "source"))), label = method)
      expect_false(anyNA(predict(fit, type = "prob")), label = method)
    }
  }
})

test_that("data are never mapped through a plan that misses its marginals", {
  for (method in c("exact", "sinkhorn")) {
    expect_error(
      suppressWarnings(ot_adapt(d$x, d$y, method = method, control = ot_control(max_iter = 1))),
      class = "otadapt_error_convergence"
    )
  }
})

test_that("misspelt options and misplaced arguments are named", {
  expect_input_error(ot_adapt(d$x, d$y, method = "sinkhorn", entrpy = 1), "Did you mean `entropy`")
  expect_input_error(ot_adapt(d$x, d$y, method = "exact", entropy = 1), "\"exact\": \"entropy\"")
  expect_input_error(ot_adapt(d$x, d$y, method = "emd"), "`method` must be one of")
  expect_input_error(ot_adapt(d$x, d$y, scale = TRUE), "`scale` must be one of")
  expect_input_error(ot_adapt(d$x, d$source$kind, d$y), "`target` must be a numeric matrix")
  expect_input_error(ot_adapt(d$x, d$y, "exact"), "`labels` must have 60 values")
  expect_input_error(ot_adapt(d$source, d$target, kind ~ .), "`labels`")
  expect_input_error(ot_adapt(d$x), "`target` is missing")
  expect_input_error(ot_adapt(d$x, d$y, NULL, "exact", 1), "must be named")
  expect_input_error(
    ot_adapt(d$x, d$y, source_weights = 1:2), "`source_weights` must be 60 numbers"
  )
})

test_that("a fit is plain data, without a dense plan, and survives saving", {
  holds_code <- function(x) {
    is.environment(x) || is.function(x) || (is.list(x) && any(vapply(unclass(x), holds_code, NA)))
  }
  for (method in all_methods) {
    fit <- ot_adapt(kind ~ ., d$source, d$target, method)
    expect_false(holds_code(fit), label = method)
    expect_identical(predict(unserialize(serialize(fit, NULL)), d$target), predict(fit))
  }
  set.seed(2)
  large <- ot_adapt(cloud(1000, 20), cloud(1000, 20), method = "sinkhorn")
  expect_lt(length(serialize(large, NULL)), 8e6 / 4)
})
