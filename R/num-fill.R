# Fills missing cells with their conditional means under probabilistic principal components (Tipping
# and Bishop 1999), fitted within batches. A row's result depends on its own cells alone.

# More components than this mostly fit the noise in the cells that are there.
filler_components <- 20L

# Enough rows to find that many components.
filler_rows <- 5000L

# Each round brings the filled cells closer to their conditional means by a constant factor.
filler_rounds <- 25L

# The components are fitted this many times, each on the cells that the last fit filled in.
filler_refits <- 3L

# `x` has NA in its missing cells. A column with no other cell gets the value in `fallback`.
fit_filler <- function(x, batch, fallback = numeric(ncol(x))) {
  seen <- !is.na(x)
  known <- replace(x, !seen, 0)
  overall <- ifelse(colSums(seen) > 0, colSums(known) / colSums(seen), fallback)
  centres <- rbind(overall, deparse.level = 0L)
  if (!is.null(batch)) {
    # The overall mean counts as one more row of each batch.
    counts <- rowsum(1 * seen, batch) + 1
    centres <- rbind(centres, shift_columns(rowsum(known, batch), overall) / counts)
  }
  filler <- list(centres = unname(centres))
  deviations <- x - filler_centres(filler, batch, nrow(x))
  spread <- sqrt(colMeans(deviations^2, na.rm = TRUE))
  filler$spread <- unname(ifelse(is.na(spread) | spread <= 1e-14 * abs(overall), 1, spread))
  kept <- unique(thin(known, rep(1, nrow(x)), filler_rows)$rows)
  rows <- map_columns(deviations[kept, , drop = FALSE], NULL, 1 / filler$spread, NULL)
  holes <- which(is.na(rows))
  rows[holes] <- 0
  for (refit in seq_len(filler_refits)) {
    filler$loadings <- shrunk_loadings(rows)
    rows <- complete_rows(rows, holes, filler$loadings)
  }
  filler
}

filler_centres <- function(filler, batch, count) {
  filler$centres[if (is.null(batch)) rep(1L, count) else as.integer(batch) + 1L, , drop = FALSE]
}

# The W for which rows W W' is their expected signal. The noise is the mean variance that the
# components leave, raised to the largest that noise alone would give a component in such a sample.
shrunk_loadings <- function(rows) {
  count <- max(1L, min(filler_components, ncol(rows) %/% 2L, nrow(rows) %/% 4L))
  axes <- leading_axes(list(rows), count, 4L)
  spectrum <- eigen(crossprod(multiply(rows, axes)) / nrow(rows), symmetric = TRUE)
  noise <- (sum(rows^2) / nrow(rows) - sum(spectrum$values)) / max(ncol(rows) - count, 1L)
  edge <- max(noise, 0) * (1 + sqrt(ncol(rows) / nrow(rows)))^2
  signal <- if (ncol(rows) > 1L) pmax(1 - edge / pmax(spectrum$values, 1e-300), 0) else 0
  multiply(axes, spectrum$vectors * by_column(sqrt(pmin(signal, 1)), spectrum$vectors))
}

complete_rows <- function(rows, holes, loadings) {
  for (round in seq_len(filler_rounds)) {
    rows[holes] <- row_products(multiply(rows, loadings), loadings)[holes]
  }
  rows
}

fill_cells <- function(filler, x, batch) {
  incomplete <- incomplete_rows(x)
  part <- x[incomplete, , drop = FALSE]
  centres <- filler_centres(filler, batch[incomplete], length(incomplete))
  rows <- map_columns(part - centres, NULL, 1 / filler$spread, NULL)
  holes <- which(is.na(rows))
  rows <- complete_rows(replace(rows, holes, 0), holes, filler$loadings)
  part[holes] <- (map_columns(rows, NULL, filler$spread, NULL) + centres)[holes]
  x[incomplete, ] <- part
  x
}

# The rows that hold a missing or infinite value. A finite sum clears the usual case in one pass.
incomplete_rows <- function(x) {
  if (is.finite(sum(x))) integer() else which(rowSums(!is.finite(x)) > 0)
}
