# The panels of a comparison, before and after, coloured by group.

plot_comparison <- function(shown, type, column, call, ...) {
  colours <- safe_colours(nlevels(shown$group))
  draw <- switch(type,
    rows = point_panels(shown, colours),
    column = density_panels(shown, colours, column_number(column, shown$names, call)),
    spectra = spectrum_panels(shown, colours)
  )
  with_two_panels(
    function() {
      draw("before", "Before correction", ...)
      draw("after", "After correction", ...)
    },
    levels(shown$group), colours, 15L
  )
}

column_number <- function(column, names, call) {
  known <- if (is.numeric(column)) seq_along(names) else names
  number <- if (length(column) == 1L) match(column, known)
  if (length(number) != 1L || is.na(number)) {
    fail("{.arg column} must be the name or number of one column, such as {some(names, 3L)}.", call)
  }
  number
}

point_panels <- function(shown, colours) {
  stages <- comparison_points(shown)
  # In the data's order, the last batch would hide the others.
  order <- scrambled(seq_along(shown$group))
  function(stage, title, ...) {
    points <- stages[[stage]][order, , drop = FALSE]
    empty_panel(asplit(points, 2L), attr(stages, "axes"), title, ...)
    size <- if (nrow(points) > 500L) 0.5 else 0.9
    graphics::points(points, pch = 16L, cex = size, col = colours[shown$group[order]])
  }
}

density_panels <- function(shown, colours, column) {
  seen <- !(shown$missing[, column] %||% logical(length(shown$group)))
  curves <- lapply(shown[c("before", "after")], function(rows) {
    values <- split(rows[seen, column], shown$group[seen])
    # One bandwidth for all batches, from the spread within them, so that heights compare.
    within <- unlist(lapply(values, function(x) x - mean(x)), use.names = FALSE)
    width <- or_one(stats::sd(rows[, column])) / 10
    if (any(within != 0)) width <- stats::bw.nrd0(within) * length(values)^0.2
    lapply(values, function(x) if (length(x) > 0L) stats::density(x, bw = width)[c("x", "y")])
  })
  coordinates <- function(name) unlist(lapply(do.call(c, curves), `[[`, name))
  limits <- list(coordinates("x"), c(0, coordinates("y")))
  function(stage, title, ...) {
    empty_panel(limits, c(shown$names[column], "Density"), title, ...)
    Map(graphics::lines, curves[[stage]], col = colours, lwd = 2)
  }
}

# More would hide the batches' means.
most_spectra <- 40L

spectrum_panels <- function(shown, colours) {
  # Names such as "1100" or "nm_1100" are wavelengths.
  at <- suppressWarnings(as.double(sub("^[^0-9]*", "", shown$names)))
  if (anyNA(at) || !(all(diff(at) > 0) || all(diff(at) < 0))) at <- seq_along(shown$names)
  # A small batch, such as a few standards, shows as many rows as a large one.
  members <- split(seq_along(shown$group), shown$group, drop = TRUE)
  each <- ceiling(most_spectra / length(members))
  rows <- scrambled(unlist(lapply(members, function(all) all[spaced_places(length(all), each)])))
  limits <- list(at, c(shown$before[rows, ], shown$after[rows, ]))
  faint <- grDevices::adjustcolor(colours, 0.2)
  function(stage, title, ...) {
    values <- shown[[stage]]
    empty_panel(limits, c("Column", "Value"), title, ...)
    graphics::matlines(at, t(pick_rows(values, rows)), lty = 1L, col = faint[shown$group[rows]])
    means <- rowsum(values, shown$group) / tabulate(shown$group)
    # Dashes let a mean show through another that coincides with it.
    dashes <- c("solid", rep_len(c("22", "42", "12"), nrow(means) - 1L))
    graphics::matlines(at, t(means), lty = dashes, lwd = 2.5, col = colours)
  }
}

# More keys than this would crowd out the plot.
most_keys <- 24L

# `draw()` fills two panels. The legend goes under them, in as many lines as it needs.
with_two_panels <- function(draw, keys, colours, symbols) {
  old <- graphics::par(c("mfrow", "mar", "oma", "cex"))
  on.exit(graphics::par(old))
  if (length(keys) > most_keys) keys <- character()
  key_width <- max(0, graphics::strwidth(keys, "inches", cex = 0.9)) + 0.45
  columns <- max(1L, min(length(keys), graphics::par("din")[1L] %/% key_width))
  lines <- ceiling(length(keys) / columns)
  graphics::par(mfrow = c(1L, 2L), mar = c(4, 4, 2.5, 1), oma = c(min(lines, 8) + 0.7, 0, 0, 0))
  draw()
  if (length(keys) > 0L) {
    graphics::par(fig = c(0, 1, 0, 1), oma = rep(0, 4L), mar = rep(0, 4L), new = TRUE)
    graphics::plot.new()
    graphics::legend(
      "bottom",
      legend = keys, pch = symbols, col = colours, ncol = ceiling(length(keys) / lines), bty = "n",
      cex = 0.9, pt.cex = 1.3
    )
  }
}
