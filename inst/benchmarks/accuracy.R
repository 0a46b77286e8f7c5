# Accuracy of ot_adapt() with default settings, in %, without target labels.
# Usage: Rscript accuracy.R [suite] [no-harm]
source("common.R")

families <- list(
  Office = ot_dataset("office_caltech", TRUE), Digits = ot_dataset("digits"),
  PIE = ot_dataset("pie", TRUE), Gas = ot_dataset("gas_drift"), Cytometry = ot_dataset("cytometry")
)

# Fitting many tasks side by side is quicker than threading each.
score <- function(classify, tasks) {
  scores <- parallel::mclapply(tasks, function(task) {
    100 * mean(as.character(classify(task)) == task$truth)
  }, mc.cores = ot_threads())
  mean(vapply(scores, identity, 0))
}

# A method that stops short fails the benchmark.
by_method <- function(method, ...) {
  function(task) {
    predict(withCallingHandlers(ot_adapt(task$x, task$y, task$labels, method, ...), warning = stop))
  }
}

table_of <- function(tasks, classifiers) {
  scores <- do.call(cbind, lapply(tasks, function(family) sapply(classifiers, score, family)))
  data.frame(method = names(classifiers), scores, Mean = rowMeans(scores))
}

pairs_of <- function(name, rows = NULL) {
  data <- families[[name]]
  pairs <- subset(expand.grid(from = seq_along(data), to = seq_along(data)), from != to)
  if (name == "Gas") pairs <- subset(pairs, from == 1)
  Map(
    function(from, to) pair_of(data, from, to, if (name == "Cytometry") rows), pairs$from, pairs$to
  )
}

nearest_neighbour <- by_method("none", scale = "none")

suite <- function() {
  set.seed(1)
  names <- setNames(nm = names(families))
  methods <- c("exact", "sinkhorn", "group_lasso", "lpl1", "laplacian")
  others <- c(none = nearest_neighbour, lapply(setNames(nm = methods), by_method))
  rbind(
    table_of(lapply(names, pairs_of), list(auto = by_method("auto"))),
    table_of(lapply(names, pairs_of, c(3000, 3000)), others)
  )
}

# Multinomial, on standardised columns, with a unit ridge.
logistic <- function(task) {
  standard <- function(x) cbind(scale(x, colMeans(task$x), pmax(apply(task$x, 2, sd), 1e-9)), 1)
  x <- standard(task$x)
  labels <- droplevels(task$labels)
  truth <- diag(nlevels(labels))[labels, ]
  ridged <- c(rep(1, ncol(task$x)), 0)
  gradient <- NULL
  loss <- function(values) {
    values <- matrix(values, ncol(x))
    scores <- x %*% values
    scores <- scores - scores[cbind(seq_len(nrow(x)), max.col(scores))]
    totals <- rowSums(exp(scores))
    gradient <<- crossprod(x, exp(scores) / totals - truth) + ridged * values
    sum(log(totals)) - sum(scores * truth) + sum(ridged * values^2) / 2
  }
  best <- optim(
    numeric(ncol(x) * ncol(truth)), loss, function(values) gradient, method = "L-BFGS-B"
  )
  levels(labels)[max.col(standard(task$y) %*% matrix(best$par, ncol(x)))]
}

# Two halves of at most 4000 rows of one domain. With `skew`, the target keeps a share of each class
# that runs from none to all.
halves <- function(domain, skew) {
  rows <- sample(nrow(domain$x), min(nrow(domain$x), 4000))
  first <- seq_along(rows) <= length(rows) / 2
  target <- rows[!first]
  if (skew) {
    classes <- droplevels(domain$labels)
    kept <- sample(c(0, seq(0.1, 1, length.out = nlevels(classes) - 1)^1.5))
    target <- target[runif(length(target)) < kept[classes[target]]]
  }
  list(
    x = domain$x[rows[first], ], labels = domain$labels[rows[first]],
    y = domain$x[target, ], truth = domain$labels[target]
  )
}

no_harm <- function(skew) {
  set.seed(2)
  tasks <- lapply(families, function(data) lapply(rep_len(data, 12), halves, skew))
  table <- table_of(
    tasks, list(auto = by_method("auto"), `1-NN` = nearest_neighbour, logistic = logistic)
  )
  cbind(shift = if (skew) "class shares" else "none", table)
}

if (length(chosen) == 0 || "suite" %in% chosen) record(suite(), "accuracy")
if (length(chosen) == 0 || "no-harm" %in% chosen) {
  record(rbind(no_harm(FALSE), no_harm(TRUE)), "no-harm")
}
