method_exact <- function() {
  list(title = "exact transport", parameters = plan_parameters(), fit = adapt_by_plan)
}
