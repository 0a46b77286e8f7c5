# What the benchmarks share: the tasks, the clock, and the way to the Python peer.
# Run the benchmarks from this folder, on Linux.
library(otadapt)
`%||%` <- rlang::`%||%`
options(cli.progress_show_after = Inf, width = 150)

chosen <- commandArgs(trailingOnly = TRUE)

# Source, target and source labels of a pair of domains.
pair_of <- function(data, from, to, rows = NULL) {
  pick <- function(domain, count) {
    keep <- if (is.null(count)) TRUE else sample(nrow(domain$x), count)
    list(x = domain$x[keep, ], labels = domain$labels[keep])
  }
  source <- pick(data[[from]], rows[1])
  target <- pick(data[[to]], rows[2])
  list(x = source$x, y = target$x, labels = source$labels, truth = target$labels)
}

load_task <- function(name) {
  set.seed(1)
  switch(name,
    "C->A" = pair_of(ot_dataset("office_caltech", TRUE), "caltech", "amazon"),
    "U->M" = pair_of(ot_dataset("digits"), "usps", "mnist"),
    "P1->P2" = pair_of(ot_dataset("pie", TRUE), "P1", "P2"),
    "cytometry" = pair_of(ot_dataset("cytometry"), 1, 2, c(4000, 4200)),
    "Gaussian" = list(
      x = matrix(rnorm(8000), ncol = 2),
      y = matrix(rnorm(8000), ncol = 2) %*% rbind(c(1, 0.3), c(0.3, 1.5)) + 1
    )
  )
}

unit_cost <- function(task) {
  cost <- task$cost %||% ot_cost(task$x, task$y)
  cost / max(cost)
}

process_megabytes <- function(field) {
  line <- grep(field, readLines("/proc/self/status"), value = TRUE)
  as.numeric(gsub("\\D", "", line)) * 1024 / 1e6
}

# The memory that a run adds at its peak.
added_megabytes <- function(run) {
  gc()
  cat("5", file = "/proc/self/clear_refs")
  before <- process_megabytes("VmRSS")
  run()
  process_megabytes("VmHWM") - before
}

# Runs a script in a process whose allocator returns freed memory at once, so that none is reused
# unseen, and reads the numbers that it prints.
in_fresh_process <- function(...) {
  output <- system2(
    file.path(R.home("bin"), "Rscript"), shQuote(c(...)),
    stdout = TRUE, env = "MALLOC_MMAP_THRESHOLD_=65536 MALLOC_TRIM_THRESHOLD_=0"
  )
  scan(text = output, quiet = TRUE)
}

timed <- function(run) {
  started <- as.numeric(Sys.time())
  value <- run()
  list(value = value, seconds = as.numeric(Sys.time()) - started)
}

# The median of up to 7 runs, stopping after 5 seconds. A quick call instead takes the mean of up to
# 1000 runs, or half a second of them, so that it pays for its garbage.
measure <- function(run) {
  times <- NULL
  while ((length(times) < 7 && sum(times) < 5) || (length(times) < 1000 && sum(times) < 0.5)) {
    last <- timed(run)
    times <- c(times, last$seconds)
  }
  list(value = last$value, seconds = if (length(times) > 7) mean(times) else median(times))
}

# Runs a function of peer.py, which measures in the same way. Matrices travel as files. The result
# is NULL if the peer outlasts the option `peer_patience`, in seconds.
peer <- function(work, ...) {
  folder <- tempfile()
  dir.create(folder)
  on.exit(unlink(folder, recursive = TRUE))
  inputs <- Filter(Negate(is.null), list(...))
  for (name in names(inputs)) {
    value <- as.matrix(inputs[[name]])
    writeBin(as.double(c(dim(value), value)), file.path(folder, paste0(name, ".in")))
  }
  status <- suppressWarnings(system2(
    Sys.getenv("PYTHON", "python3"), shQuote(c("peer.py", work, folder)),
    timeout = getOption("peer_patience", 0)
  ))
  if (status == 124) {
    return(NULL)
  }
  if (status != 0) stop("The peer failed. PYTHON must name a Python with POT 0.9.6 or later.")
  files <- list.files(folder, "[.]out$", full.names = TRUE)
  lapply(setNames(files, sub("[.]out$", "", basename(files))), function(file) {
    numbers <- readBin(file, "double", file.size(file) / 8)
    drop(matrix(numbers[-(1:2)], numbers[1], numbers[2]))
  })
}

# Replaces the rows of the results file that share a value of the first column with `rows`.
record <- function(rows, name) {
  numeric <- vapply(rows, is.double, NA)
  rows[numeric] <- lapply(rows[numeric], signif, 4)
  print(rows, row.names = FALSE)
  file <- file.path("results", paste0(name, ".csv"))
  if (file.exists(file)) {
    old <- read.csv(file, check.names = FALSE)
    rows <- rbind(old[!old[[1]] %in% rows[[1]], ], rows)
  }
  write.csv(rows, file, row.names = FALSE)
}

geometric_mean <- function(x) exp(mean(log(x)))
