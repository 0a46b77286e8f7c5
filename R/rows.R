# Choosing and comparing rows in ways that do not depend on their order.

# A number for each row that depends on its values alone. It orders rows whatever order they came
# in.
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
