method_exact <- function() {
  list(title = "exact transport", parameters = list(), fit = adapt_by_plan)
}
