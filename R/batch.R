# Many target batches onto one source. The fit holds a whole fit for each batch, in `$batches`.

# `batch` is a column's name, or a value for each row. The result is a factor.
read_batch <- function(batch, data, arg, call) {
  if (rlang::is_string(batch) && batch %in% colnames(data)) {
    batch <- as_frame(data)[[match_columns(batch, colnames(data), arg, call)]]
  }
  if (!is.atomic(batch) || length(batch) != nrow(data)) {
    fail(paste(
      "{.arg batch} must name a column of {.arg {arg}}, or have a value for each of its",
      "{nrow(data)} row{?s}, not {describe(batch)}."
    ), call)
  }
  factor(unname(batch))
}

fit_batches <- function(domains, method, settings, call) {
  batch <- domains$batch
  jobs <- Map(function(name, rows) {
    if (all(domains$b[rows] == 0)) {
      fail("{.arg target_weights} is zero in batch {some(name)}.", call)
    }
    known <- domains$target_labels[rows]
    list(
      name = name, y = domains$y[rows, , drop = FALSE], b = normalise(domains$b[rows]),
      target_labels = if (!all(is.na(known))) known, target_places = seq_along(rows)
    )
  }, levels(batch), split(seq_along(batch), batch))
  source <- domains[setdiff(names(domains), names(jobs[[1L]]))]
  cli::cli_progress_bar("Adapting batches", total = length(jobs))
  bar <- environment()
  fits <- run_jobs(
    jobs, fit_batch, list(source = source, method = method$name, settings = settings),
    done = function(job) cli::cli_progress_update(.envir = bar)
  )
  shares <- do.call(rbind, lapply(fits, `[[`, "shares"))
  if (!is.null(shares)) rownames(shares) <- levels(batch)
  common <- c("version", "method", "title", "schema", "labels", "source_places", "forces_shares")
  structure(
    c(unclass(fits[[1L]])[intersect(common, names(fits[[1L]]))], list(
      settings = settings_in_use(method, settings, fits[[1L]]$model),
      batches = fits, batch = batch,
      batch_column = domains$batch_column, target_places = domains$target_places, shares = shares,
      plan = lapply(fits, `[[`, "plan")
    )),
    class = "ot_adapt"
  )
}

fit_batch <- function(job, shared) {
  rlang::try_fetch(
    fit_pair(
      new_pair(c(shared$source, job), shared$settings), find_method(shared$method, NULL),
      shared$settings, NULL
    ),
    otadapt_error = function(error) {
      cli::cli_abort(
        "Batch {some(job$name)} failed.", parent = error, class = class(error)[1:2], call = NULL
      )
    }
  )
}

# The number of each row's batch in the fit; NA where it is missing.
batch_numbers <- function(fit, batch, data, call) {
  if (is.null(fit$batches)) {
    if (!is.null(batch)) fail("{.arg batch} was not given when the fit was made.", call)
    return(rep(1L, nrow(data)))
  }
  if (is.null(batch) && !isTRUE(fit$batch_column %in% colnames(data))) {
    fail("The fit has several batches, so {.arg batch} must say which each row is in.", call)
  }
  batch <- batch %||% fit$batch_column
  if (length(batch) == 1L && !batch %in% colnames(data)) batch <- rep(batch, nrow(data))
  batch <- read_batch(batch, data, "newdata", call)
  unseen <- setdiff(levels(batch), names(fit$batches))
  if (length(unseen) > 0L) {
    fail(c(
      "Batch {some(unseen)} was not in the fit.",
      i = "It has {some(names(fit$batches))}. Each batch needs a fit of its own."
    ), call)
  }
  match(levels(batch), names(fit$batches))[batch]
}

# The fit of one batch, by default the first.
one_batch <- function(fit, batch, call) {
  if (is.null(fit$batches) && is.null(batch)) {
    return(fit)
  }
  if (length(batch) > 1L) fail("{.arg batch} must be one batch, not {describe(batch)}.", call)
  fit$batches[[batch_numbers(fit, batch %||% names(fit$batches)[1L], matrix(0), call)]]
}
