# Large problems. Each runs in a process of its own, whose peak memory is that of all of R.
# Usage: Rscript scale.R [peer] [pair] [growth]
source("common.R")

seconds <- function(code) system.time(code)[["elapsed"]]

cytometry_sample <- function() {
  set.seed(1)
  pair_of(ot_dataset("cytometry"), 1, 2, c(16000, 16000))
}

# Checks the certificate in plain R: exact marginals, and no pair cheaper than its potentials.
proven_optimal <- function(plan, x, y) {
  entries <- as.data.frame(plan)
  f <- plan$potentials$source
  g <- plan$potentials$target
  least <- min(sapply(split(seq_along(g), seq_along(g) %/% 200), function(columns) {
    min(
      tcrossprod(
        cbind(x, rowSums(x^2) - f, 1), cbind(-2 * y, 1, rowSums(y^2) - g)[columns, , drop = FALSE]
      )
    )
  }))
  primal <- sum(entries$mass * rowSums((x[entries$source, ] - y[entries$target, ])^2))
  sums <- c(
    length(f) * rowsum(entries$mass, entries$source),
    length(g) * rowsum(entries$mass, entries$target)
  )
  length(sums) == length(f) + length(g) && max(abs(sums - 1)) < 1e-12 &&
    primal - (mean(f) + mean(g) + min(least, 0)) < 1e-10 * primal
}

jobs <- list(
  sample = function() {
    task <- cytometry_sample()
    time <- seconds(plan <- ot_solve(ot_cost(task$x, task$y, lazy = TRUE)))
    c(time, process_megabytes("VmHWM"), plan$objective)
  },
  pair = function(method) {
    task <- pair_of(ot_dataset("cytometry"), 1, 2)
    fitting <- seconds(fit <- ot_adapt(task$x, task$y, task$labels, method))
    predicting <- seconds(predict(fit))
    many <- task$y[sample(nrow(task$y), 1e6, TRUE), ] + rnorm(7e6, sd = 20)
    c(
      fitting, predicting, seconds(ot_transform(fit, many, to = "source")),
      process_megabytes("VmHWM")
    )
  },
  growth = function(rows, columns) {
    set.seed(1)
    draw <- function() matrix(rnorm(as.numeric(rows) * as.numeric(columns)), as.numeric(rows))
    x <- draw()
    y <- 1.5 * draw() + 1
    plan <- time <- NULL
    memory <- added_megabytes(
      function() time <<- seconds(plan <<- ot_solve(ot_cost(x, y, lazy = TRUE)))
    )
    stopifnot(plan$converged, ncol(x) > 2 || proven_optimal(plan, x, y))
    c(time, memory, plan$gap / plan$objective)
  }
)

if ("--job" %in% chosen) {
  cat(format(do.call(jobs[[chosen[2]]], as.list(chosen[-(1:2)])), digits = 17))
  quit()
}
run <- function(job, ...) in_fresh_process("scale.R", "--job", job, ...)
wanted <- function(part) length(chosen) == 0 || part %in% chosen

if (wanted("peer")) {
  task <- cytometry_sample()
  theirs <- peer("exact_from_points", x = task$x, y = task$y)
  ours <- run("sample")
  stopifnot(abs(ours[3] / theirs$cost - 1) < 1e-10)
  record(data.frame(
    task = "cytometry, 16,000 a side", seconds = ours[1], peer_seconds = theirs$seconds,
    ratio = theirs$seconds / ours[1], megabytes = ours[2], peer_megabytes = theirs$megabytes
  ), "scale-peer")
}
if (wanted("pair")) {
  methods <- c("exact", "sinkhorn", "auto")
  figures <- t(
    vapply(methods, run, c(fit = 0, predict = 0, million_rows = 0, megabytes = 0), job = "pair")
  )
  record(data.frame(method = methods, figures), "scale-pair")
}
if (wanted("growth")) {
  sizes <- expand.grid(rows = c(1000L, 10000L, 100000L), columns = c(2L, 50L))[2:1]
  figures <- t(mapply(run, "growth", sizes$rows, sizes$columns))
  sizes[c("seconds", "megabytes", "relative_gap")] <- figures
  exponent <- function(values) {
    ave(log(values), sizes$columns, FUN = function(logs) (logs[3] - logs[1]) / log(100))
  }
  record(
    cbind(
      sizes, time_exponent = exponent(sizes$seconds), memory_exponent = exponent(sizes$megabytes)
    ), "scale-growth"
  )
}
