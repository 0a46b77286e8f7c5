# ot_correct() beside Harmony and ComBat: time and quality on simulated data of full size, mixing
# and purity on real data, limma's estimates on bladderbatch, and the growth of time and memory.
# Needs harmony (version 2), sva, limma and bladderbatch. Name parts to run only those.
source("common.R")

noise <- function(n, d) matrix(rnorm(n * d), n)

quiet <- function(call) {
  capture.output(value <- suppressMessages(suppressWarnings(call)))
  value
}

harmony <- function(x, batch, ...) {
  quiet(harmony::RunHarmony(x, as.character(batch), ncores = ot_threads(), verbose = FALSE, ...))
}

combat <- function(x, batch, ...) t(quiet(sva::ComBat(t(x), batch, ...)))

# Ten types in shares that differ by batch. Each batch has a shift, and a smaller one for each type.
cells <- function(n, d, batches) {
  set.seed(1)
  batch <- rep_len(seq_len(batches), n)
  type <- unsplit(lapply(tabulate(batch), function(k) sample(10, k, TRUE, rgamma(10, 2))), batch)
  shifts <- 0.7 * noise(batches, d)[rep(seq_len(batches), each = 10), ]
  effects <- shifts + 0.3 * noise(10 * batches, d)
  places <- (1.5 * noise(10, d))[rep(1:10, batches), ] + effects
  list(x = places[10 * (batch - 1) + type, ] + noise(n, d), batch = batch, type = type)
}

# ComBat's own model, with two groups that differ in a tenth of the genes.
arrays <- function(n, d, batches) {
  set.seed(1)
  batch <- rep_len(seq_len(batches), n)
  groups <- outer(rbinom(n, 1, 0.5), rnorm(d) * (runif(d) < 0.1))
  errors <- noise(n, d)
  x <- groups + errors * exp(0.2 * noise(batches, d))[batch, ] + 0.5 * noise(batches, d)[batch, ]
  list(x = x + rep(rnorm(d, 8), each = n), batch = batch, clean = groups + errors)
}

components <- function(x) if (ncol(x) <= 25) x else prcomp(x, rank. = 20)$x

# The 15 nearest other rows of up to 300 of the rows.
neighbours <- function(x) {
  probes <- unique(round(seq(1, nrow(x), length.out = 300)))
  cost <- ot_cost(x, x[probes, , drop = FALSE])
  cost[cbind(probes, seq_along(probes))] <- Inf
  count <- min(15, nrow(x) %/% 4)
  list(probes = probes, found = t(apply(cost, 2, order))[, seq_len(count)])
}

# Within a type, the share of neighbours from other batches, over what chance gives.
mixing <- function(x, batch, type) {
  mean(na.rm = TRUE, vapply(split(seq_along(type), type), function(rows) {
    own <- as.character(batch[rows])
    if (length(rows) < 20 || all(own == own[1])) return(NA)
    near <- neighbours(x[rows, ])
    chance <- 1 - (table(own)[own[near$probes]] - 1) / (length(own) - 1)
    min(1, mean(own[near$found] != own[near$probes]) / mean(chance))
  }, 0))
}

# The share of neighbours of the same type, averaged over types.
# With `batch`, they come from other batches only.
purity <- function(x, type, batch = seq_along(type)) {
  cost <- ot_cost(x, x)
  cost[outer(batch, batch, `==`)] <- Inf
  same <- matrix(type[apply(cost, 2, order)[1:15, ]], 15) == rep(type, each = 15)
  mean(tapply(colMeans(same), type, mean), na.rm = TRUE)
}

race <- function(task, peer, ours, theirs, measure_name, quality) {
  runs <- list(measure(ours), measure(theirs))
  record(data.frame(
    task, peer, seconds = runs[[1]]$seconds, peer_seconds = runs[[2]]$seconds,
    ratio = runs[[2]]$seconds / runs[[1]]$seconds, measure = measure_name,
    quality = quality(runs[[1]]$value), peer_quality = quality(runs[[2]]$value)
  ), "batches-speed")
}

parts <- list(
  harmony = function() {
    data <- cells(1e5, 25, 8)
    race(
      "100,000 x 25 in 8 batches", "Harmony 2", function() ot_correct(data$x, data$batch),
      function() harmony(data$x, data$batch), "mixing", function(x) mixing(x, data$batch, data$type)
    )
  },
  combat = function() {
    data <- arrays(300, 20000, 3)
    by_gene <- t(data$x)
    error <- function(x) {
      if (nrow(x) > ncol(x)) x <- t(x)
      sqrt(mean(scale(x - data$clean, scale = FALSE)^2))
    }
    race(
      "300 x 20,000 in 3 batches", "ComBat", function() ot_correct(data$x, data$batch),
      function() quiet(sva::ComBat(by_gene, data$batch)), "error", error
    )
  },
  growth = function() {
    record(do.call(rbind, lapply(c(25e4, 5e5, 1e6), function(rows) {
      found <- in_fresh_process("batches.R", "size", format(rows, scientific = FALSE))
      data.frame(rows, columns = 30, batches = 100, seconds = found[1], peak_megabytes = found[2])
    })), "batches-growth")
  },
  real = function() {
    record(do.call(rbind, lapply(c("pbmc", "pancreas", "cytometry", "gas_drift"), function(name) {
      set.seed(1)
      domains <- ot_dataset(name)
      x <- do.call(rbind, lapply(domains, function(domain) as.matrix(domain$x)))
      if (name == "gas_drift") x <- scale(x)[, ]
      rows <- sample(nrow(x), min(nrow(x), 2500))
      x <- x[rows, ]
      batch <- rep(seq_along(domains), vapply(domains, function(domain) nrow(domain$x), 0))[rows]
      type <- unlist(lapply(domains, function(domain) as.character(domain$labels)))[rows]
      results <- lapply(list(
        uncorrected = x, otadapt = ot_correct(x, batch), ComBat = combat(x, batch),
        Harmony = harmony(components(x), batch)
      ), components)
      data.frame(
        data = name, method = names(results), mixing = vapply(results, mixing, 0, batch, type),
        purity = vapply(results, purity, 0, type), across = vapply(results, purity, 0, type, batch)
      )
    })), "batches-real")
  },
  bladder = function() {
    loaded <- new.env()
    data("bladderdata", package = "bladderbatch", envir = loaded)
    x <- t(Biobase::exprs(loaded$bladderEset))
    cancer <- loaded$bladderEset$cancer
    batch <- factor(loaded$bladderEset$batch)
    changes <- function(x, formula) c(limma::lmFit(t(x), model.matrix(formula))$coefficients[, 2:3])
    tied <- function(x) {
      fit <- limma::eBayes(limma::lmFit(t(x), model.matrix(~ cancer + batch)))
      sum(limma::topTable(fit, 4:7, number = Inf)$adj.P.Val < 0.05)
    }
    wanted <- changes(x, ~ cancer + batch)
    results <- list(
      uncorrected = x, otadapt = ot_correct(x, batch, keep = ~cancer),
      ComBat = combat(x, batch, model.matrix(~cancer))
    )
    record(data.frame(
      method = names(results),
      slope = vapply(results, function(x) coef(lm(changes(x, ~cancer) ~ wanted))[[2]], 0),
      probes_tied_to_batch = vapply(results, tied, 0L)
    ), "batches-bladder")
  }
)

if (identical(chosen[1], "size")) {
  # The peak is that of the whole process, with the data and the result.
  data <- cells(as.numeric(chosen[2]), 30, 100)
  invisible(gc())
  cat("5", file = "/proc/self/clear_refs")
  cat(timed(function() ot_correct(data$x, data$batch))$seconds, process_megabytes("VmHWM"))
} else {
  for (part in if (length(chosen) > 0) chosen else names(parts)) parts[[part]]()
}
