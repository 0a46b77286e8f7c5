# What each saved object gives for `rows`. It runs in a new process too, so it uses only exports.
saved_outputs <- function(objects, rows) {
  lapply(objects, function(object) {
    utils::capture.output(print(object))
    switch(utils::tail(class(object), 1),
      ot_plan = as.matrix(object),
      ot_map = predict(object, rows),
      ot_correction = list(ot_transform(object), ot_transform(object, rows)),
      list(
        augment(object), augment(object, rows), ot_transform(object, rows, to = "source"),
        ot_transform(object, rows, to = "target")
      )
    )
  })
}

# A small object of every kind, with every kind of mover and model.
objects_to_save <- function() {
  data <- blobs(15, 12)
  source <- data$source
  target <- cbind(data$target, day = c("mon", "tue"))
  adapt <- function(method, ...) ot_adapt(kind ~ ., source, target, method, ...)
  cost <- ot_cost(data$x, data$y, lazy = TRUE)
  curved <- blobs(120, 120)$source
  objects <- c(lapply(setNames(nm = all_methods), adapt), list(
    batches = adapt("sinkhorn", batch = "day"),
    numeric = ot_adapt(source[1:2], target, source$w),
    curves = ot_adapt(curved[1:2], exp(curved[1:2] / 2)),
    tuned = ot_tune(kind ~ ., source, target, "gaussian"),
    paired = ot_adapt(source[1:3], target, pairs = cbind(1:6, 1:6)),
    correction = ot_correction(target[-4], "day"),
    exact_plan = ot_solve(cost), entropic_plan = ot_solve(cost, entropy = 1),
    linear = ot_map(data$x, data$y), rbf = ot_map(data$x, data$y, "rbf")
  ))
  rows <- cbind(blobs(4, 4, seed = 2)$target, day = c("mon", "tue"))
  list(objects = objects, rows = rows, outputs = saved_outputs(objects, rows))
}
