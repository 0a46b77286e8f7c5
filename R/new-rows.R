# Takes the user's rows to a fit, and the results back in their order.

read_table <- function(schema, newdata, call) {
  is_empty <- identical(nrow(newdata), 0L)
  if (is_empty) newdata else as_table(newdata, "newdata", call, length(schema$widths))
}

# Calls `apply(fit, scaled rows, unscaled rows)` on the complete rows of each batch, a chunk at a
# time, and puts the results in the order of the rows. A null `table` stands for the fitted rows.
over_rows <- function(fit, table, domain, batch, call, apply) {
  fits <- fit$batches %||% list(fit)
  if (is.null(table)) {
    return(over_fitted_rows(fit, domain, batch, call, apply))
  }
  values <- encode(fit$schema, table, "newdata", call)
  number <- replace(batch_numbers(fit, batch, table, call), incomplete_rows(values), NA)
  chunk_rows <- max(2000L, 1000000L %/% (ncol(values) + nlevels(fit$labels)))
  chunk <- (seq_along(number) - 1L) %/% chunk_rows
  groups <- unname(split(seq_along(number), number + length(fits) * chunk))
  run <- function(fit, values) {
    apply(fit, apply_scaling(check_finite(values, "newdata", call), fit$scaling[[domain]]), values)
  }
  results <- lapply(groups, function(rows) run(fits[[number[rows[1L]]]], take_rows(values, rows)))
  # With no complete row, a stand-in gives a result of the right kind.
  if (length(groups) == 0L) results <- list(run(fits[[1L]], matrix(0, 1L, ncol(values))))
  in_row_order(results, replace(number, unlist(groups), seq_len(sum(lengths(groups)))))
}

over_fitted_rows <- function(fit, domain, batch, call, apply) {
  if (domain == "source") {
    fit <- one_batch(fit, batch, call)
    return(in_row_order(list(apply(fit, fit$x, NULL)), fit$source_places))
  }
  if (!is.null(batch)) fail("{.arg batch} needs {.arg newdata}.", call)
  results <- lapply(unname(fit$batches) %||% list(fit), function(fit) apply(fit, fit$y, NULL))
  places <- fit$target_places
  in_row_order(results, if (is.null(fit$batches)) places else order(order(fit[["batch"]]))[places])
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
