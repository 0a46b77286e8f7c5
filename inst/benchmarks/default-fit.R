# The time of a default fit beside that of POT's SinkhornLpl1Transport with its defaults, and the
# memory of the class penalties with PIE's 68 classes, in n x m matrices.
source("common.R")

if ("--memory" %in% chosen) {
  task <- load_task("P1->P2")
  cost <- unit_cost(task)
  penalty <- switch(chosen[2],
    group_lasso = pen_group_lasso(task$labels, 0.1),
    lpl1 = pen_lpl1(task$labels, 0.01)
  )
  cat(
    added_megabytes(
      function() ot_solve(cost, entropy = 0.01, penalty = penalty)
    ) / (8e-6 * length(cost))
  )
  quit()
}
penalties <- c("group_lasso", "lpl1")
matrices <- vapply(penalties, function(name) in_fresh_process("default-fit.R", "--memory", name), 0)
record(data.frame(penalty = penalties, matrices), "penalty-memory")

time_pair <- function(data, from, to) {
  task <- pair_of(data, from, to)
  theirs <- peer("lpl1_fit", x = task$x, y = task$y, labels = as.integer(task$labels))$seconds
  ours <- measure(function() {
    suppressWarnings(ot_adapt(task$x, task$y, task$labels), classes = "otadapt_warning_trust")
  })$seconds
  data.frame(
    pair = paste(from, "to", to), seconds = ours, peer_seconds = theirs, ratio = theirs / ours
  )
}
record(do.call(rbind, lapply(list(
  ot_dataset("office_caltech", TRUE), ot_dataset("digits")
), function(data) {
  pairs <- subset(
    expand.grid(from = names(data), to = names(data), stringsAsFactors = FALSE), from != to
  )
  do.call(rbind, Map(time_pair, list(data), pairs$from, pairs$to))
})), "default-fit")
