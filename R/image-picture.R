# Pictures are double arrays of rows, columns and 1 to 4 channels: grey or RGB, then perhaps alpha.

most_pixels <- 2^28

channel_count <- function(picture) c(dim(picture), 1L)[3L]

colour_count <- function(picture) if (channel_count(picture) >= 3L) 3L else 1L

has_alpha <- function(picture) channel_count(picture) %% 2L == 0L

channel <- function(picture, k) {
  if (is.matrix(picture)) picture else matrix(picture[, , k], nrow(picture))
}

check_picture <- function(picture, arg, call) {
  if (grDevices::is.raster(picture)) {
    colours <- grDevices::col2rgb(as.matrix(picture), alpha = TRUE) / 255
    colours <- colours[seq_len(if (all(colours[4L, ] == 1)) 3L else 4L), , drop = FALSE]
    picture <- array(t(colours), c(dim(picture), nrow(colours)))
  }
  shaped <- length(dim(picture)) %in% 2:3 && length(picture) > 0L && channel_count(picture) <= 4L
  if (!is_plain_number(picture) || !shaped) {
    fail(paste(
      "{.arg {arg}} must be a raster, or an array of rows, columns and up to 4 channels,",
      "not {describe(picture)}."
    ), call)
  }
  if (prod(dim(picture)[1:2]) > most_pixels) {
    fail("{.arg {arg}} is past the limit of {most_pixels} pixels.", call, "memory")
  }
  if (inherits(picture, "integer64")) picture <- without_class(picture)
  if (!is.double(picture)) storage.mode(picture) <- "double"
  range <- value_range(picture)
  if (!range$finite) fail("{.arg {arg}} has missing or infinite values.", call)
  if (range$min < 0 || range$max > 1) {
    ends <- c(range$min, range$max)
    fail(c(
      "{.arg {arg}} must lie in [0, 1], but it runs from {ends[1]} to {ends[2]}.",
      i = if (range$max > 2 && range$max <= 255) "Divide 8-bit values by 255."
    ), call)
  }
  picture
}

grey_levels <- function(picture) {
  if (colour_count(picture) == 1L) {
    return(channel(picture, 1L))
  }
  0.299 * channel(picture, 1L) + 0.587 * channel(picture, 2L) + 0.114 * channel(picture, 3L)
}

with_colours <- function(picture, colours) {
  if (colour_count(picture) == colours) {
    return(picture)
  }
  array(grey_levels(picture), c(dim(picture)[1:2], colours))
}

opaque <- function(picture) {
  if (has_alpha(picture)) channel(picture, channel_count(picture)) > 0.5 else TRUE
}

check_mask <- function(mask, source, call) {
  if (!is.logical(mask) || !is.matrix(mask) || anyNA(mask)) {
    mask <- check_picture(mask, "mask", call)
    mask <- grey_levels(mask) > 0.5 & opaque(mask)
  }
  if (!identical(dim(mask), dim(source)[1:2])) {
    fail(paste(
      "{.arg mask} must be {nrow(source)} x {ncol(source)}, like {.arg source},",
      "not {nrow(mask)} x {ncol(mask)}."
    ), call)
  }
  if (has_alpha(source)) mask & opaque(source) else mask
}

#' @export
print.ot_image <- function(x, ...) {
  kind <- c("grey", "grey and alpha", "RGB", "RGBA")[channel_count(x)]
  writeLines(sprintf("<ot_image> %d x %d, %s", nrow(x), ncol(x), kind))
  invisible(x)
}

#' @export
plot.ot_image <- function(x, ...) {
  old <- graphics::par(mar = rep(0, 4L))
  on.exit(graphics::par(old))
  planes <- c(rep_len(seq_len(colour_count(x)), 3L), if (has_alpha(x)) channel_count(x))
  values <- array(x, c(dim(x)[1:2], channel_count(x)))
  graphics::plot(grDevices::as.raster(values[, , planes, drop = FALSE]), ...)
  invisible(x)
}
