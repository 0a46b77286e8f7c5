# Okabe and Ito's eight colours can be told apart with any common colour blindness. Two darker
# ones make ten. Beyond ten, Polychrome's are the most distinct there are.
safe_colours <- function(count) {
  okabe_ito <- unname(grDevices::palette.colors(8L, "Okabe-Ito"))
  ten <- c(okabe_ito[c(6L, 2L, 4L, 8L, 3L, 7L, 1L, 5L)], "#5B1A8B", "#6B4A1E")
  many <- unname(grDevices::palette.colors(36L, "Polychrome 36"))[-2L]
  rep_len(if (count <= length(ten)) ten else many, count)
}

label_colours <- function(labels) {
  if (is.null(labels)) {
    return(function(values) safe_colours(1L))
  }
  palette <- if (is.factor(labels)) safe_colours(nlevels(labels)) else grDevices::hcl.colors(64L)
  function(values) {
    if (!is.factor(labels)) {
      breaks <- seq(min(labels, na.rm = TRUE), max(labels, na.rm = TRUE), length.out = 65L)
      values <- findInterval(values, breaks, all.inside = TRUE)
    }
    replace(palette[as.integer(values)], is.na(values), "grey80")
  }
}
