# Choosing and comparing rows in ways that do not depend on their order.

# A number for each row that depends on its values alone. It can sort them whatever their order.
row_keys <- function(x) {
  .Call(ffi_row_keys, list(x = x), NULL)
}

# Up to `count` rows, evenly spaced in weight along the order of their keys. Heavy rows may recur.
spaced_rows <- function(x, weights, count) {
  order <- order(row_keys(x))
  order <- order[weights[order] > 0]
  levels <- (seq_len(count) - 0.4142) / count
  order[findInterval(levels, cumsum(weights[order]) / sum(weights)) + 1L]
}

# For each row, the first row that is equal to it.
first_equal_row <- function(x) {
  keys <- row_keys(x)
  first <- match(keys, keys)
  later <- which(first != seq_along(first))
  differs <- later[rowSums(x[later, , drop = FALSE] != x[first[later], , drop = FALSE]) > 0]
  first[differs] <- differs
  first
}

# All rows that have weight or, if they are too many, a spaced sample of them.
thin <- function(x, weights, most = 1000L) {
  rows <- which(weights > 0)
  if (length(rows) <= most) {
    return(list(rows = rows, weights = weights[rows]))
  }
  list(rows = spaced_rows(x, weights, most), weights = rep(1 / most, most))
}

# The same, keeping at least 50 rows of each class, or all of a smaller one. The weights keep the
# classes' shares.
thin_classes <- function(x, labels, weights, most) {
  rows <- which(weights > 0)
  if (length(rows) > most) {
    parts <- lapply(split(rows, labels[rows], drop = TRUE), function(members) {
      count <- max(50L, ceiling(most * sum(weights[members]) / sum(weights)))
      kept <- thin(x[members, , drop = FALSE], weights[members], count)
      cbind(members[kept$rows], normalise(kept$weights) * sum(weights[members]))
    })
    parts <- do.call(rbind, parts)
    weights <- drop(rowsum(parts[, 2L], parts[, 1L]))
    return(list(rows = sort(unique(as.integer(parts[, 1L]))), weights = unname(normalise(weights))))
  }
  list(rows = rows, weights = normalise(weights[rows]))
}

# Stratified folds that look random, but depend only on the rows' values and on `draw`.
dealt_folds <- function(x, classes, count, draw = 1L) {
  place <- rank(row_keys(x), ties.method = "first")
  # Classes are ordered by their first row in that ranking, so that their names do not matter.
  group <- if (is.null(classes)) 0 * place else stats::ave(place, classes, FUN = min)
  order(order(group, sin(place^2 + 1000 * draw * place))) %% count + 1L
}

# Without names, and without a copy if the rows are all there are.
take_rows <- function(x, rows) {
  if (length(rows) != nrow(x) || is.unsorted(rows, strictly = TRUE)) x <- x[rows, , drop = FALSE]
  if (!is.null(dimnames(x))) dimnames(x) <- NULL
  x
}
