plain_cost <- function(x, y, metric) {
  if (metric == "cosine") {
    return(1 - tcrossprod(x / sqrt(rowSums(x^2)), y / sqrt(rowSums(y^2))))
  }
  all <- as.matrix(dist(rbind(x, y), sub("^sq", "", metric)))
  unname(all[seq_len(nrow(x)), -seq_len(nrow(x)), drop = FALSE])^(1 + (metric == "sqeuclidean"))
}

test_that("every metric matches base R, at every vector width and at sizes around it", {
  set.seed(1)
  for (size in list(c(1, 1, 1), c(7, 9, 2), c(16, 8, 3), c(17, 33, 13), c(35, 5, 1100))) {
    x <- cloud(size[1], size[3])
    y <- cloud(size[2], size[3])
    for (metric in names(metrics)) {
      for (level in seq_len(machine()$levels)) {
        expect_equal(
          with_machine(ot_cost(x, y, metric), level), plain_cost(x, y, metric), tolerance = 1e-12
        )
      }
    }
  }
})

test_that("an offset costs no accuracy, and equal rows are at zero", {
  set.seed(2)
  x <- round(cloud(20, 3) * 8)
  expect_identical(ot_cost(x + 1e12, x + 1e12), ot_cost(x, x))
  expect_identical(diag(ot_cost(x / 7, x / 7, "euclidean")), numeric(20))
})

test_that("vectors, integers, data frames and single rows are read as points", {
  expect_identical(ot_cost(0:1, c(0, 2, 5)), rbind(c(0, 4, 25), c(1, 1, 16)))
  x <- data.frame(a = 1:2, b = c(TRUE, FALSE))
  expect_equal(ot_cost(x, data.frame(note = "z", b = 0, a = 1)), cbind(c(1, 1)))
  expect_equal(ot_cost(x, c(b = 1, a = 1)), cbind(c(0, 2)))
  expect_equal(dimnames(ot_cost(c(p = 1), c(q = 2, r = 3))), list("p", c("q", "r")))
  expect_equal(ot_cost(rbind(0, c(1, 0)), rbind(0, c(0, 2)), "cosine"), rbind(0:1, 1))
})

test_that("a lazy cost has the same entries", {
  set.seed(3)
  x <- cloud(9)
  lazy <- ot_cost(x, x[1:4, ], "manhattan", lazy = TRUE)
  expect_identical(as.matrix(lazy), ot_cost(x, x[1:4, ], "manhattan"))
  expect_output(print(lazy), "9 x 4, manhattan")
})

test_that("bad points are named", {
  expect_input_error(
    ot_cost(cbind(1:3, c(1, NA, 3)), diag(2)), "`x` has missing or infinite values in row 2"
  )
  expect_input_error(ot_cost(diag(2), diag(3)), "`y` must have 2 columns")
  expect_input_error(ot_cost(matrix(0, 0, 2), diag(2)), "`x` has no rows")
  expect_input_error(ot_cost(iris, iris), "\"Species\" of `x` must be numeric")
  expect_input_error(ot_cost(1e200, 0), "too large")
  expect_input_error(ot_cost(1, 1, "l2"), "`metric` must be one of")
})

test_that("a cost beyond the budget is refused, with the memory needed and the way out", {
  expect_input_error(ot_cost(1:3e6, 1:3e6), "needs 72 TB")
  expect_input_error(ot_cost(1:3e6, 1:3e6), "lazy = TRUE")
})

test_that("nearest neighbours are those of a sort, with ties to the first", {
  set.seed(4)
  x <- round(cloud(300) * 3)
  y <- cloud(200)
  expect_equal(nearest(x, y, k = 3L)$index, t(apply(ot_cost(x, y), 2, order))[, 1:3])
})
