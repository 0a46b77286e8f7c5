# Times otadapt alone: every method and export on the odd shapes, under each setting of the machine,
# and at ten times a usual size.
# Usage: Rscript methods.R [defaults] [settings] [growth]
#        Rscript methods.R --alone    times the default setting only, to try another BLAS
source("common.R")
source("odd-tasks.R")

methods <- otadapt:::known_methods()
shapes <- names(odd_tasks)[1:6]
wanted <- function(part) length(chosen) == 0 || part %in% chosen

# The least of a few runs, since there are many calls to time.
least_seconds <- function(run) {
  times <- NULL
  while (length(times) < 50 && sum(times) < 0.1) times <- c(times, timed(run)$seconds)
  min(times)
}

# A fit, with labels for the target and one row moved back.
use <- function(task, method) {
  fit <- ot_adapt(task$x, task$y, task$labels, method)
  list(predict(fit), ot_transform(fit, task$y[1, , drop = FALSE], to = "source"))
}

calls_on <- function(task) {
  c(lapply(setNames(nm = methods), function(method) function() use(task, method)), list(
    ot_cost = function() ot_cost(task$x, task$y),
    ot_distance = function() ot_distance(task$x, task$y),
    ot_tune = function() ot_tune(task$x, task$y, task$labels)
  ))
}

as_frames <- function(task) replace(task, c("x", "y"), lapply(task[c("x", "y")], as.data.frame))

time_shapes <- function(shapes, prepare = identity) {
  sapply(shapes, function(shape) sapply(calls_on(prepare(load_odd_task(shape))), least_seconds))
}

growth_task <- function(grown) {
  set.seed(1)
  size <- c(source = 400, target = 400, columns = 60)
  size[grown] <- 10 * size[grown]
  classes_task(size[["source"]], size[["target"]], size[["columns"]])
}

if ("--growth" %in% chosen) {
  run <- calls_on(growth_task(setdiff(chosen[3], "none")))[[chosen[2]]]
  invisible(use(load_odd_task("100 rows"), "none"))
  cat(added_megabytes(run))
  quit()
}

if (wanted("defaults")) {
  record(
    data.frame(call = names(calls_on(NULL)), time_shapes(shapes), check.names = FALSE), "methods"
  )
}

# Each figure is a geometric mean over all calls and shapes, but for the widest, which is slow.
setting_row <- function(setting, prepare = identity) {
  data.frame(setting, seconds = geometric_mean(time_shapes(shapes[-4], prepare)))
}
if ("--alone" %in% chosen) record(setting_row("reference BLAS"), "settings")
if (wanted("settings")) {
  record(rbind(setting_row("default"), setting_row("data frames", as_frames)), "settings")
  machine <- otadapt:::machine
  start <- machine()
  others <- expand.grid(threads = unique(c(start$threads, 1)), level = start$levels:1)[-1, ]
  for (k in seq_len(nrow(others))) {
    state <- machine(others$threads[k], others$level[k])
    record(setting_row(sprintf("%s, threads: %d", state$simd, state$threads)), "settings")
  }
  invisible(machine(start$threads, start$levels))
}

if (wanted("growth")) {
  sizes <- c("none", "source", "target", "columns")
  seconds <- sapply(sizes, function(grown) {
    sapply(calls_on(growth_task(setdiff(grown, "none"))), least_seconds)
  })
  megabytes <- outer(rownames(seconds), sizes, Vectorize(function(call, grown) {
    in_fresh_process("methods.R", "--growth", call, grown)
  }))
  colnames(megabytes) <- sizes
  record(data.frame(call = rownames(seconds), seconds = seconds, megabytes = megabytes), "growth")
}
