# The Okabe-Ito and viridis palettes can be told apart with any common colour blindness.
safe_colours <- function(count) {
  if (count > 7L) {
    return(grDevices::hcl.colors(count, "viridis"))
  }
  unname(grDevices::palette.colors(8L, "Okabe-Ito"))[c(6L, 2L, 4L, 8L, 3L, 7L, 1L)][seq_len(count)]
}

label_colours <- function(labels) {
  if (is.null(labels)) {
    return(function(values) safe_colours(1L))
  }
  palette <- safe_colours(if (is.factor(labels)) nlevels(labels) else 64L)
  function(values) {
    if (!is.factor(labels)) {
      breaks <- seq(min(labels, na.rm = TRUE), max(labels, na.rm = TRUE), length.out = 65L)
      values <- findInterval(values, breaks, all.inside = TRUE)
    }
    replace(palette[as.integer(values)], is.na(values), "grey80")
  }
}
