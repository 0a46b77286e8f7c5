#' Paste part of one picture into another
#'
#' Copies the masked part of `source` into `target` without a seam (Perez, Gangnet and Blake 2003).
#' The result \eqn{f} equals the target outside the mask, and inside it minimises
#' \eqn{\|\nabla f - T(\nabla \mathrm{source})\|^2}{|grad f - T(grad source)|^2}. The map \eqn{T}
#' takes the gradients of the masked source to the distribution of the target's, so that the patch
#' takes on its contrast and colours (Perrot et al. 2016). A linear map does this gently and
#' `"kernel_map"` more fully. Neither rearranges gradients, so neither can imitate a texture.
#'
#' A gradient is a pixel's difference from the pixels below it and to its right, in each colour. The
#' equation is solved by multigrid to well within half of an 8-bit grey level, in time and memory
#' proportional to the mask's bounding box, and the result is clipped to the range from 0 to 1.
#'
#' @section Masks:
#' Any shape will do. Pixels outside it, and the target's alpha channel, are not touched. The part
#' that falls off the target is dropped, and so is any part where the source is transparent. At the
#' target's border the patch is free; at the source's border it continues the target's own gradient.
#' A mask that covers the whole target keeps only the target's mean colour.
#'
#' @param source,target Pictures: rasters, or numeric arrays as `png::readPNG()` and
#'   `jpeg::readJPEG()` give them, with values from 0 to 1. They may be grey or RGB, with or without
#'   alpha.
#' @param mask A logical matrix of the source's size, or a picture that is light where it selects.
#' @param offset Two whole numbers: the rows down and the columns right by which the source is
#'   moved.
#' @param method `"linear_map"`, `"kernel_map"` or `"gaussian"`, as in [ot_adapt()]; or `"none"` for
#'   classical Poisson editing.
#' @param ... The method's parameters, by name.
#' @param samples A whole number: how many gradients of each picture the map is learned on. The
#'   sample is always the same, and does not use or change the random seed.
#' @return An array of the target's shape, of class `ot_image`, which has a `plot()` method.
#'   `png::writePNG()` saves it.
#' @inherit ot_map references
#' @examplesIf requireNamespace("jpeg", quietly = TRUE)
#' photo <- function(name) jpeg::readJPEG(system.file("extdata", name, package = "otadapt"))
#' cat <- photo("cat.jpg")
#' coffee <- photo("coffee.jpg")
#' eye <- (row(cat[, , 1]) - 114)^2 + (col(cat[, , 1]) - 171)^2 < 38^2
#' plot(ot_blend(cat, coffee, eye, offset = c(30, 116)))
#'
#' # Colour transfer needs only ot_adapt(): each pixel is a row.
#' rocket <- photo("rocket.jpg")
#' pixels <- function(picture) matrix(picture, ncol = 3)
#' some <- function(picture) pixels(picture)[seq(1, length(picture) / 3, length.out = 500), ]
#' fit <- ot_adapt(some(rocket), some(coffee), method = "sinkhorn", scale = "none")
#' rocket[] <- ot_transform(fit, pixels(rocket), to = "target")
#' plot(as.raster(pmin(pmax(rocket, 0), 1)))
#' @export
ot_blend <- function(source, target, mask, offset = c(0, 0), method = "linear_map", ...,
                     samples = 300) {
  call <- environment()
  source <- check_picture(source, "source", call)
  target <- check_picture(target, "target", call)
  mask <- check_mask(mask, source, call)
  valid <- is.numeric(offset) && length(offset) == 2L && isTRUE(all(abs(offset) < 1e9))
  if (!valid || !is_whole(offset)) {
    fail("{.arg offset} must be two whole numbers, rows and then columns.", call)
  }
  methods <- c("linear_map", "kernel_map", "gaussian", "none")
  method <- find_method(check_choice(method, methods, "method", call), call)
  known <- c(names(method$parameters), intersect("control", method$options), "samples")
  check_setting_names(list(...), known, method$name, call)
  settings <- resolve_settings(list(..., scale = "none"), settings_of(method), call)
  samples <- check_number(samples, "samples", call, min = 2, max = 5000, whole = TRUE)
  check_memory(200 * length(mask), "This blend", "Crop the source to the mask.", call)

  colours <- colour_count(target)
  job <- list(
    source = with_colours(source, colours), target = target, mask = mask, colours = colours,
    offset = as.integer(offset), clip = TRUE
  )
  if (method$name != "none" && any(mask)) {
    job <- c(job, gradient_map(job, method, settings, samples, call))
  }
  blended <- if (covers_target(job)) blend_everything(job) else solve_poisson(job)
  attributes(blended) <- list(
    dim = dim(target), class = c("ot_image", class(array(0, 1 + 0 * dim(target))))
  )
  blended
}

solve_poisson <- function(job) .Call(ffi_blend, job, progress_bar("Blending"))

gradients_at <- function(picture, pixels, colours) {
  .Call(ffi_gradients, list(picture = picture, pixels = pixels, colours = colours), NULL)
}

# An affine map is applied by the solver as it goes. Any other is applied here, near the mask.
gradient_map <- function(job, method, settings, samples, call) {
  sampled <- function(picture, pixels) {
    count <- min(samples, length(pixels))
    chosen <- with_seed(1L, sample.int(length(pixels), count, useHash = length(pixels) > 2 * count))
    gradients_at(picture, pixels[chosen], job$colours)
  }
  x <- sampled(job$source, which(job$mask))
  y <- sampled(job$target, seq_len(nrow(job$target) * ncol(job$target)))
  pair <- new_pair(new_domain(x), new_domain(y), NULL)
  solution <- solve_pair(pair, method, settings, call, both_ways = FALSE)
  mover <- solution_mover(solution, pair, "target")
  width <- ncol(x)
  if (inherits(mover, "ot_affine_mover")) {
    images <- move(mover, rbind(diag(width), 0))
    return(list(affine = images - outer(c(rep(1, width), 0), images[width + 1L, ])))
  }
  masked <- which(job$mask)
  needed <- replace(job$mask, pmax(c(masked - 1L, masked - nrow(job$mask)), 1L), TRUE)
  mapped <- matrix(0, length(needed), width)
  mapped[which(needed), ] <- move(mover, gradients_at(job$source, which(needed), job$colours))
  list(mapped = mapped)
}

# The source's rows and columns that lie over the target.
under_target <- function(job) lapply(1:2, function(k) seq_len(dim(job$target)[k]) - job$offset[k])

covers_target <- function(job) {
  spans <- under_target(job)
  all(job$offset <= 0L, vapply(spans, max, integer(1L)) <= dim(job$mask)) &&
    job$mask[spans[[1L]][1L], spans[[2L]][1L]] && all(job$mask[spans[[1L]], spans[[2L]]])
}

# With no pixel fixed the solution is free up to a constant. So one is fixed, and the mean restored.
blend_everything <- function(job) {
  middle <- vapply(under_target(job), function(span) span[ceiling(length(span) / 2)], integer(1L))
  job$mask[middle[1L], middle[2L]] <- FALSE
  job$clip <- FALSE
  blended <- matrix(solve_poisson(job), ncol = channel_count(job$target))
  drift <- colMeans(blended - matrix(job$target, ncol = ncol(blended)))
  pmin(pmax(shift_columns(blended, -drift), 0), 1)
}
