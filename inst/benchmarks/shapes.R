# Times the exported calls beside POT, on shapes unlike those of the real data.
# Usage: Rscript shapes.R [shape ...]
source("common.R")
source("contests.R")
source("race.R")
source("odd-tasks.R")
options(peer_patience = 30)

# For calls that give a number, a cost or moved rows, which must be the peer's.
same_result <- function(ours, theirs, tolerance) {
  reference <- NULL
  list(
    ours = ours, theirs = function() (reference <<- theirs()),
    unpack = function(value) list(value = value),
    score = function(result) {
      max(abs(c(result$value) - c(reference$value)), 0) / max(abs(c(reference$value, 1e-300)))
    },
    good = function(ours, theirs) ours <= tolerance
  )
}

cost <- function(task) {
  same_result(
    function() ot_cost(task$x, task$y), function() peer("cost", x = task$x, y = task$y), 1e-10
  )
}

distance <- function(task) {
  same_result(
    function() ot_distance(task$x, task$y), function() peer("distance", x = task$x, y = task$y),
    1e-9
  )
}

fit_of <- function(task, method) {
  options <- switch(method,
    sinkhorn = list(entropy = 0.01, cost_scale = "max"),
    gaussian = list(shrinkage = 0)
  )
  do.call(ot_adapt, c(list(task$x, task$y, task$labels, method, scale = "none"), options))
}

fit <- function(method) {
  function(task) {
    labels <- as.integer(task$labels)
    same_result(
      function() fit_of(task, method)$moved,
      function() peer(paste0("fit_", method), x = task$x, y = task$y, labels = labels), 1e-5
    )
  }
}

# POT leaves the learner to scikit-learn.
predict_row <- function(task) {
  fit <- fit_of(task, "exact")
  row <- task$y[1, , drop = FALSE] + 0.01
  moved <- ot_transform(fit, to = "target")
  same_result(
    function() as.integer(predict(fit, row)),
    function() peer("predict_row", x = moved, y = row, labels = as.integer(task$labels)), 0
  )
}

transform_row <- function(task) {
  fit <- fit_of(task, "exact")
  row <- task$x[1, , drop = FALSE] + 0.01
  same_result(
    function() ot_transform(fit, row, to = "target"),
    function() peer("transform_row", x = task$x, y = task$y), 1e-9
  )
}

entropies <- c(1e-5, 1e-4, 1e-3, 1e-2, 0.1, 1, 10)
contests[paste0("sinkhorn_", entropies)] <- lapply(entropies, function(entropy) {
  function(task) sinkhorn(task, entropy)
})
contests <- c(contests, list(
  cost = cost, distance = distance, fit_exact = fit("exact"), fit_sinkhorn = fit("sinkhorn"),
  fit_gaussian = fit("gaussian"), predict_row = predict_row, transform_row = transform_row
))

solvers <- c("exact", "sinkhorn_0.01")
calls <- c("cost", "distance", "fit_exact", "fit_sinkhorn", "predict_row", "transform_row")
classes <- c("group_lasso", "lpl1")
# POT's Laplacian and maps need matrices in the square of the rows and of the columns.
works <- list(
  `100 rows` = c(solvers, calls, "fit_gaussian", classes, "laplacian", "linear_map", "rbf_map"),
  `50 x 30,000` = c(solvers, calls, "fit_gaussian", classes),
  `30,000 x 50` = c(solvers, calls, "fit_gaussian", classes),
  `100,000 columns` = calls,
  `one column` = c(solvers, calls, "fit_gaussian", classes, "laplacian"),
  `200 classes` = classes,
  `1000 rows` = c(paste0("sinkhorn_", entropies), "predict_row", "transform_row"),
  `random cost` = solvers, `tied cost` = solvers, `uneven weights` = solvers
)

for (shape in if (length(chosen) > 0) chosen else names(works)) {
  task <- load_odd_task(shape)
  rows <- lapply(
    works[[shape]], function(work) data.frame(shape, work, race(contests[[work]](task)))
  )
  record(do.call(rbind, rows)[1:6], "shapes")
}
ratios <- na.omit(read.csv("results/shapes.csv")$ratio)
cat("Geometric mean:", signif(geometric_mean(ratios), 3), " Worst:", min(ratios), "\n")
