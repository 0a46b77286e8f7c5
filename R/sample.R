# Methods that hold whole plans are fitted on a sample of large domains.

# A smaller pair, for a method that holds about five matrices of the plan's size; NULL if none is
# needed. Neither side is left so long that its own square would be far larger.
dense_sample <- function(pair, longest, call) {
  most <- min(2.5e7, memory_budget(call) / 48)
  size <- c(nrow(pair$x), nrow(pair$y))
  longest <- min(longest, 2 * sqrt(most))
  if (prod(size) <= most && max(size) <= longest) {
    return(NULL)
  }
  counts <- floor(0.9 * pmin(longest, pmax(sqrt(most), most / rev(size))))
  codes <- function(labels, count) if (is.factor(labels)) class_codes(labels) else integer(count)
  source <- thin_classes(pair$x, codes(pair$labels, size[1L]), pair$a, counts[1L])
  target <- thin_classes(pair$y, codes(pair$target_labels, size[2L]), pair$b, counts[2L])
  utils::modifyList(pair, list(
    x = take_rows(pair$x, source$rows), a = source$weights, labels = pair$labels[source$rows],
    y = take_rows(pair$y, target$rows), b = target$weights,
    target_labels = pair$target_labels[target$rows], cost = NULL, init = NULL, plan_suffices = NULL
  ))
}

sample_note <- function(sample) {
  sprintf("Fitted on a sample of %d source and %d target rows.", nrow(sample$x), nrow(sample$y))
}
