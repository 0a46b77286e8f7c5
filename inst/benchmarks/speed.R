# Times the solvers beside POT, on real data.
# Usage: Rscript speed.R [work ...]
#        Rscript speed.R --alone    repeats our side of the recorded runs, to try another BLAS
source("common.R")
source("contests.R")
source("race.R")

all_tasks <- c("C->A", "U->M", "P1->P2", "cytometry", "Gaussian")
tasks_of <- function(work) if (grepl("exact|sinkhorn", work)) all_tasks else all_tasks[1:2]

contest_for <- function(work, task) contests[[work]](load_task(task))

run_contest <- function(task, work) {
  contest <- contest_for(work, task)
  row <- race(contest)
  stopifnot(!is.na(row$ratio))
  data.frame(
    work, task, row,
    default_seconds = if (takes_control(contest)) measure(contest$ours)$seconds else NA,
    megabytes = in_fresh_process("speed.R", "--memory", work, task, row$iterations)
  )
}

if ("--memory" %in% chosen) {
  run <- our_call(contest_for(chosen[2], chosen[3]), type.convert(chosen[4], as.is = TRUE))
  cat(added_megabytes(run))
  quit()
}
cat("BLAS:", extSoftVersion()[["BLAS"]], "\nThreads:", ot_threads(), "\n")
if ("--alone" %in% chosen) {
  rows <- read.csv("results/speed.csv")
  rows$seconds <- mapply(function(work, task, iterations) {
    measure(our_call(contest_for(work, task), iterations))$seconds
  }, rows$work, rows$task, rows$iterations)
  record(rows[c("work", "task", "seconds")], "speed-reference-blas")
  quit()
}
for (work in if (length(chosen) > 0) chosen else names(contests)) {
  rows <- do.call(rbind, lapply(tasks_of(work), run_contest, work = work))
  record(rows, "speed")
  cat("Geometric mean of the ratios:", signif(geometric_mean(rows$ratio), 3), "\n\n")
}
