# Corrected values against a known truth, beside sva::ComBat, and regression across two simulated
# instruments. Each figure is a mean over 10 draws.
source("common.R")

noise <- function(n, d) matrix(rnorm(n * d), n)

effects <- list(
  affine = function(x) {
    x %*% (0.6 * diag(ncol(x)) + 0.6 * crossprod(noise(ncol(x), ncol(x))) / ncol(x))
  },
  monotone = function(x) ifelse(col(x) %% 2 == 1, 3 * exp(x / 4), 2 * asinh(x)),
  `per column` = function(x) t(t(x) * exp(rnorm(ncol(x), sd = 0.3)))
)

# Three Gaussian classes in 10 columns, 600 rows a batch.
errors <- function(draw, effect, shares) {
  set.seed(draw)
  centres <- 2 * noise(3, 10)
  classes <- list(sample(3, 600, TRUE), sample(3, 600, TRUE, shares))
  clean <- lapply(classes, function(class) centres[class, ] + noise(600, 10))
  measured <- t(t(effect(clean[[2]])) + rnorm(10, sd = 1.5))
  ours <- ot_transform(ot_adapt(clean[[1]], measured, classes[[1]]), measured, to = "source")
  combat <- t(
    suppressMessages(
      sva::ComBat(t(rbind(clean[[1]], measured)), rep(1:2, each = 600), ref.batch = 1)
    )
  )
  sqrt(
    c(otadapt = mean((ours - clean[[2]])^2), baseline = mean((combat[-(1:600), ] - clean[[2]])^2))
  )
}

# Three overlapping bands. The second instrument has a gain, a baseline and a shift in wavelength.
spectra <- function(draw) {
  set.seed(draw)
  bands <- function(shift) exp(-outer(c(200, 300, 480) + shift, 1:700, "-")^2 / 5000)
  amounts <- list(matrix(runif(120), 40), matrix(runif(120), 40))
  x <- amounts[[1]] %*% bands(0) + noise(40, 700) / 200
  y <- 1.2 * amounts[[2]] %*% bands(4) + 0.3 + col(x) / 2000 + noise(40, 700) / 200
  error <- function(predicted) sqrt(mean((predicted - amounts[[2]][, 1])^2))
  c(
    otadapt = error(predict(ot_adapt(x, y, amounts[[1]][, 1]))),
    baseline = error(mean(amounts[[1]][, 1]))
  )
}

shares <- list(equal = c(1, 1, 1), unequal = c(0.65, 0.25, 0.1))
cases <- expand.grid(effect = names(effects), shares = names(shares), stringsAsFactors = FALSE)
rmse <- mapply(function(effect, kind) {
  rowMeans(sapply(1:10, errors, effects[[effect]], shares[[kind]]))
}, cases$effect, cases$shares)
rows <- rbind(
  data.frame(cases, t(rmse), against = "ComBat"),
  data.frame(
    effect = "spectra", shares = "", t(rowMeans(sapply(1:10, spectra))),
    against = "the source's mean"
  )
)
record(cbind(rows, ratio = rows$otadapt / rows$baseline), "correction")
