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

# Both sides fit, and move the source.
fit <- function(method) {
  function(task) {
    same_result(
      function() fit_of(task, method)$moved,
      function() peer(paste0("fit_", method), x = task$x, y = task$y), 1e-5
    )
  }
}

# The peer uses the distances of POT, which are quicker for one row than scikit-learn's 1-NN.
one_row <- function(task) {
  fit <- fit_of(task, "sinkhorn")
  row <- task$y[1, , drop = FALSE]
  same_result(
    function() as.integer(predict(fit, row)),
    function() peer("nearest_label", x = fit$moved, y = row, labels = as.integer(task$labels)), 0
  )
}

entropies <- c(1e-5, 1e-4, 1e-3, 1e-2, 0.1, 1, 10)
contests[paste0("sinkhorn_", entropies)] <- lapply(entropies, function(entropy) {
  function(task) sinkhorn(task, entropy)
})
contests <- c(contests, list(
  cost = cost, distance = distance, fit_exact = fit("exact"), fit_sinkhorn = fit("sinkhorn"),
  fit_gaussian = fit("gaussian"), one_row = one_row
))

solvers <- c("exact", "sinkhorn_0.01")
calls <- c("cost", "distance", "fit_exact", "fit_sinkhorn", "one_row")
classes <- c("group_lasso", "lpl1")
quadratics <- c("laplacian", "linear_map", "rbf_map")
# What is left out would need a matrix of 30,000 or 100,000 squared in POT.
works <- list(
  `100 rows` = c(solvers, calls, "fit_gaussian", classes, quadratics),
  `50 x 30,000` = c(solvers, calls, "fit_gaussian", classes),
  `30,000 x 50` = c(solvers, calls, "fit_gaussian", classes),
  `100,000 columns` = c(calls, "laplacian", "rbf_map"),
  `one column` = c(solvers, calls, "fit_gaussian", classes, "laplacian"),
  `200 classes` = classes,
  `1000 rows` = c(paste0("sinkhorn_", entropies), "one_row"),
  `random cost` = solvers, `tied cost` = solvers, `uneven weights` = solvers
)

for (shape in if (length(chosen) > 0) chosen else names(works)) {
  task <- load_odd_task(shape)
  rows <- lapply(works[[shape]], function(work) data.frame(shape, work, race(contests[[work]](task))))
  record(do.call(rbind, rows)[1:6], "shapes")
}
ratios <- na.omit(read.csv("results/shapes.csv")$ratio)
cat("Geometric mean:", signif(geometric_mean(ratios), 3), " Worst:", min(ratios), "\n")
