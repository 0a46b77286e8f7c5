normal_rows <- function(count, width) matrix(stats::rnorm(count * width), count)

rms <- function(x) sqrt(mean(x^2))

# Unit Gaussians at least 7 apart, in these `shares` for each batch. Every batch but the first is
# shifted, by `shift` standard deviations in each column.
clustered_batches <- function(shares, width = 5L, shift = 0, rows = 400L) {
  centres <- normal_rows(length(shares[[1L]]), width)
  centres <- centres * 7 / min(stats::dist(centres))
  class <- unlist(lapply(shares, function(p) sample(length(p), rows, TRUE, p)))
  batch <- rep(seq_along(shares), each = rows)
  clean <- centres[class, , drop = FALSE] + normal_rows(length(class), width)
  shifts <- rbind(0, shift * normal_rows(length(shares) - 1L, width))
  list(x = clean + shifts[batch, ], clean = clean, batch = batch, class = class, centres = centres)
}

# The second batch, as each of the two ways to correct it gives it.
both_corrections <- function(source, target) {
  batch <- rep(1:2, c(nrow(source), nrow(target)))
  fit <- suppressWarnings(ot_adapt(source, target), "otadapt_warning_trust")
  list(
    ot_correct(rbind(source, target), batch, reference = 1)[batch == 2L, , drop = FALSE],
    ot_transform(fit, target, to = "source")
  )
}

# Three overlapping bands, on an instrument with a gain, a baseline and a shift in wavelength.
spectra_of <- function(amounts, gain = 1, baseline = 0, shift = 0) {
  bands <- exp(-outer(c(40, 55, 85) + shift, 1:120, "-")^2 / 200)
  gain * amounts %*% bands + baseline + normal_rows(nrow(amounts), 120L) / 500
}
