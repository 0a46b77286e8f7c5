d <- blobs()

test_that("64-bit integers are read by their value, wherever they come", {
  skip_if_not_installed("bit64")
  wide <- bit64::as.integer64
  expect_equal(ot_distance(wide(1:3), wide(11:13)), 10)
  expect_equal(ot_distance(data.frame(n = wide(1:3)), data.frame(n = wide(11:13))), 10)
  expect_equal(ot_distance(0:1, 5, p = wide(1), a = wide(c(3, 1))), 4.75)
  expect_equal(ot_solve(`dim<-`(wide(c(1, 5, 5, 3)), c(2, 2)))$objective, 2)
  source <- data.frame(n = wide(1:4), y = wide(c(7, 7, 9, 9)))
  fit <- ot_adapt(y ~ n, source, data.frame(n = wide(11:14)), "exact", batch = wide(rep(2, 4)))
  expect_identical(predict(fit), factor(c(7, 7, 9, 9)))
  expect_equal(ot_transform(fit, data.frame(n = wide(12)), to = "source", batch = 2)$n, 2)
  ids <- wide(2)^60 + wide(c(0, 0, 1, 1))
  expect_identical(as.character(predict(ot_adapt(1:4, 1:4, ids, "exact"))), as.character(ids))
})

test_that("whole numbers are read by one rule, wherever they start", {
  set.seed(1)
  x <- cloud(305)
  for (ages in list(0:60, 20:80)) {
    expect_type(predict(ot_adapt(x, x, rep(ages, 5))), "double")
    expect_type(predict(ot_tune(x, x, rep(ages, 5), "gaussian")), "double")
  }
})

test_that("a class that only the target has joins the fit, and its rows keep it", {
  target <- rbind(d$y, cloud(6, 3) / 5 + 12)
  known <- c("a", rep(NA, 44), rep("new", 4), NA, NA)
  for (method in all_methods) {
    for (labels in list(d$source$kind, factor(d$source$kind, c("a", "b", "c", "new")))) {
      fit <- ot_adapt(d$x, target, labels, method, target_labels = known)
      expect_identical(as.character(predict(fit)[46:49]), rep("new", 4), label = method)
      expect_equal(rowSums(predict(fit, type = "prob")), rep(1, 51))
      expect_gte(fit$shares[, "new"], 4 / 51 - 1e-9)
    }
  }
  expect_input_error(
    ot_adapt(d$x, target, d$source$kind, target_labels = replace(known, 2, "unknown")),
    "Only `NA` means unknown"
  )
})

test_that("editing a result in place leaves the user's data.table as it was", {
  skip_if_not_installed("data.table")
  target <- data.table::data.table(d$target, note = 1)
  before <- data.table::copy(target)
  fit <- ot_adapt(kind ~ ., d$source, target)
  for (result in list(ot_transform(fit, target, to = "source"), augment(fit, target))) {
    data.table::set(result, 1L, c("u", "note"), 99)
  }
  expect_identical(as.list(target), as.list(before))
})

test_that("features in rows are an error that suggests t()", {
  set.seed(1)
  genes <- function(samples) `dimnames<-`(cloud(1000, 6), list(paste0("g", 1:1000), samples))
  for (samples in list(NULL, paste0("rep", 1:6))) {
    expect_input_error(ot_adapt(genes(samples), genes(samples)), "transpose both with `t()`")
  }
  expect_input_error(ot_adapt(genes(letters[1:6]), genes(LETTERS[11:16])), "`t()`")
  expect_s3_class(ot_adapt(mtcars, mtcars + 1), "ot_adapt")
})

test_that("a target that lacks some columns can use the shared ones", {
  expect_input_error(ot_adapt(d$x, d$y[, -2]), 'columns = "shared"')
  expected <- predict(ot_adapt(d$x[, -2], d$y[, -2], d$source$kind), type = "prob")
  fits <- list(
    ot_adapt(d$x, d$y[, 3:1][, -2], d$source$kind, columns = "shared"),
    ot_adapt(kind ~ ., d$source, d$target[-2], columns = "shared"),
    ot_adapt(d$source, d$target[-2], "kind", columns = "shared")
  )
  for (fit in fits) expect_equal(predict(fit, d$target, type = "prob"), expected)
})

test_that("each domain's rows come back in its own form, and are matched by its own names", {
  fit <- ot_adapt(unname(d$x), d$target[1:3], d$source$kind, "exact")
  expect_named(ot_transform(fit, to = "source"), c("u", "v", "w"))
  expect_true(is.matrix(ot_transform(fit, to = "target")))
  expect_identical(predict(fit, d$target[3:1]), predict(fit))
})

test_that("a saved fit holds nothing of its caller's but what it uses", {
  fit_in_function <- function(...) {
    source <- cbind(d$source, patient = paste0("secret", 1:60))
    offset <- 9
    squash <- function(x) log(x + offset)
    learner <- list(fit = function(x, y) y, predict = function(model, x, type) model[x$u^0])
    penalty <- function(x, y, labels, eta) pen_group_lasso(labels, eta / offset)
    ot_adapt(kind ~ u + squash(v), source, source, "sinkhorn", learner = learner, penalty = penalty)
  }
  environment(fit_in_function) <- list2env(list(d = d), parent = asNamespace("otadapt"))
  fit <- rlang::zap_srcref(fit_in_function)()
  expect_false(holds_text(fit, "secret"))
  expect_length(predict(unserialize(serialize(fit, NULL)), d$target), 45)
  for (id in list(paste0("secret", 1:60), as.character(777000 + 1:60))) {
    error <- expect_error(ot_adapt(data.frame(d$x, id), d$y), "ID")
    expect_false(grepl("secret|777", conditionMessage(error)))
  }
})

test_that("an option acts, or is refused", {
  adapt <- function(...) ot_adapt(kind ~ ., d$source, d$target, ...)
  for (method in c("auto", "discriminant", "gaussian")) {
    expect_input_error(adapt(method, control = ot_control()), "`control` has no effect")
    expect_input_error(adapt(method, cost_scale = "max"), "`cost_scale` has no effect")
  }
  expect_input_error(adapt(metric = "cosine"), '`metric` has no effect under method "auto"')
  expect_output(print(adapt(metric = "cosine", learner = "1nn")), "metric = cosine")
  expect_input_error(ot_adapt(d$x, d$y, learner = "ridge"), "no effect without `labels`")
  expect_input_error(ot_tune(d$x, d$y, d$x[, 1]^2, "gaussian", metric = "cosine"), "no effect")
  two <- d$target[d$target$kind != "c", ]
  shares <- function(method) {
    ot_adapt(kind ~ ., d$source, two, method, target_shares = "estimate")$shares
  }
  expect_equal(shares("discriminant"), shares("exact"), tolerance = 1e-6)
})
