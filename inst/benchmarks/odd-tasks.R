# Simulated tasks in shapes unlike those of the real data: Gaussian classes, stretched and shifted.

classes_task <- function(n, m, columns, classes = 5) {
  centres <- matrix(rnorm(classes * columns), classes) * min(1.5, 6 / sqrt(columns))
  draw <- function(count) {
    centres[rep_len(seq_len(classes), count), , drop = FALSE] + rnorm(count * columns)
  }
  list(x = draw(n), y = 1.2 * draw(m) + 0.5, labels = factor(rep_len(seq_len(classes), n)))
}

odd_tasks <- list(
  `100 rows` = function() classes_task(100, 100, 5),
  `50 x 30,000` = function() classes_task(50, 30000, 10),
  `30,000 x 50` = function() classes_task(30000, 50, 10),
  `100,000 columns` = function() classes_task(150, 150, 1e5),
  `one column` = function() classes_task(1500, 1400, 1),
  `200 classes` = function() classes_task(600, 500, 20, 200),
  `1000 rows` = function() classes_task(1000, 1100, 30),
  `random cost` = function() list(cost = matrix(runif(1500 * 1400), 1500)),
  `tied cost` = function() list(cost = matrix(sample(0:3, 1500 * 1400, TRUE) / 3, 1500)),
  `uneven weights` = function() {
    weights <- function(count) proportions(exp(4 * rnorm(count)))
    c(classes_task(1500, 1400, 10), list(a = weights(1500), b = weights(1400)))
  }
)

load_odd_task <- function(name) {
  set.seed(1)
  odd_tasks[[name]]()
}
