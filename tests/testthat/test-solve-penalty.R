p <- small_problem()

test_that("values match their definitions, and gradients their finite differences", {
  set.seed(2)
  plan <- matrix(runif(19 * 13), 19) / 100
  for (level in seq_len(machine()$levels)) {
    for (k in 1:3) {
      found <- with_machine(penalty_at(p$penalties[[k]], plan, p$a, p$b), level)
      expect_equal(found$value, p$values[[k]](plan))
      expect_equal(found$intercept, found$value - sum(found$gradient * plan))
      for (trial in 1:3) {
        change <- cloud(19, 13) * 1e-8
        slope <- (p$values[[k]](plan + change) - p$values[[k]](plan - change)) / 2
        expect_equal(sum(found$gradient * change) / slope, 1, tolerance = 1e-5)
      }
    }
  }
})

test_that("the plan is the same under any renaming of the classes", {
  codes <- match(p$labels, c(7, -1, 2))
  for (make in list(pen_group_lasso, pen_lpl1)) {
    solve <- function(labels) {
      as.matrix(ot_solve(p$cost, entropy = 0.1, penalty = make(labels, 0.1)))
    }
    for (labels in list(c("z", "NA", "a")[codes], factor(codes, 9:1), codes - 1L)) {
      expect_equal(solve(labels), solve(p$labels), tolerance = 1e-6)
    }
  }
})

test_that("graphs may be dense, sparse or lopsided, and lose their edges between classes", {
  skip_if_not_installed("Matrix")
  plan <- outer(p$a, p$b) * runif(19 * 13)
  value <- function(..., a = p$a) {
    penalty_at(pen_laplacian(p$x, p$y, 1, k = 3, ...), plan, a, p$b)$value
  }
  graph <- neighbour_graph(p$x, 3)
  forms <- list(
    graph, graph > 0, 2 * graph * upper.tri(graph) + diag(19), Matrix::Matrix(graph, sparse = TRUE),
    Matrix::Matrix(graph > 0, sparse = TRUE)
  )
  for (form in forms) expect_equal(value(source_graph = form), value())
  allowed <- !outer(p$labels, p$labels, "!=") %in% TRUE
  expect_equal(value(labels = p$labels), value(source_graph = graph * allowed))
  absent <- replace(p$a, 2, 0)
  expect_equal(
    value(a = absent), value(source_graph = graph * outer(absent > 0, absent > 0), a = absent)
  )
})

test_that("equal rows and tiny domains have neighbours other than themselves", {
  neighbours <- own_neighbours(matrix(1, 12, 2), 3)
  expect_true(all(neighbours != 1:12))
  expect_equal(dim(own_neighbours(matrix(1:2 + 0), 8)), c(2, 1))
  expect_equal(as.matrix(ot_solve(matrix(1), penalty = pen_laplacian(1, 2, 1))), matrix(1))
})

test_that("bad penalties are named", {
  expect_input_error(pen_group_lasso(c(0.5, 1.2), 1), "continuous outcome")
  expect_input_error(pen_lpl1(1:3, 1, p = 2), "`p` must be a number above 0 and at most 1")
  expect_input_error(pen_group_lasso(1:3, -1), "`eta` must be")
  expect_input_error(ot_solve(p$cost, penalty = pen_group_lasso(1:3, 1)), "for a 3 x 13 plan")
  expect_input_error(ot_solve(t(p$cost), penalty = p$penalties[[3]]), "not 13 x 19")
  expect_input_error(ot_solve(p$cost, penalty = sum), "`penalty` must be made by")
  expect_input_error(pen_laplacian(p$x, p$y, 1, source_graph = diag(3)), "must be 19 x 19")
  expect_input_error(pen_laplacian(p$x, p$y, 1, target_graph = -diag(13)), "negative")
  expect_input_error(pen_custom(1, identity), "`value` must be a function")
  expect_output(print(p$penalties[[2]]), "lpl1, eta = 0.05, p = 0.7")
})
