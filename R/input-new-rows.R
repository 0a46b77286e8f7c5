# Takes the user's rows to a fit, and the results back in their order.

# The usable rows of a `table`, read as the `fitted` domain's were. Their batches are among those of
# `batched`. Rows without a batch or with an infinite cell are left out.
read_rows <- function(table, fitted, batch = NULL, batched = fitted, call) {
  x <- encode(fitted$schema, table$values, table$arg, call)
  batch <- match_batches(batch, table, batched, call)
  rows <- new_domain(x, batch = batch, schema = fitted$schema)
  if (nrow(x) > 0L && (anyNA(batch) || !value_range(x)$finite)) {
    unusable <- c(which(is.na(batch)), which(rowSums(is.infinite(x)) > 0))
    rows <- slice_domain(rows, setdiff(usable_rows(x, isTRUE(fitted$schema$fills)), unusable))
  }
  missing <- if (nrow(rows$x) > 0L) check_cells(rows$x, "fill", table$arg, call)
  if (!is.null(missing)) {
    own_batches <- identical(fitted, batched)
    filler <- domain_filler(fitted, if (own_batches) fitted$batch)
    rows$missing <- missing
    rows$x <- fill_cells(filler, rows$x, if (own_batches) rows$batch)
  }
  rows
}

# Rows are taken in chunks of about this many cells, which bounds the temporary copies.
chunk_cells <- 1000000L

# Shorter chunks would repeat the set-up of a neighbour search too often.
least_chunk_rows <- 2000L

# `prepare(number)` gives the function that is applied to the rows of that batch, a chunk at a time.
# The results are stacked in the order of the user's table, with NA for the rows that were left out.
over_batches <- function(domain, prepare, width = ncol(domain$x)) {
  members <- unname(batch_positions(domain))
  present <- which(lengths(members) > 0L)
  chunk_rows <- max(least_chunk_rows, chunk_cells %/% width)
  results <- unlist(recursive = FALSE, lapply(present, function(number) {
    apply <- prepare(number)
    positions <- members[[number]]
    lapply(seq.int(1L, length(positions), chunk_rows), function(first) {
      apply(take_rows(domain$x, positions[first:min(first + chunk_rows - 1L, length(positions))]))
    })
  }))
  # With no usable row, a stand-in gives a result of the right kind.
  if (length(present) == 0L) results <- list(prepare(1L)(matrix(0, 1L, ncol(domain$x))))
  places <- rep(NA_integer_, domain$size)
  places[domain$rows[unlist(members)]] <- seq_along(domain$rows)
  in_row_order(results, places)
}

# `places` says where each row is among the stacked results.
in_row_order <- function(results, places) {
  stacked <- if (length(results) == 1L) {
    results[[1L]]
  } else {
    do.call(if (is.matrix(results[[1L]])) rbind else c, results)
  }
  if (identical(places, seq_len(NROW(stacked)))) {
    return(stacked)
  }
  if (is.matrix(stacked)) stacked[places, , drop = FALSE] else stacked[places]
}
