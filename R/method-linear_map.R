method_linear_map <- function() {
  learned_map("linear", "a linear map, learned with the plan", function(settings) {
    list(
      lambda_plan = settings$lambda_plan * c(1, 0.2),
      lambda_map = settings$lambda_map * c(100, 10, 1)
    )
  })
}
