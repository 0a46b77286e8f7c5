for (package in c("recipes", "tune", "workflows", "parsnip", "rsample", "yardstick", "glmnet")) {
  suppressWarnings(skip_if_not_installed(package))
}

# Four hospitals whose instruments read differently, with some cells missing.
hospitals <- function() {
  set.seed(1)
  sick <- rep_len(0:1, 240)
  site <- rep(1:4, each = 60)
  x <- cloud(240, 3) + 2 * sick + c(-4, 0, 3, 7)[site] %o% c(1, 0.8, 1.1)
  data.frame(replace(x, runif(720) < 0.03, NA), sick = factor(sick), hospital = letters[site])
}

test_that("a workflow is tuned by leaving one hospital out, serially and on two workers", {
  skip_on_cran()
  patients <- hospitals()
  recipe <- recipes::recipe(sick ~ ., patients) |>
    recipes::step_zv(recipes::all_predictors()) |>
    step_ot_adapt(domain = hospital, method = tune::tune(), shrinkage = tune::tune()) |>
    recipes::step_impute_mean(recipes::all_numeric_predictors())
  model <- parsnip::set_engine(parsnip::logistic_reg(penalty = 0.01), "glmnet")
  workflow <- workflows::workflow(recipe, model)
  parameters <- hardhat::extract_parameter_set_dials(workflow)
  expect_identical(parameters$object[[1]]$values, ot_method()$values)
  folds <- rsample::group_vfold_cv(patients, hospital)
  tuned <- function() {
    tune::tune_grid(
      workflow, folds,
      grid = data.frame(method = c("none", "gaussian"), shrinkage = 0.5),
      metrics = yardstick::metric_set(yardstick::accuracy)
    )
  }
  scores <- function(results) with(tune::collect_metrics(results), mean[order(method)])
  serial <- tuned()
  expect_gt(scores(serial)[1], scores(serial)[2] + 0.1)

  best <- tune::finalize_workflow(workflow, tune::select_best(serial, metric = "accuracy"))
  new <- patients[patients$hospital == "d", ]
  fitted <- generics::fit(best, patients[patients$hospital != "d", ])
  # Unadapted, every patient of this hospital would be called sick.
  expect_gt(mean(predict(fitted, new[-4])$.pred_class == new$sick), 0.7)

  old <- future::plan("multisession", workers = 2)
  on.exit(future::plan(old))
  expect_equal(scores(tuned()), scores(serial))
})
