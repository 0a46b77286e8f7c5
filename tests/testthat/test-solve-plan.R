test_that("a plan's entries agree as a matrix and as a data frame", {
  cost <- ot_cost(c(a = 0, b = 1, c = 2), c(p = 0.5, q = 3))
  for (entropy in 0:1) {
    plan <- ot_solve(cost, entropy = entropy)
    entries <- as.data.frame(plan)
    expect_named(entries, c("source", "target", "mass"))
    expect_equal(as.matrix(plan)[as.matrix(entries[1:2])], entries$mass)
    expect_equal(sum(entries$mass), 1)
    expect_identical(as.data.frame(tidy(plan)), entries)
    expect_identical(dimnames(as.matrix(plan)), dimnames(cost))
    expect_equal(plan$trace$objective[nrow(plan$trace)], plan$objective)
    expect_output(print(plan), "3 x 2")
    expect_gt(drawn(plot(plan)), 10)
  }
})
