d <- blobs()

test_that("objects print as recorded", {
  holed <- cbind(rbind(d$target, NA), day = c("mon", "tue"))
  cost <- ot_cost(c(0, 1, 2), c(0.5, 3.5), lazy = TRUE)
  set.seed(1)
  expect_snapshot({
    ot_adapt(kind ~ ., d$source, d$target, "group_lasso")
    ot_adapt(w ~ u + log(v + 9), d$source, holed, "gaussian", batch = "day")
    ot_adapt(unname(d$x), d$y, method = "exact", scale = "domain")
    ot_tune(kind ~ ., d$source, d$target, "gaussian", list(shrinkage = c(0.1, 1)))
    cost
    ot_solve(cost)
    pen_lpl1(1:3, 2)
    ot_control(max_iter = 5)
  })
})

test_that("errors read as recorded", {
  fit <- ot_adapt(kind ~ ., d$source, d$target, "exact", batch = rep_len(c("a", "b"), 45))
  sexes <- function(data, sex) cbind(data, sex = rep_len(sex, nrow(data)))
  genes <- matrix(1:100, 50, dimnames = list(paste0("g", 1:50), NULL))
  expect_snapshot(error = TRUE, {
    ot_adapt(d$x, d$y[, -2])
    ot_adapt(genes, genes)
    ot_adapt(d$x, d$y, rep(c("a", "A"), 30))
    ot_adapt(kind ~ ., sexes(d$source, c("m", "f")), sexes(d$target, c("male", "female")))
    ot_adapt(cbind(d$source, id = paste0("p", 1:60)), d$target)
    ot_adapt(d$source, d$target, d$source$kind)
    ot_adapt(d$x, d$y, metric = "cosine")
    ot_adapt(d$x, d$y, method = "sinkhorn", entrpy = 1)
    ot_adapt(0:1, 0:1, c("A", "B"), "exact", target_labels = c("B", "B"))
    predict(fit, d$target, batch = "{c}")
    predict(fit, new_data = d$target)
    ot_transform(fit, d$target)
    ot_cost(1:3e6, 1:3e6, "l2")
    ot_solve(rbind(1:2, Inf))
  })
})
