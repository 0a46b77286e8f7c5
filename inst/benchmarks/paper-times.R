# Figure 5 and Table II of the supplement to Courty et al. (2017), on this machine.
source("common.R")
source("protocol.R")
tasks <- paper_tasks()

# The labels 2 and 3 stand for the digits 1 and 2.
digits <- tasks[["U->M"]]
rows <- digits$labels %in% 2:3
cost <- ot_cost(digits$x[rows, ], digits$y[digits$truth %in% 2:3, ])
trace_of <- function(algorithm, max_iter) {
  control <- ot_control(tol_gap = 1e-10, max_iter = max_iter, algorithm = algorithm)
  penalty <- pen_group_lasso(digits$labels[rows], 0.3)
  suppressWarnings(measure(function() {
    ot_solve(cost / max(cost), entropy = 0.01, penalty = penalty, control = control)
  }))$value$trace
}
optimum <- min(trace_of("generalised", 500)$objective)
record(do.call(rbind, lapply(c("generalised", "classical"), function(algorithm) {
  trace <- trace_of(algorithm, 50)
  data.frame(algorithm, trace[c("iteration", "seconds")], excess = trace$objective / optimum - 1)
})), "convergence")

parameters_for <- function(task) {
  variance <- sum(apply(task$y, 2, var))
  list(
    exact = list(), sinkhorn = list(entropy = 0.01), group_lasso = list(entropy = 0.01, eta = 1),
    laplacian = list(entropy = 0.01, eta = 10 / variance)
  )
}
seconds <- t(sapply(tasks, function(task) {
  parameters <- parameters_for(task)
  sapply(names(parameters), function(method) {
    timed(function() paper_fit(task, method, parameters[[method]]))$seconds
  })
}))
record(
  data.frame(task = names(tasks), family = sapply(tasks, `[[`, "family"), seconds), "paper-times"
)
