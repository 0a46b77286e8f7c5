method_sinkhorn <- function() {
  list(
    title = "entropic transport",
    parameters = list(entropy = setting(0.05, check_number, above = 0)),
    fit = adapt_by_plan
  )
}
