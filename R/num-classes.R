# Sums over classes. Labels are a factor, in which NA marks an unlabelled row.

factor_from_codes <- function(codes, levels) {
  attributes(codes) <- list(levels = levels, class = "factor")
  codes
}

class_codes <- function(labels) replace(as.integer(labels), is.na(labels), 0L)

class_indicators <- function(labels) {
  indicators <- matrix(0, length(labels), nlevels(labels), dimnames = list(NULL, levels(labels)))
  known <- which(!is.na(labels))
  indicators[cbind(known, as.integer(labels)[known])] <- 1
  indicators
}

class_totals <- function(labels, weights) vapply(split(weights, labels), sum, numeric(1L))

class_shares <- function(labels, weights) proportions(class_totals(labels, weights))

# Row weights that give the labelled rows these class shares. Unlabelled rows keep their weight.
share_weights <- function(labels, weights, shares) {
  totals <- class_totals(labels, weights)
  factors <- (sum(totals) * shares / totals)[as.integer(labels)]
  normalise(weights * replace(factors, !is.finite(factors), 1))
}

reweight_classes <- function(prob, ratio) {
  prob <- prob * by_column(ratio, prob)
  prob / rowSums(prob)
}

row_softmax <- function(scores) .Call(ffi_softmax_rows, list(x = scores), NULL)

# Weighted class means, and the covariance within classes, over blocks of rows. Each block's
# membership has a column for each class.
class_moments <- function(blocks, memberships) {
  total <- function(part) Reduce(`+`, Map(part, blocks, memberships[seq_along(blocks)]))
  totals <- total(function(rows, members) colSums(members))
  means <- total(function(rows, members) multiply(members, rows, TRUE)) / pmax(totals, 1e-300)
  scatter <- total(function(rows, members) multiply(rows * rowSums(members), rows, TRUE)) -
    multiply(means * totals, means, TRUE)
  list(means = means, totals = totals, covariance = scatter / sum(totals))
}

# A row for each column of `members`, which holds weights.
class_means <- function(rows, members) {
  multiply(members, rows, cross = TRUE) / pmax(colSums(members), 1e-300)
}

likeliest <- function(prob) max.col(prob, "first")

# Probabilities of 1 for the likeliest class, and 0 for the others.
hardened <- function(prob) {
  hard <- array(0, dim(prob))
  hard[cbind(seq_len(nrow(prob)), likeliest(prob))] <- 1
  hard
}

# Rows whose class is `known` are certain of it.
with_known_classes <- function(prob, known) {
  rows <- which(!is.na(known))
  if (length(rows) > 0L) prob[rows, ] <- class_indicators(known[rows])
  prob
}
