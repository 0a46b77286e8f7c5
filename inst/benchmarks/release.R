# Large problems beside the last release, or on one thread beside two. Each has its own process.
# Usage: Rscript release.R LIBRARY    where LIBRARY holds the release
#        Rscript release.R --threads
source("common.R")

seconds <- function(code) system.time(code)[["elapsed"]]

gaussian_seconds <- function(rows, columns) {
  x <- matrix(rnorm(rows * columns), rows)
  y <- 1.5 * matrix(rnorm(rows * columns), rows) + 1
  seconds(stopifnot(ot_solve(ot_cost(x, y, lazy = TRUE))$converged))
}

jobs <- list(
  cytometry = function() {
    task <- pair_of(ot_dataset("cytometry"), 1, 2)
    fitting <- seconds(fit <- ot_adapt(task$x, task$y, task$labels, "sinkhorn"))
    many <- task$y[sample(nrow(task$y), 1e6, TRUE), ] + rnorm(7e6, sd = 20)
    c(fitting, seconds(ot_transform(fit, many, to = "source")))
  },
  plane = function() gaussian_seconds(1e5, 2),
  wide = function() gaussian_seconds(2e4, 50)
)
work <- c(
  "Sinkhorn on the whole cytometry pair", "A million rows through its map",
  "Exact, 100,000 a side in 2 columns", "Exact, 20,000 a side in 50 columns"
)

if (chosen[1] == "--job") {
  set.seed(1)
  cat(jobs[[chosen[2]]]())
  quit()
}

# The times of all the work, with these environment variables.
times_under <- function(...) {
  withr::with_envvar(c(...), unlist(lapply(names(jobs), function(job) {
    output <- system2(file.path(R.home("bin"), "Rscript"), c("release.R", "--job", job), TRUE)
    scan(text = output, quiet = TRUE)
  })))
}

now <- times_under(OMP_NUM_THREADS = 2)
if (chosen[1] == "--threads") {
  one <- times_under(OMP_NUM_THREADS = 1)
  record(data.frame(work, two = now, one, ratio = one / now), "threads")
} else {
  before <- times_under(OMP_NUM_THREADS = 2, R_LIBS = chosen[1])
  record(data.frame(work, seconds = now, release_seconds = before, ratio = before / now), "release")
}
