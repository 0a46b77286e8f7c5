d <- blobs()

test_that("a fit is about twice the size of its data at most, for many batches or columns", {
  set.seed(1)
  labels <- rep_len(1:3, 600)
  x <- cloud(600, 10) + 3 * labels
  y <- cloud(3000, 10) + 3 * rep_len(1:3, 3000)
  for (method in c("auto", "exact", "sinkhorn")) {
    batched <- ot_adapt(x, y, labels, method, batch = rep(1:100, each = 30))
    expect_lt(saved_bytes(batched), 2.2 * saved_bytes(list(x, y)), label = method)
  }
  wide <- list(cloud(30, 4000) + labels[1:30], cloud(30, 4000) + labels[1:30])
  for (method in setdiff(all_methods, "jdot")) {
    fit <- ot_adapt(wide[[1]], wide[[2]], labels[1:30], method)
    expect_lt(saved_bytes(fit), 2.7 * saved_bytes(wide), label = method)
  }
})

test_that("the source is trained on once, however many batches and updates follow", {
  trainings <- 0
  maker <- method_auto
  counted <- function() {
    method <- maker()
    replace(method, "train", list(function(...) {
      trainings <<- trainings + 1
      method$train(...)
    }))
  }
  with_internal("method_auto", counted, {
    fit <- ot_adapt(kind ~ ., d$source, d$target, batch = rep(1:3, each = 15))
    predict(update(fit, d$target))
  })
  expect_equal(trainings, 1)
})

test_that("update() gives the fit that ot_adapt() would, under every method", {
  later <- cbind(blobs(seed = 2)$target, day = rep(c("a", "b", "c"), each = 15))
  first <- cbind(d$target, day = "z")
  for (method in all_methods) {
    fit <- update(ot_adapt(kind ~ ., d$source, first, method, batch = "day"), later)
    fresh <- ot_adapt(kind ~ ., d$source, later, method, batch = "day")
    expect_identical(predict(fit, type = "prob"), predict(fresh, type = "prob"), label = method)
    expect_identical(ot_transform(fit, to = "source"), ot_transform(fresh, to = "source"))
  }
  expect_input_error(update(fit, later, entropy = 1), "Unknown argument")
})

test_that("each batch answers as it would alone, under every method", {
  few <- rep(1:3, each = 15)
  many <- c(rep(c(1, 3:6), 3), rep(2, 15), rep(7:11, 3))
  for (case in seq_len(2 * length(all_methods))) {
    method <- all_methods[(case + 1) %/% 2]
    batch <- if (case %% 2 == 1) few else many
    fit <- suppressWarnings(ot_adapt(d$x, d$y, d$source$kind, method, batch = batch))
    alone <- ot_adapt(d$x, d$y[16:30, ], d$source$kind, method)
    expect_equal(predict(fit, type = "prob")[16:30, ], predict(alone, type = "prob"))
    expect_equal(ot_transform(fit$batches[[2]], to = "target"), ot_transform(alone, to = "target"))
    expect_equal(fit$batches[[2]]$shares, alone$shares)
    expect_equal(fit$plan[[2]]$objective, alone$plan$objective)
  }
})

test_that("a plan's entries have the user's row numbers", {
  x <- c(NA, 1:4)
  y <- c(14, NA, 13, 12, 11, 21:24)
  fit <- ot_adapt(x, y, method = "exact", batch = rep(1:2, 5:4))
  expect_equal(as.data.frame(fit$plan[[1]])[1:2], data.frame(source = 2:5, target = c(5:3, 1)))
  expect_equal(as.data.frame(fit$plan[[2]])$target, 6:9)

  large <- blobs(900, 800)
  rlang::local_options(otadapt.memory_budget = 4e6)
  entries <- as.data.frame(ot_adapt(kind ~ ., large$source, large$target, "lpl1")$plan)
  expect_lt(length(unique(entries$source)), 300)
  alike <- large$source$kind[entries$source] == large$target$kind[entries$target]
  expect_gt(sum(entries$mass[alike]), 0.9)
})

test_that("a domain's slice keeps its rows' numbers, weights and labels together", {
  domain <- new_domain(matrix(1:10 + 0), 1:10, factor(1:10), missing = matrix(1:10 == 2))
  part <- slice_domain(slice_domain(domain, c(9, 2, 5)), 2:1)
  expect_equal(c(part$x), c(2, 9))
  expect_equal(c(part$rows, 11 * part$weights, part$size), c(2, 9, 2, 9, 10))
  expect_identical(c(part$missing), part$labels == 2)
})

test_that("update() adds a new batch to corrected rows, which stay as they are", {
  flowers <- cbind(iris[1:4], lab = c("a", "b", "c"))
  offset <- c(a = 0, b = 1, c = 3)[flowers$lab]
  flowers[1:4] <- flowers[1:4] + offset
  old <- flowers[flowers$lab != "c", ]
  new <- flowers[flowers$lab == "c", ]
  correction <- ot_correction(old, "lab", reference = "a")
  added <- ot_transform(update(correction, new), new, to = "source")
  expect_lt(max(abs(colMeans(added[1:4] - new[1:4] + 3))), 0.3)
  kept <- ot_correction(old, "lab", keep = ~Petal.Width)
  expect_input_error(update(kept, new), "can't be updated")
})

test_that("a fit that keeps a covariate holds nothing else of its caller's", {
  in_function <- function() {
    flowers <- cbind(iris, lab = c("a", "b"), id = paste0("secret", 1:150))
    list(
      ot_correction(flowers, "lab", keep = ~ log(Petal.Width)),
      ot_adapt(Species ~ Sepal.Length, flowers, flowers, keep = ~ log(Petal.Width))
    )
  }
  expect_false(holds_text(suppressWarnings(rlang::zap_srcref(in_function)()), "secret"))
})
