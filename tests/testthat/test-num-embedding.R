test_that("fences stand half a trimmed range outside it", {
  set.seed(1)
  x <- cbind(matrix(stats::rcauchy(600), 100), c(9, numeric(99)), 1:100)
  expected <- apply(x, 2, function(column) {
    inner <- sort(column)[c(3, 98)]
    if (diff(inner) == 0) {
      return(column)
    }
    pmin(pmax(column, inner[1] - diff(inner) / 2), inner[2] + diff(inner) / 2)
  })
  expect_equal(fence_columns(x, 2), expected)
  expect_identical(fence_columns(x[1:9, ], 1), x[1:9, ])
})
