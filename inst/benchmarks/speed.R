# Times otadapt beside POT, in turn and on the same input. A time counts only if the result is as
# good as the peer's, which is checked here from the plans themselves.
# Usage: Rscript speed.R [--alone] [work ...]     With --alone, only otadapt runs.
source("common.R")

marginal_error <- function(plan) {
  sum(abs(rowSums(plan) - 1 / nrow(plan))) + sum(abs(colSums(plan) - 1 / ncol(plan)))
}

# A contest is our call, the peer's, and a `score` of either result, in which lower is better.
# Ours must be `good` given both scores.
exact <- function(task) {
  cost <- unit_cost(task)
  list(
    ours = function() ot_solve(cost),
    theirs = function() peer("exact", cost = cost),
    score = function(result) sum(result$plan * cost) + (marginal_error(result$plan) > 1e-10),
    good = function(ours, theirs) abs(ours - theirs) <= 1e-10
  )
}

sinkhorn <- function(entropy) {
  function(task) {
    cost <- unit_cost(task)
    list(
      ours = function() ot_solve(cost, entropy = entropy),
      theirs = function() peer("sinkhorn", cost = cost, entropy = entropy),
      score = function(result) marginal_error(result$plan),
      good = function(ours, theirs) ours <= 1e-8
    )
  }
}

all_tasks <- c("C->A", "U->M", "P1->P2", "cytometry", "Gaussian")
works <- list(
  exact = list(exact, all_tasks),
  sinkhorn_0.01 = list(sinkhorn(0.01), all_tasks),
  sinkhorn_0.001 = list(sinkhorn(0.001), all_tasks)
)

run_contest <- function(work, task, alone) {
  contest <- works[[work]][[1]](load_task(task))
  ours <- measure(contest$ours)
  megabytes <- in_fresh_process("speed.R", "--memory", work, task)
  row <- data.frame(work, task, seconds = ours$seconds, megabytes)
  if (alone) {
    return(row)
  }
  theirs <- contest$theirs()
  score <- contest$score(list(plan = as.matrix(ours$value)))
  peer_score <- contest$score(theirs)
  if (!contest$good(score, peer_score)) stop(
    work, " on ", task, ": ", score, " against ", peer_score
  )
  cbind(
    row,
    peer_seconds = theirs$seconds, peer_megabytes = theirs$megabytes,
    ratio = theirs$seconds / ours$seconds, score, peer_score
  )
}

if ("--memory" %in% chosen) {
  contest <- works[[chosen[2]]][[1]](load_task(chosen[3]))
  cat(added_megabytes(contest$ours))
  quit()
}
alone <- "--alone" %in% chosen
chosen <- setdiff(chosen, "--alone")
cat("BLAS:", extSoftVersion()[["BLAS"]], "\nThreads:", ot_threads(), "\n")
for (work in if (length(chosen) > 0) chosen else names(works)) {
  rows <- do.call(rbind, lapply(works[[work]][[2]], run_contest, work = work, alone = alone))
  record(rows, if (alone) "speed-alone" else "speed")
  if (!alone) cat("Geometric mean of the ratios:", signif(geometric_mean(rows$ratio), 3), "\n\n")
}
