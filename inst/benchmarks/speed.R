# Times otadapt beside POT, in turn and on the same input. A time counts only if the result is as
# good as the peer's, which is checked here from the results themselves.
# Usage: Rscript speed.R [work ...]
#        Rscript speed.R --alone    repeats our side of the recorded runs, to try another BLAS
source("common.R")
source("contests.R")

contest_for <- function(work, task) works[[work]][[1]](load_task(task))

takes_control <- function(contest) length(formals(contest$ours)) > 0

our_call <- function(contest, iterations) {
  force(contest)
  if (is.na(iterations)) {
    return(contest$ours)
  }
  function() suppressWarnings(contest$ours(ot_control(tol_gap = 1e-9, max_iter = iterations)))
}

score_of <- function(contest, value) {
  contest$score(
    if (is.null(contest$unpack)) list(plan = as.matrix(value)) else contest$unpack(value)
  )
}

iterations_needed <- function(contest, peer_score) {
  for (limit in c(4, 24, 100)) {
    trace <- our_call(contest, limit)()$trace
    good <- contest$good(trace$objective, peer_score)
    if (any(good)) {
      return(which.max(good))
    }
  }
  stop("The peer's objective, ", peer_score, ", was not reached: ", min(trace$objective))
}

time_ours <- function(contest, iterations, peer_score) {
  ours <- measure(our_call(contest, iterations))
  ours$score <- score_of(contest, ours$value)
  if (!contest$good(ours$score, peer_score)) stop(ours$score, " against the peer's ", peer_score)
  ours
}

run_contest <- function(work, task) {
  contest <- contest_for(work, task)
  theirs <- contest$theirs()
  peer_score <- contest$score(theirs)
  iterations <- if (takes_control(contest)) iterations_needed(contest, peer_score) else NA
  ours <- time_ours(contest, iterations, peer_score)
  has_default <- takes_control(contest) && is.call(formals(contest$ours)$control)
  data.frame(
    work, task,
    seconds = ours$seconds, peer_seconds = theirs$seconds, ratio = theirs$seconds / ours$seconds,
    iterations,
    default_seconds = if (has_default) time_ours(contest, NA, peer_score)$seconds else NA,
    megabytes = in_fresh_process("speed.R", "--memory", work, task, iterations),
    peer_megabytes = theirs$megabytes, score = ours$score, peer_score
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
for (work in if (length(chosen) > 0) chosen else names(works)) {
  rows <- do.call(rbind, lapply(works[[work]][[2]], run_contest, work = work))
  record(rows, "speed")
  cat("Geometric mean of the ratios:", signif(geometric_mean(rows$ratio), 3), "\n\n")
}
