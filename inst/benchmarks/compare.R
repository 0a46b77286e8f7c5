# Times the divergence, the sliced distance, partial transport and the barycentre beside POT.
# Usage: Rscript compare.R [work ...] [task ...]
#        Rscript compare.R samples [measure ...] [count]    only all pairs of many samples
source("common.R")
source("race.R")

cytometry <- lapply(ot_dataset("cytometry"), `[[`, "x")

# Samples of the two patients in turn.
cell_samples <- function(count, cells) {
  lapply(rep_len(unname(cytometry), count), function(x) x[sample(nrow(x), cells), ] / 1000)
}

gaussian_samples <- function(count, rows, columns) {
  replicate(count, simplify = FALSE, {
    shape <- diag(columns) + rnorm(columns^2, sd = 0.3 / sqrt(columns))
    sweep(matrix(rnorm(rows * columns), rows) %*% shape, 2, rnorm(columns, sd = 0.5), "+")
  })
}

# A task is a list of clouds. Work on a pair takes the first two.
tasks <- list(
  "100 x 5" = function() gaussian_samples(5, 100, 5),
  "500 cells" = function() cell_samples(5, 500),
  "2000 cells" = function() cell_samples(5, 2000),
  "2000 x 2" = function() gaussian_samples(5, 2000, 2),
  "C->A" = function() load_task("C->A")[c("x", "y")],
  "cytometry" = function() load_task("cytometry")[c("x", "y")],
  "Gaussian" = function() load_task("Gaussian")[c("x", "y")],
  "all cells" = function() cytometry
)

# As in speed.R, the entropy is a share of the largest cost.
entropy_for <- function(clouds) 0.01 * max(ot_cost(clouds[[1]], clouds[[2]]))

same_value <- function(ours, theirs, tolerance) {
  list(
    ours = ours, theirs = theirs, unpack = function(value) list(value = value),
    score = function(result) sum(result$value),
    good = function(ours, theirs) abs(ours / theirs - 1) <= tolerance
  )
}

# The directions that ot_distance() draws after set.seed(1).
directions_for <- function(clouds) {
  set.seed(1)
  otadapt:::random_directions(ncol(clouds[[1]]), 100, NULL)
}

seeded_slices <- function(...) {
  set.seed(1)
  ot_distance(..., slices = 100)
}

partial <- function(clouds, entropy, tolerance) {
  cost <- unit_cost(list(x = clouds[[1]], y = clouds[[2]]))
  faults <- function(plan) {
    abs(sum(plan) - 0.8) + sum(pmax(rowSums(plan) - 1 / nrow(plan), 0)) +
      sum(pmax(colSums(plan) - 1 / ncol(plan), 0))
  }
  list(
    ours = function() ot_solve(cost, entropy = entropy, mass = 0.8),
    theirs = function() {
      work <- if (entropy > 0) "entropic_partial" else "partial"
      peer(work, cost = cost, mass = 0.8, entropy = if (entropy > 0) entropy)
    },
    score = function(result) sum(result$plan * cost) + (faults(result$plan) > 1e-4),
    good = function(ours, theirs) abs(ours / theirs - 1) <= tolerance
  )
}

peer_pairs <- function(clouds, ...) {
  function() peer("all_pairs", x = do.call(rbind, clouds), count = length(clouds), ...)
}

contests <- list(
  divergence = function(clouds, x = clouds[[1]], y = clouds[[2]]) {
    entropy <- entropy_for(clouds)
    same_value(
      function() ot_distance(x, y, entropy = entropy),
      function() peer("divergence", x = x, y = y, entropy = entropy), 1e-4
    )
  },
  sliced = function(clouds, x = clouds[[1]], y = clouds[[2]]) {
    same_value(
      function() seeded_slices(x, y),
      function() peer("sliced", x = x, y = y, directions = directions_for(clouds)), 1e-10
    )
  },
  partial = function(clouds) partial(clouds, 0, 1e-10),
  entropic_partial = function(clouds) partial(clouds, 0.01, 1e-4),
  # Both start from the same points. Local minima differ, so ours may be a little higher or lower.
  barycentre = function(clouds, init = clouds[[1]][seq_len(nrow(clouds[[1]]) / 2), ]) {
    list(
      ours = function() ot_barycentre(clouds, init = init),
      theirs = function() {
        peer("barycentre", x = do.call(rbind, clouds), count = length(clouds), init = init)
      },
      unpack = function(value) list(value = value),
      score = function(result) mean(vapply(clouds, ot_distance, 0, y = result$value)^2),
      good = function(ours, theirs) ours <= theirs
    )
  },
  exact_pairs = function(clouds) {
    same_value(function() ot_distance(clouds), peer_pairs(clouds), 1e-10)
  },
  divergence_pairs = function(clouds) {
    entropy <- entropy_for(clouds)
    same_value(
      function() ot_distance(clouds, entropy = entropy), peer_pairs(clouds, entropy = entropy), 1e-3
    )
  },
  sliced_pairs = function(clouds) {
    same_value(
      function() seeded_slices(clouds), peer_pairs(clouds, directions = directions_for(clouds)),
      1e-10
    )
  }
)

# POT's entropic partial solver takes time in proportion to the cube of the rows.
tasks_of <- function(work) {
  switch(work,
    divergence = ,
    partial = c("100 x 5", "500 cells", "C->A", "cytometry", "Gaussian"),
    sliced = c("100 x 5", "500 cells", "C->A", "cytometry", "Gaussian", "all cells"),
    entropic_partial = c("100 x 5", "500 cells", "C->A"),
    barycentre = c("100 x 5", "500 cells", "2000 cells", "2000 x 2"),
    c("100 x 5", "2000 cells")
  )
}

among_chosen <- function(all) if (any(all %in% chosen)) intersect(all, chosen) else all

time_samples <- function(measure, count) {
  set.seed(1)
  clouds <- cell_samples(count, 2000)
  entropy <- if (measure == "divergence") entropy_for(clouds) else 0
  slices <- if (measure == "sliced") 100
  times <- system.time(ot_distance(clouds, entropy = entropy, slices = slices))
  data.frame(
    measure,
    samples = count, seconds = times[[3]], cores_busy = sum(times[1:2]) / times[[3]]
  )
}

if (length(chosen) == 0 || "samples" %in% chosen) {
  for (distance in among_chosen(c("exact", "divergence", "sliced"))) {
    count <- as.integer(c(grep("^[0-9]+$", chosen, value = TRUE), 100)[1])
    record(time_samples(distance, count), "compare-samples")
  }
  if (length(chosen) > 0) quit()
}
for (work in among_chosen(names(contests))) {
  for (task in among_chosen(tasks_of(work))) {
    set.seed(1)
    row <- race(contests[[work]](tasks[[task]]()))
    kept <- c("seconds", "peer_seconds", "ratio", "score", "peer_score")
    record(data.frame(run = paste(work, task), work, task, row[kept]), "compare")
  }
}
