# Accuracy on 1000 fresh rows of rotated moons, over 10 draws, of what ot_tune() chooses.
source("common.R")

accuracy <- function(method, angle) {
  100 * mean(vapply(1:10, function(draw) {
    set.seed(draw)
    source <- ot_moons(300)
    target <- ot_moons(300, angle)
    fresh <- ot_moons(1000, angle)
    mean(predict(ot_tune(class ~ ., source, target, method), fresh) == fresh$class)
  }, 0))
}

methods <- c("none", "sinkhorn", "group_lasso", "lpl1", "laplacian", "linear_map", "kernel_map")
angles <- setNames(nm = c(10, 20, 30, 40, 50))
record(
  data.frame(
    method = methods, sapply(angles, function(angle) sapply(methods, accuracy, angle)),
    check.names = FALSE
  ),
  "tuning-moons"
)
