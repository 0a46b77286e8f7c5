# Accuracy of ot_adapt() with default settings, in %, without target labels.
# Usage: Rscript accuracy.R [suite] [no-harm] [fields] [default]
# With `default`, only the default's rows of the first two tables are measured again.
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

only_default <- "default" %in% chosen

# A method that stops short fails the benchmark. Low trust does not.
by_method <- function(method, ...) {
  function(task) {
    predict(withCallingHandlers(
      suppressWarnings(
        ot_adapt(task$x, task$y, task$labels, method, ...), classes = "otadapt_warning_trust"
      ),
      warning = stop
    ))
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
    if (!only_default) table_of(lapply(names, pairs_of, c(3000, 3000)), others)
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
  shift <- if (skew) "class shares" else "none"
  baselines <- if (!only_default) list(`1-NN` = nearest_neighbour, logistic = logistic)
  table <- cbind(shift, table_of(tasks, c(list(auto = by_method("auto")), baselines)))
  if (only_default) {
    recorded <- read.csv("results/no-harm.csv", check.names = FALSE)
    table <- rbind(table, recorded[recorded$shift == shift & recorded$method != "auto", ])
  }
  table
}

# The baselines take no missing cells, so they get the source's medians.
with_medians <- function(classify) {
  function(task) {
    medians <- apply(task$x, 2, median, na.rm = TRUE)
    fill <- function(x) replace(x, is.na(x), replace(medians, is.na(medians), 0)[col(x)[is.na(x)]])
    classify(modifyList(task, list(x = fill(task$x), y = fill(task$y))))
  }
}

forest <- function(task) {
  model <- ranger::ranger(x = task$x, y = droplevels(task$labels), num.trees = 300, seed = 1)
  predict(model, task$y)$predictions
}

# Every ordered pair of domains, but for pancreas, where only the first study has all the types.
fields <- function() {
  every_pair <- function(data) {
    pairs <- subset(expand.grid(from = seq_along(data), to = seq_along(data)), from != to)
    Map(pair_of, list(data), pairs$from, pairs$to)
  }
  tasks <- list(
    PBMC = every_pair(ot_dataset("pbmc")),
    Pancreas = list(pair_of(ot_dataset("pancreas"), "wang", "xin")),
    Heart = every_pair(ot_dataset("heart"))
  )
  table_of(tasks, list(
    auto = by_method("auto"), forest = with_medians(forest), logistic = with_medians(logistic)
  ))
}

wanted <- function(part) part %in% chosen || all(chosen == "default")
if (wanted("suite")) record(suite(), "accuracy")
if (wanted("no-harm")) record(rbind(no_harm(FALSE), no_harm(TRUE)), "no-harm")
if (wanted("fields")) record(fields(), "fields")
