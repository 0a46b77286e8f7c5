# What the vignettes share: chunk options, colours, and tables of recorded or published figures.
library(otadapt)
knitr::opts_chunk$set(
  collapse = TRUE, comment = "#>", fig.width = 7, fig.height = 3.6, dpi = 96, fig.cap = "",
  tidy_axes = TRUE, dev.args = list(pointsize = 10)
)
knitr::knit_hooks$set(tidy_axes = function(before) {
  if (before) {
    par(mar = c(3.6, 3.8, 2, 0.6), mgp = c(2.3, 0.7, 0), bty = "l", font.main = 1, cex.main = 1.1)
  }
  NULL
})
# Pictures with a palette are a third of the size, which keeps the package within CRAN's limit.
if (nzchar(Sys.which("pngquant"))) {
  knitr::knit_hooks$set(pngquant = knitr::hook_pngquant)
  knitr::opts_chunk$set(pngquant = "--speed=1 64")
}
options(cli.progress_show_after = Inf, knitr.kable.NA = "", width = 85)

# Okabe and Ito's, which can be told apart with any common colour blindness.
colours <- unname(palette.colors(8, "Okabe-Ito"))[c(6, 2, 4, 8, 3, 7, 1)]

benchmark_file <- function(...) system.file("benchmarks", ..., package = "otadapt", mustWork = TRUE)

figures_in <- function(folder, name, ...) {
  read.csv(benchmark_file(folder, paste0(name, ".csv")), check.names = FALSE, ...)
}

recorded <- function(name) figures_in("results", name)

published <- function(name) as.matrix(figures_in("published", name, row.names = 1))

geometric_mean <- function(x) exp(mean(log(x), na.rm = TRUE))

rounded <- function(x, digits = 3) {
  ifelse(is.na(x), NA, sub("[.]$", "", formatC(signif(x, digits), digits, 1, "fg", flag = "#")))
}

show <- function(table, names = colnames(table), digits = 3) {
  numeric <- vapply(table, is.numeric, NA)
  fractional <- vapply(table, is.double, NA)
  table[numeric & !fractional] <- lapply(table[numeric & !fractional], format, scientific = FALSE)
  table[fractional] <- lapply(table[fractional], rounded, digits)
  knitr::kable(table, col.names = names, row.names = FALSE, align = ifelse(numeric, "r", "l"))
}

# Each of our figures, with the paper's in brackets.
show_beside <- function(ours, theirs, decimals = 1, names = colnames(ours)) {
  theirs <- theirs[rownames(ours), colnames(ours), drop = FALSE]
  ours[] <- sprintf("%.*f&nbsp;(%.*f)", decimals, ours, decimals, theirs)
  rownames(ours) <- sub("->", "&rarr;", rownames(ours))
  knitr::kable(ours, col.names = names, align = "r")
}

# Runs `work` on each item, side by side and each under a seed of its own.
over <- function(items, work) {
  results <- parallel::mcMap(function(item, seed) {
    set.seed(seed)
    work(item)
  }, items, seq_along(items), mc.cores = ot_threads(), mc.preschedule = FALSE)
  for (result in results) if (!is.numeric(result)) stop("A job failed: ", result)
  simplify2array(results)
}
