set.seed(1)
source <- ot_moons(80, noise = 0.2)
target <- ot_moons(70, angle = 40, noise = 0.2)
x <- as.matrix(source[1:2])
y <- as.matrix(target[1:2])

# Algorithm 2 of the mapping paper's supplement.
circular_score <- function(folds, entropy) {
  nearest_label <- function(train, labels, rows) labels[apply(ot_cost(train, rows), 2, which.min)]
  mean(sapply(1:2, function(fold) {
    train <- folds == fold
    plan <- ot_solve(ot_cost(x[train, ], y), entropy = entropy)
    move <- function(rows) {
      weights <- exp(t(plan$potentials$target - ot_cost(y, rows)) / entropy)
      weights %*% y / rowSums(weights)
    }
    pseudo <- nearest_label(move(x[train, ]), source$class[train], y)
    mean(nearest_label(y, pseudo, move(x[!train, ])) == source$class[!train])
  }))
}

test_that("scores are those of a plain transcription, on stratified and seeded folds", {
  tune <- function() {
    set.seed(2)
    ot_tune(
      x, y, source$class, "sinkhorn", list(entropy = c(1, 0.3, 0.1)), scale = "none",
      cost_scale = "none"
    )
  }
  tuned <- tune()
  expect_equal(tuned$results$method, c("none", rep("sinkhorn", 3)))
  expect_equal(
    tuned$results$score[-1], sapply(c(1, 0.3, 0.1), circular_score, folds = tuned$folds[, 1])
  )
  expect_equal(c(table(tuned$folds, source$class)), rep(20, 4))
  expect_identical(tune()[c("folds", "results")], tuned[c("folds", "results")])
})

test_that("the best fit is the one that ot_adapt() gives, and is used by the generics", {
  tuned <- ot_tune(class ~ ., source, target, c("sinkhorn", "gaussian"), folds = 3, repeats = 2)
  values <- Filter(Negate(is.na), as.list(tuned$best[c("method", "entropy", "shrinkage")]))
  fit <- do.call(ot_adapt, c(list(class ~ ., source, target), values))
  expect_identical(predict(tuned), predict(fit))
  expect_identical(
    predict(tuned, target[1:3, ], type = "prob"), predict(fit, target[1:3, ], type = "prob")
  )
  expect_identical(
    ot_transform(tuned, target, to = "source"), ot_transform(fit, target, to = "source")
  )
  expect_identical(as.data.frame(tidy(tuned)), tuned$results)
  expect_equal(dim(tuned$folds), c(80, 2))
  expect_output(print(tuned), "best")
  expect_gt(drawn(plot(tuned)), 5)
})

test_that("every method has a grid that runs", {
  results <- ot_tune(x, y, source$class, all_methods)$results
  expect_setequal(results$method, all_methods)
  expect_true(all(is.na(results$error) & results$converged & results$score > 0.5))
})

test_that("grids may be lists, data frames or named by method, and may hold options", {
  rows <- function(...) ot_tune(x, y, source$class, ...)$results
  expect_equal(
    rows(grid = list(entropy = 1:2, scale = c("none", "domain")))$entropy, c(NA, NA, 1, 1, 2, 2)
  )
  frame <- data.frame(method = c("exact", "sinkhorn"), entropy = c(NA, 3))
  expect_equal(rows(grid = frame)$method, c("none", "exact", "sinkhorn"))
  expect_equal(rows(grid = list(gaussian = list(shrinkage = 0:1)))$shrinkage, c(NA, 0, 1))
  expect_equal(nrow(rows("group_lasso", entropy = 0.5)), 4)
  expect_input_error(rows(grid = list(entrpy = 1)), "Did you mean `entropy`")
  expect_input_error(rows(grid = list(entropy = -1)), "`entropy` must be")
  expect_input_error(rows(grid = list(entropy = 1), entropy = 2), "given twice")
  expect_input_error(rows(folds = 1:3), "`folds` must be")
  expect_input_error(ot_tune(x, y), "needs `labels`")
})

test_that("ties with no adaptation go to the candidate that ends closer", {
  choose <- function(score, distance) {
    choose_best(data.frame(method = c("none", "a", "b"), score, distance), 0.05, NULL)
  }
  expect_equal(choose(c(1, 0.97, 0.96), c(1, 0.9, 0.1)), 2)
  expect_equal(choose(c(1, 0.97, 0.97), c(1, 0.9, 0.1)), 3)
  expect_equal(choose(c(1, 1, 0.9), c(1, 1.1, 0.1)), 1)
  expect_equal(choose(c(0.5, 0.6, -Inf), c(1, 1.1, NA)), 2)
})

test_that("a candidate that fails or collapses scores badly, and the search goes on", {
  fussy <- function(x, y, labels, eta) {
    if (eta > 1) stop("too {much}") else pen_group_lasso(labels, eta)
  }
  tuned <- ot_tune(
    x, y, source$class, grid = list(entropy = c(1e12, 0.2), eta = c(2, 0.1)), penalty = fussy
  )
  expect_equal(tuned$results$error, c(NA, "too {much}", NA, "too {much}", NA))
  expect_equal(tuned$results$score[c(2, 4)], c(-Inf, -Inf))
  expect_lt(tuned$results$score[3], 0.7)
  expect_input_error(
    ot_tune(x, y, source$class, grid = list(eta = 2), penalty = fussy), "too {much}"
  )
})

test_that("numeric outcomes are scored by R squared", {
  outcome <- x[, 1] + 2 * x[, 2]
  tuned <- ot_tune(x, x + 5, outcome, "gaussian")
  expect_gt(tuned$best$score, 0.95)
  expect_equal(predict(tuned), outcome, tolerance = 0.01)
})

test_that("the target's outcome is read only as target_labels, which score and then train", {
  tune <- function(target, ...) {
    set.seed(3)
    ot_tune(class ~ ., source, target, ...)
  }
  expect_identical(tune(transform(target, class = rev(class)))$results, tune(target[1:2])$results)
  known <- replace(target$class, c(TRUE, FALSE), NA)
  tuned <- tune(target, method = "sinkhorn", target_labels = known)
  fit <- function(...) {
    ot_adapt(class ~ ., source, target, "sinkhorn", entropy = tuned$best$entropy, ...)
  }
  expect_identical(predict(tuned), predict(fit(target_labels = known)))
  expect_equal(max(tuned$results$score), mean(predict(fit()) == known, na.rm = TRUE))
})

test_that("two workers give the same result, even with a learner that draws random numbers", {
  skip_on_cran()
  skip_if_not_installed("future")
  random <- list(
    fit = function(x, y) y, predict = function(model, x, type) sample(model, nrow(x), TRUE)
  )
  environment(random$fit) <- environment(random$predict) <- baseenv()
  tune <- function() {
    set.seed(4)
    list(
      ot_tune(x, y, source$class, c("group_lasso", "linear_map"))[c("results", "best")],
      ot_tune(x, y, source$class, learner = random)$results
    )
  }
  serial <- tune()
  old <- future::plan("multisession", workers = 2)
  on.exit(future::plan(old))
  expect_identical(tune(), serial)
  expect_false(Sys.getpid() %in% run_jobs(1:2, function(job, shared) Sys.getpid(), NULL))
})

test_that("scoring from the plan alone gives what moving the rows gives", {
  by_moving <- trial_by_moving
  for (columns in c(40, 70)) {
    set.seed(columns)
    labels <- factor(rep_len(1:3, 90))
    x <- cloud(90, columns) + as.integer(labels) / 2
    x[1:12, ] <- x[c(20:25, 20:25), ]
    y <- cloud(100, columns, 1) + rep_len(1:3, 100) / 2
    tune <- function() {
      ot_tune(
        x, y, labels, c("group_lasso", "lpl1", "laplacian"),
        folds = rep(1:2, each = 2, length.out = 90), source_weights = rep_len(2:4, 90)
      )$results
    }
    quick <- with_internal("trial_by_moving", function(solution, ...) {
      expect_s3_class(solution$movers$target, "ot_identity_mover")
      by_moving(solution, ...)
    }, tune())
    expect_equal(
      quick, with_internal("suits_products", function(...) FALSE, tune()), tolerance = 1e-6
    )
    expect_gt(length(unique(quick$score)), 3)
  }
})
