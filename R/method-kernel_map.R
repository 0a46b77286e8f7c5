method_kernel_map <- function() {
  learned_map("rbf", "an RBF map, learned with the plan", function(settings) {
    list(sigma = settings$sigma * c(4, 2, 1), lambda_map = settings$lambda_map * c(10, 1, 0.1))
  })
}
