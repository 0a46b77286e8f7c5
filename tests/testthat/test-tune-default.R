test_that("without a method, tuning tries the default's candidates and does no worse", {
  for (seed in 1:2) {
    task <- five_types(seed, 6, 0.5, rep(30, 5), c(70, 20, 0, 0, 0))
    tuned <- ot_tune(task$x, task$y, task$labels)
    results <- tuned$results
    expect_setequal(results$method, c("none", "auto", names(explainers()), "sinkhorn"))
    expect_gt(max(results$score), results$score[results$method == "auto"])
    expect_gte(mean(predict(tuned) == task$truth), accuracy_on(task) - 0.02)
  }
  numeric <- ot_tune(task$x, task$y, task$x[, 1] + task$x[, 2])$results
  expect_setequal(numeric$method, c("none", "auto", "as_given", "sinkhorn"))
})
