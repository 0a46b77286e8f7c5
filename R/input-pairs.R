# Rows that were measured in both domains.

# The `target`, in which `partners` has the source's row number for each paired row.
with_partners <- function(target, source, pairs, call) {
  if (!is.null(source$covariates)) {
    fail("{.arg keep} has no effect with {.arg pairs}, which keep every covariate.", call)
  }
  if (is.data.frame(pairs)) pairs <- as.matrix(pairs)
  if (!is.matrix(pairs) || !is.numeric(pairs) || ncol(pairs) != 2L || nrow(pairs) == 0L) {
    fail(
      "{.arg pairs} must be a two-column matrix of row numbers, not {describe(pairs)}.", call
    )
  }
  sides <- c("source", "target")
  if (setequal(colnames(pairs), sides)) pairs <- pairs[, sides, drop = FALSE]
  places <- Map(function(domain, side, numbers) {
    wrong <- !numbers %in% seq_len(domain$size)
    if (any(wrong)) {
      fail("{.arg pairs} names row {some(numbers[wrong])}, which {.arg {side}} lacks.", call)
    }
    place <- match(numbers, domain$rows)
    replace(place, which(domain$weights[place] == 0), NA)
  }, list(source, target), sides, asplit(pairs, 2L))
  twice <- pairs[duplicated(pairs[, 2L]), 2L]
  if (length(twice) > 0L) fail("{.arg pairs} has target row {some(unique(twice))} twice.", call)
  usable <- !is.na(places[[1L]] + places[[2L]])
  target$partners <- rep(NA_integer_, length(target$rows))
  target$partners[places[[2L]][usable]] <- source$rows[places[[1L]][usable]]
  unpaired <- vapply(batch_positions(target), function(rows) all(is.na(target$partners[rows])), NA)
  if (any(unpaired)) {
    whose <- "the target"
    if (!is.null(target$batch)) whose <- paste("batch", some(names(which(unpaired))))
    fail("{.arg pairs} has no usable row of {whose}.", call)
  }
  target
}
