# Table I of the supplement to Courty et al. (2017): entropic transport and 1-NN on the 12
# Office-Caltech pairs, under four costs. Each pair takes the entropy that scores best on the
# target's true labels, so these figures compare costs and are not label-free accuracies.
source("common.R")

histograms <- lapply(ot_dataset("office_caltech"), function(domain) {
  domain$x <- domain$x / rowSums(domain$x)
  domain
})
preprocessed <- ot_dataset("office_caltech", preprocess = TRUE)
entropies <- c(0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 1, 10)

best_accuracy <- function(task, metric) {
  max(vapply(entropies, function(entropy) {
    fit <- ot_adapt(task$x, task$y, task$labels, "sinkhorn",
      entropy = entropy, metric = metric, scale = "none", cost_scale = "max"
    )
    100 * mean(predict(fit) == task$truth)
  }, 0))
}

column_mean <- function(data, metric) {
  pairs <- subset(expand.grid(from = 1:4, to = 1:4), from != to)
  mean(
    mapply(function(from, to) best_accuracy(pair_of(data, from, to), metric), pairs$from, pairs$to)
  )
}

record(data.frame(
  cost = c("l2", "l2, preprocessed", "squared l2, preprocessed", "l1"),
  otadapt = c(
    column_mean(histograms, "euclidean"), column_mean(preprocessed, "euclidean"),
    column_mean(preprocessed, "sqeuclidean"), column_mean(histograms, "manhattan")
  ),
  published = c(38.17, 44.96, 44.60, 44.20)
), "cost-choice")
