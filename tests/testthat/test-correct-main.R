two_labs <- function() {
  labs <- cbind(id = paste0("s", 1:150), iris, lab = rep(c("a", "b"), 75L))
  labs[labs$lab == "b", 2:5] <- labs[labs$lab == "b", 2:5] * 1.2 + 1
  labs
}

test_that("the result has the class, order, names and other columns of the data", {
  labs <- two_labs()
  corrected <- ot_correct(labs, "lab", reference = "a")
  expect_identical(corrected[c(1L, 6L, 7L)], labs[c(1L, 6L, 7L)])
  expect_identical(corrected[labs$lab == "a", ], labs[labs$lab == "a", ])
  expect_lt(rms(as.matrix(corrected[2:5] - iris[1:4])), 0.1)
  x <- `rownames<-`(as.matrix(labs[2:5]), labs$id)
  wanted <- `rownames<-`(as.matrix(corrected[2:5]), labs$id)
  expect_equal(ot_correct(x, labs$lab, reference = "a"), wanted)
  expect_identical(ot_correct(labs, rep("one", 150L)), labs)
  skip_if_not_installed("tibble")
  as_tibble <- tibble::as_tibble
  expect_identical(ot_correct(as_tibble(labs), "lab", reference = "a"), as_tibble(corrected))
})

test_that("columns in `except` stay as they are, and take no part", {
  labs <- two_labs()
  aged <- cbind(labs, age = 30.5 + 20 * (labs$lab == "b") + 1:150 / 10)
  wanted <- cbind(ot_correct(labs, "lab"), age = aged$age)
  expect_equal(ot_correct(aged, "lab", except = "age"), wanted)
  expect_equal(ot_transform(ot_correction(aged, "lab", except = "age"), aged), wanted)
  numbers <- function(table) as.matrix(table[c(2:5, 8L)])
  expect_equal(ot_correct(numbers(aged), aged$lab, except = "age"), numbers(wanted))
  expect_input_error(ot_correct(aged, "lab", except = "Age"), 'no column "Age"')
  expect_input_error(ot_correct(aged, "lab", except = 8), "must be names of columns")
})

test_that("a fit corrects new rows as it did its own, also after saving", {
  labs <- two_labs()
  fit <- unserialize(serialize(ot_correction(labs, "lab", labels = "Species"), NULL))
  corrected <- ot_correct(labs, "lab", labels = "Species")
  expect_equal(ot_transform(fit, labs[c(8L, 3L), 7:1]), corrected[c(8L, 3L), 7:1])
  expect_equal(ot_transform(fit, labs[8L, 2:5], batch = "b"), corrected[8L, 2:5])
  expect_equal(ot_transform(fit, labs, fraction = 0.5)[2:5], (labs[2:5] + corrected[2:5]) / 2)
  expect_error(ot_transform(fit, labs, batch = "c"), '"c" was not in the fit')
  expect_error(ot_transform(fit, labs[2:5]), "must say which")
  expect_error(ot_transform(fit, labs, to = "source"), "no effect")
})

test_that("a fit stays near the size of its data, and leaves the seed alone", {
  set.seed(1)
  for (shape in list(c(400L, 50L, 200L), c(48L, 3000L, 3L))) {
    batch <- rep_len(seq_len(shape[3L]), shape[1L])
    class <- sample(2L, shape[1L], TRUE)
    effects <- 2 * normal_rows(2L * shape[3L], shape[2L])[2L * batch + 1L - class, ]
    x <- normal_rows(shape[1L], shape[2L]) + effects +
      4 * normal_rows(2L, shape[2L])[class, ]
    seed <- .Random.seed
    fit <- ot_correction(x, batch)
    expect_identical(.Random.seed, seed)
    expect_lt(length(serialize(fit, NULL)), 2.5 * length(serialize(x, NULL)))
  }
})

test_that("degenerate data give finite values", {
  set.seed(1)
  batch <- rep(1:2, each = 30L)
  odd <- list(
    matrix(5, 60L, 3L), cbind(batch, 2.5), matrix(rep(c(1.5, 7), 30L)), matrix(0, 60L, 30L),
    cbind(normal_rows(60L, 1L)[, c(1L, 1L, 1L)] + batch, 1), 1e150 * normal_rows(60L, 2L) * batch,
    matrix(stats::rcauchy(1800L), 60L), 1e-150 * normal_rows(60L, 2L) * batch
  )
  for (x in odd) {
    for (groups in list(batch, 1:60, c(1L, rep(2L, 59L)))) {
      expect_true(all(is.finite(ot_correct(x, groups))))
    }
    expect_true(all(is.finite(ot_correct(x, batch, keep = 1:60, labels = rep(1:3, 20L)))))
  }
})

test_that("bad arguments are errors that name them", {
  labs <- two_labs()
  x <- as.matrix(labs[2:5])
  expect_error(ot_correct(x), "`batch` must say")
  expect_error(ot_correct(x, 1:3), "`batch` must name a column")
  expect_error(ot_correct(t(x), labs$lab), "transpose")
  expect_error(ot_correct(x, replace(labs$lab, 4L, NA)), "`batch` is missing in row 4")
  expect_error(ot_correct(x, labs$lab, reference = "c"), "`reference` must be one of")
  expect_error(ot_correct(x, labs$lab, labels = x[, 1L]), "belongs in `keep`")
  expect_error(ot_correct(x, labs$lab, refrence = "a"), "refrence")
  expect_error(ot_correct(x, labs$lab, assay = "counts"), "no effect")
  expect_error(ot_correct(replace(x, 3L, Inf), labs$lab), "`x`")
  expect_error(ot_correct(labs[c(1L, 7L)], "lab"), "no numeric column")
  expect_error(ot_correct(transform(labs, pH = "7,4"), "lab"), '"pH" of `x` holds numbers as text')
})

test_that("coefficients give the corrected values, in the original units", {
  labs <- two_labs()
  x <- as.matrix(labs[2:5])
  b <- labs$lab == "b"
  apply_them <- function(values, rows) t(t(rows) * values["scale", ] + values["shift", ])
  fit <- ot_correction(x, labs$lab)
  expect_equal(apply_them(coef(fit)$b, x[b, ]), ot_transform(fit, x[b, ], batch = "b"))
  for (to in c("source", "target")) {
    fit <- ot_adapt(x[!b, ], x[b, ], scale = "pooled")
    expect_equal(apply_them(coef(fit, to = to), x), ot_transform(fit, x, to = to))
    fit <- ot_adapt(x[!b, ], x[b, ], method = "gaussian")
    expect_equal(cbind(x, 1) %*% coef(fit, to = to), ot_transform(fit, x, to = to))
  }
  expect_named(coef(ot_adapt(x[!b, ], x, batch = labs$lab)), c("a", "b"))
  expect_error(coef(ot_adapt(x[!b, ], x[b, ], method = "exact")), "no coefficients")
})

test_that("an embedding is the principal components of the corrected rows", {
  set.seed(1)
  for (shape in list(c(60L, 4L), c(20L, 100L), c(200L, 100L))) {
    batch <- rep(1:2, each = shape[1L] / 2)
    x <- normal_rows(shape[1L], 3L) %*% (3:1 * normal_rows(3L, shape[2L])) +
      normal_rows(shape[1L], shape[2L]) + 2 * batch
    rownames(x) <- paste0("s", seq_along(batch))
    wanted <- stats::prcomp(ot_correct(x, batch), rank. = 3L)$x
    expect_equal(abs(ot_embed(x, 3, batch = batch)), abs(wanted), tolerance = 1e-5)
  }
  fit <- ot_adapt(x[1:100, ], unname(x[101:200, ]))
  both <- rbind(x[1:100, ], ot_transform(fit, to = "source"))
  wanted <- unname(stats::prcomp(both)$x[, 1:2])
  expect_equal(unname(abs(ot_embed(fit, 2))), abs(wanted), tolerance = 1e-5)
  expect_identical(dim(ot_embed(ot_correction(x[, 1:4], batch))), c(200L, 4L))
  expect_error(ot_embed(fit, batch = 1), "batch")
})

test_that("workers give the same result, and each job is reported as it ends", {
  skip_if_not_installed("future")
  skip_on_os("windows")
  set.seed(1)
  data <- clustered_batches(list(c(3, 1), c(1, 3), c(1, 1)), shift = 1, rows = 100L)
  wanted <- ot_correct(data$x, data$batch)
  old <- future::plan(future::multicore, workers = 2L)
  withr::defer(future::plan(old))
  expect_equal(ot_correct(data$x, data$batch), wanted)

  # The first job can end only after the second has been reported.
  flag <- withr::local_tempfile()
  wait <- function(job, flag) {
    for (try in 1:500) if (job == 1L && !file.exists(flag)) Sys.sleep(0.01)
    file.exists(flag)
  }
  expect_identical(run_jobs(1:2, wait, flag, function(job) file.create(flag)), list(TRUE, FALSE))
})
