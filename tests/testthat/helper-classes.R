# Five unit Gaussians in `d` columns, with these counts in the source and the target, and a shift of
# sd `shift` in each column. `clean` is the target before the shift.
five_types <- function(seed, d, shift, source = rep(60, 5), target = source) {
  set.seed(seed)
  centres <- cloud(5, d) * 5 / sqrt(d)
  draw <- function(counts) centres[rep(1:5, counts), , drop = FALSE] + cloud(sum(counts), d)
  x <- draw(source)
  clean <- draw(target)
  list(
    x = x, labels = factor(rep(letters[1:5], source)), clean = clean,
    y = t(t(clean) + stats::rnorm(d, sd = shift)), truth = rep(letters[1:5], target)
  )
}

# For tests on data that rightly earn low trust, and that are about something else.
undoubting <- function(code) suppressWarnings(code, classes = "otadapt_warning_trust")

fit_of <- function(task, ...) undoubting(ot_adapt(task$x, task$y, task$labels, ...))

accuracy_on <- function(task, ...) mean(as.character(predict(fit_of(task, ...))) == task$truth)

brier_score <- function(prob, truth) mean(rowSums((prob - outer(truth, colnames(prob), "=="))^2))

iris_halves <- function() {
  odd <- seq(1, 150, 2)
  x <- as.matrix(iris[1:4])
  list(
    x = x[odd, ], labels = iris$Species[odd], y = x[-odd, ],
    truth = as.character(iris$Species[-odd])
  )
}
