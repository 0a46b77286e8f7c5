# The tasks and the methods of Table 3 in Courty et al. (2017), for its vignette and its timings.

# A list of tasks, named as in the paper. Digits are scaled to unit length, as faces are.
paper_tasks <- function() {
  digits <- lapply(ot_dataset("digits"), function(domain) {
    replace(domain, "x", list(domain$x / sqrt(rowSums(domain$x^2))))
  })
  office <- ot_dataset("office_caltech", preprocess = TRUE)
  families <- list(
    Digits = setNames(digits, c("U", "M")), PIE = ot_dataset("pie", preprocess = TRUE),
    Office = setNames(office, c("A", "C", "D", "W"))
  )
  tasks <- list()
  for (family in names(families)) {
    domains <- families[[family]]
    for (from in names(domains)) {
      for (to in setdiff(names(domains), from)) {
        tasks[[paste0(from, "->", to)]] <- list(
          family = family, x = domains[[from]]$x, labels = domains[[from]]$labels,
          y = domains[[to]]$x, truth = domains[[to]]$labels, per_class = if (from == "D") 8 else 20
        )
      }
    }
  }
  tasks
}

rows_per_class <- function(labels, count) {
  unlist(lapply(split(seq_along(labels), labels), function(rows) {
    rows[sample.int(length(rows), min(count, length(rows)))]
  }))
}

with_sampled_source <- function(task) {
  rows <- rows_per_class(task$labels, task$per_class)
  replace(task, c("x", "labels"), list(task$x[rows, ], task$labels[rows]))
}

# A list of parameters for each candidate. The Laplacian's weight follows the data's units.
paper_grid <- function(method, task) {
  grid <- switch(method,
    sinkhorn = list(entropy = c(0.001, 0.003, 0.01, 0.03, 0.1)),
    group_lasso = list(entropy = c(0.003, 0.01), eta = c(0.1, 1, 10)),
    lpl1 = list(entropy = c(0.01, 0.03, 0.1), eta = c(0.01, 0.1)),
    laplacian = list(entropy = c(0.001, 0.01, 0.03), eta = c(10, 100) / sum(apply(task$y, 2, var)))
  )
  if (is.null(grid)) list(list()) else .mapply(list, expand.grid(grid), NULL)
}

# Penalised fits stop after 10 iterations, as the paper's do.
paper_fit <- function(task, method, parameters, metric = "euclidean", ...) {
  control <- ot_control(max_iter = if (!is.null(parameters$eta)) 10)
  options <- list(metric = metric, scale = "none", cost_scale = "max", control = control, ...)
  suppressWarnings(
    do.call(ot_adapt, c(list(task$x, task$y, task$labels, method), parameters, options)),
    classes = "otadapt_warning_convergence"
  )
}
