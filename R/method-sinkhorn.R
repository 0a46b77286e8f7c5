method_sinkhorn <- function() {
  list(
    title = "entropic transport",
    parameters = c(list(entropy = setting(0.05, check_number, above = 0)), plan_parameters()),
    fit = adapt_by_plan
  )
}
