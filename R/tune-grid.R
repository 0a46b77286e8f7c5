# A candidate is a method's name, the `values` that the grid gave it, and its checked `settings`.

class_only_methods <- c("shift", "discriminant")

grid_methods <- function(grid) {
  if (is_by_method(grid)) names(grid) else if (is.data.frame(grid)) as.character(grid[["method"]])
}

tuned_methods <- function(names, grid, call) {
  in_grid <- grid_methods(grid)
  if (is.null(names)) {
    defaults <- c(if (is.null(grid)) c("auto", names(explainers())), "sinkhorn")
    names <- if (length(in_grid) > 0L) in_grid else defaults
  }
  if (!is.character(names) || length(names) == 0L) find_method(names, call)
  names <- unique(c("none", names))
  extra <- setdiff(in_grid, names)
  if (length(extra) > 0L) fail("{.arg grid} has {some(extra)}, which {.arg method} lacks.", call)
  lapply(stats::setNames(nm = names), find_method, call)
}

is_by_method <- function(grid) {
  is_list <- is.list(grid) && !is.data.frame(grid) && length(grid) > 0L
  is_list && all(names(grid) %in% known_methods())
}

# A list of rows, each a named list. The last name varies fastest.
grid_rows <- function(grid, call) {
  named <- length(grid) == 0L || has_names(names(grid))
  if (!is.list(grid) || !named || any(lengths(grid) == 0L)) {
    fail("{.arg grid} must be a data frame, or a named list of values.", call)
  }
  if (prod(lengths(grid)) > 1e5 && !is.data.frame(grid)) {
    fail("{.arg grid} has {prod(lengths(grid))} candidates; the limit is 100,000.", call)
  }
  if (length(grid) == 0L) {
    return(list(list()))
  }
  if (!is.data.frame(grid)) grid <- rev(expand.grid(rev(grid), stringsAsFactors = FALSE))
  lapply(seq_len(nrow(grid)), function(row) {
    values <- lapply(grid, function(column) as.vector(without_class(column[[row]])))
    values[!vapply(values, function(value) is.atomic(value) && anyNA(value), logical(1L))]
  })
}

candidate_values <- function(method, grid, given, domains, call) {
  settings <- settings_of(method)
  if (is_by_method(grid)) {
    grid <- grid[[method$name]]
    check_setting_names(grid, names(settings), method$name, call)
  }
  if (is.null(grid) && !is.null(method$grid)) {
    fixed <- resolve_settings(given, settings, call)
    defaults <- data_defaults(
      method, scaled_pair(domains$source, domains$target, fixed, NULL), fixed, call
    )
    grid <- method$grid(fill_in(fixed, defaults))
    grid <- grid[setdiff(names(grid), names(given))]
  }
  rows <- Filter(
    function(row) (row$method %||% method$name) == method$name, grid_rows(grid %||% list(), call)
  )
  unique(lapply(if (length(rows) > 0L) rows else list(list()), function(row) {
    row <- row[intersect(names(row), names(settings))]
    if (length(row) > 0L) row else list()
  }))
}

list_candidates <- function(methods, grid, given, domains, call) {
  if (is.list(grid) && !is_by_method(grid) && has_names(names(grid))) {
    known <- unlist(lapply(methods, function(method) names(settings_of(method))))
    tuned <- as.list(grid)[names(grid) != "method"]
    check_setting_names(c(tuned, given), unique(c(known, names(given))), names(methods), call)
  }
  unlist(recursive = FALSE, lapply(unname(methods), function(method) {
    lapply(candidate_values(method, grid, given, domains, call), function(values) {
      settings <- resolve_settings(c(values, given), settings_of(method), call)
      list(method = method$name, values = values, settings = settings)
    })
  }))
}

candidate_table <- function(candidates) {
  names <- unique(unlist(lapply(candidates, function(candidate) names(candidate$values))))
  columns <- lapply(stats::setNames(nm = names), function(name) {
    values <- lapply(candidates, function(candidate) candidate$values[[name]] %||% NA)
    if (all(vapply(values, rlang::is_scalar_atomic, logical(1L)))) unlist(values) else I(values)
  })
  list2DF(c(list(method = vapply(candidates, `[[`, character(1L), "method")), columns))
}

# A matrix of fold numbers, with a column for each repeat.
make_folds <- function(folds, repeats, source, call) {
  labels <- source$labels
  if (length(folds) > 1L) {
    folds <- as.matrix(without_class(folds))
    if (nrow(folds) != source$size || anyNA(folds)) {
      fail("{.arg folds} must be one number, or a fold for each row of {.arg source}.", call)
    }
    return(folds[source$rows, , drop = FALSE])
  }
  usable <- !is.na(labels) & source$weights > 0
  folds <- check_number(folds, "folds", call, min = 2, max = sum(usable), whole = TRUE)
  repeats <- check_number(repeats, "repeats", call, min = 1, whole = TRUE)
  # Dealing out the rows in the order of their labels stratifies classes and numbers alike.
  vapply(seq_len(repeats), function(draw) {
    dealt <- order(!usable, labels, stats::runif(length(labels)))
    rounds <- ceiling(length(labels) / folds)
    deal <- function() sample.int(folds)
    hands <- if (is.factor(labels)) rep(deal(), rounds) else replicate(rounds, deal())
    hands[order(dealt)]
  }, integer(length(labels)))
}
