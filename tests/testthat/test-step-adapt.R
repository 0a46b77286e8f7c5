# Loading recipes asks the system for its time zone, which warns where that is not set up.
suppressWarnings(skip_if_not_installed("recipes"))

labs <- function() {
  data <- blobs(90, 60)
  list(
    first = transform(data$source, lab = "first"),
    second = transform(data$target, lab = "second"),
    third = transform(data$target, lab = "third", w = w - 5)
  )
}

prepared <- function(data, target, ..., before = identity) {
  recipes::prep(step_ot_adapt(before(recipes::recipe(kind ~ ., data)), ..., target = target))
}

measures <- function(data) unname(as.matrix(data[c("u", "v", "w")]))

test_that("target rows move as ot_transform() moves them, and source rows stay", {
  data <- labs()
  for (method in all_methods) {
    recipe <- prepared(data$first, data$second, domain = lab, method = method)
    fit <- ot_adapt(kind ~ u + v + w, data$first, data$second, method = method)
    mixed <- rbind(data$first, data$second)[c(91:100, 1:90, 101:150), ]
    wanted <- rbind(data$first, ot_transform(fit, data$second, to = "source"))
    expect_equal(
      measures(recipes::bake(recipe, mixed)), measures(wanted[c(91:100, 1:90, 101:150), ])
    )
    expect_identical(measures(recipes::bake(recipe, NULL)), measures(data$first))
  }
})

test_that("each target domain is adapted on its own", {
  data <- labs()
  recipe <- prepared(data$first, rbind(data$second, data$third), domain = "lab")
  expect_equal(
    measures(recipes::bake(recipe, data$third)), measures(recipes::bake(recipe, data$second)),
    tolerance = 0.02
  )
  expect_equal(nrow(recipes::bake(recipe, data$third[0, ])), 0)
})

test_that("the target passes through the earlier steps, as trained on the rows given to prep()", {
  data <- labs()
  recipe <- recipes::recipe(kind ~ ., data$first) |>
    recipes::step_normalize(recipes::all_numeric_predictors()) |>
    recipes::step_mutate(w = exp(w)) |>
    step_ot_adapt(domain = lab, target = data$second, method = "gaussian")
  part <- data$first[data$first$u < 4, ]
  by_hand <- function(rows) {
    rows <- scale(measures(rows), colMeans(measures(part)), apply(measures(part), 2, sd))
    cbind(rows[, 1:2], exp(rows[, 3]))
  }
  fit <- ot_adapt(by_hand(part), by_hand(data$second), method = "gaussian")
  for (trained in list(recipe, recipes::prep(recipe))) {
    baked <- recipes::bake(recipes::prep(trained, part, fresh = TRUE), data$second)
    expect_equal(measures(baked), ot_transform(fit, to = "source"), ignore_attr = TRUE)
  }
})

test_that("the target's outcome is neither read nor needed", {
  data <- labs()
  relevel <- function(recipe) recipes::step_relevel(recipe, kind, ref_level = "b")
  baked <- lapply(list(data$second, data$second[-4]), function(target) {
    column <- "lab"
    recipe <- prepared(
      data$first, target, recipes::all_predictors(), domain = column, before = relevel
    )
    expect_null(recipe$steps[[2]]$target$kind)
    recipes::bake(recipe, data$second)
  })
  expect_identical(baked[[1]], baked[[2]])
})

test_that("training rows of a target domain are moved too", {
  data <- labs()
  recipe <- prepared(rbind(data$first, data$second[1:5, ]), data$second, domain = lab)
  expect_equal(
    measures(recipes::bake(recipe, NULL))[91:95, ],
    measures(recipes::bake(prepared(data$first, data$second, domain = lab), data$second[1:5, ]))
  )
})

test_that("it works through the blueprint that a workflow uses, with case weights", {
  skip_if_not_installed("hardhat")
  data <- labs()
  weights <- rep_len(0:4, 90)
  data$first$weight <- hardhat::frequency_weights(weights)
  recipe <- recipes::recipe(kind ~ ., data$first) |>
    step_ot_adapt(
      domain = lab, target = data$second, method = "sinkhorn", options = list(entropy = 1)
    ) |>
    recipes::step_rm(lab)
  blueprint <- unserialize(serialize(hardhat::mold(recipe, data$first)$blueprint, NULL))
  fit <- ot_adapt(
    kind ~ u + v + w, data$first, data$second, "sinkhorn",
    entropy = 1, source_weights = weights
  )
  expect_equal(
    measures(hardhat::forge(data$second[-4], blueprint)$predictors),
    measures(ot_transform(fit, to = "source"))
  )
  expect_true("otadapt" %in% generics::required_pkgs(recipe))
})

test_that("it prints and tidies, and an empty selection does nothing", {
  data <- labs()
  recipe <- step_ot_adapt(
    recipes::recipe(kind ~ ., data$first), u, v, domain = lab, target = data$second
  )
  expect_equal(tidy(recipe, 1)$terms, c("u", "v"))
  expect_equal(tidy(recipes::prep(recipe), 1)$method, c("auto", "auto"))
  printed <- c(capture.output(said <- capture_messages(print(recipe))), said)
  expect_match(paste(printed, collapse = " "), "Transport to the source")
  nothing <- prepared(data$first, data$second, recipes::all_date(), domain = lab)
  expect_identical(measures(recipes::bake(nothing, data$second)), measures(data$second))
})

test_that("mistakes are named", {
  data <- labs()
  start <- recipes::recipe(kind ~ ., data$first)
  add <- function(...) step_ot_adapt(start, ...)
  expect_input_error(add(target = data$second), "`domain` must name")
  expect_input_error(add(domain = lab, target = 1), "`target` must be a data frame")
  expect_input_error(add(domain = lab, entropy = 1), "Unknown argument for method")
  expect_error(prepared(data$first, data$second[-1], domain = lab), 'no column "u"')
  expect_input_error(add(domain = site, target = data$second), 'no column "site"')
  expect_input_error(add(domain = 1, target = data$second), "`domain` must be the name")
  expect_input_error(add(domain = lab, target = data$second, metod = "exact"), "Did you mean")
  expect_input_error(add(domain = lab, target = data$second, options = 1), "named list")
  expect_input_error(add(domain = lab, target = data$second, options = list(k = 1)), "Unknown")
  expect_error(prepared(data$first, data$first, domain = lab), "every domain")

  recipe <- prepared(data$first, data$second, domain = lab)
  expect_input_error(recipes::bake(recipe, data$third), 'unknown domain "third"')
  data$second$lab[2] <- NA
  expect_input_error(recipes::bake(recipe, data$second), "no domain in row 2")
  expect_input_error(recipes::prep(recipe$steps[[1]], data$first, start$var_info), "its recipe")
})

test_that("without a target, each new domain is adapted from its own rows when it is baked", {
  data <- labs()
  new <- rbind(data$second, data$first[1:5, ], data$third)
  for (method in all_methods) {
    baked <- recipes::bake(prepared(data$first, NULL, domain = lab, method = method), new)
    known <- prepared(data$first, rbind(data$second, data$third), domain = lab, method = method)
    expect_equal(measures(baked), measures(recipes::bake(known, new)), label = method)
  }
  expect_identical(baked$lab, new$lab)
  expect_identical(recipes::bake(known, NULL)$lab, data$first$lab)
})

test_that("it works after steps that drop constant columns and incomplete rows", {
  data <- lapply(labs(), cbind, constant = 1)
  data$second$u[2] <- NA
  tidy_up <- function(recipe) {
    recipe |>
      recipes::step_zv(recipes::all_predictors()) |>
      recipes::step_naomit(recipes::all_predictors(), recipes::all_outcomes(), skip = FALSE)
  }
  expected <- recipes::bake(prepared(labs()$first, NULL, domain = lab), labs()$second[-2, ])
  for (target in list(NULL, data$second)) {
    recipe <- prepared(data$first, target, domain = lab, before = tidy_up)
    expect_equal(measures(recipes::bake(recipe, data$second)), measures(expected))
  }
})

test_that("the step leaves the random seed alone", {
  data <- labs()
  before <- .Random.seed
  for (target in list(NULL, data$second)) {
    recipes::bake(prepared(data$first, target, domain = lab), data$second)
  }
  expect_identical(.Random.seed, before)
})

test_that("a prepared step holds no column of the target that it does not use", {
  prepare_in_function <- function(...) {
    data <- labs()
    data$first$patient <- paste0("known", 1:90)
    target <- transform(data$second, patient = paste0("secret", 1:60), kind = "secret")
    recipe <- recipes::recipe(kind ~ ., data$first) |>
      recipes::step_mutate(u = u + w) |>
      recipes::step_rm(w)
    recipes::prep(step_ot_adapt(recipe, ..., domain = lab, target = target))
  }
  for (recipe in list(prepare_in_function(), prepare_in_function(u, v))) {
    step <- recipe$steps[[3]]
    expect_named(step$target, c("u", "v", "w", "lab"))
    expect_false(holds_text(step, "secret"))
  }
})

test_that("the method and its parameters are tunable, and a method takes those that it has", {
  data <- labs()
  later <- quote(tune())
  recipe <- step_ot_adapt(recipes::recipe(kind ~ ., data$first), domain = lab, method = later)
  expect_identical(generics::tunable(recipe)$name, c("method", names(step_parameters)))
  for (method in c("sinkhorn", "gaussian")) {
    recipe$steps[[1]][c("method", "entropy", "eta")] <- list(method, 0.7, 2)
    settings <- recipes::prep(recipe)$steps[[1]]$source_fit$settings
    expect_identical(settings$entropy, if (method == "sinkhorn") 0.7)
  }
})
