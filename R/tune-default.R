# Circular validation can't tell right labels from those that copy the source's class shares, and
# the default method's evidence can.

# The row of the `results` that wins: the `best` one, or else the best of method "auto".
checked_against_default <- function(best, results, candidates, domains, call) {
  defaults <- which(results$method == "auto" & results$score > -Inf)
  if (length(defaults) == 0L || best %in% defaults) {
    return(best)
  }
  rows <- c(defaults[which.max(results$score[defaults])], best)
  fits <- lapply(candidates[rows], function(candidate) {
    suppressWarnings(
      fit_domains(domains, find_method(candidate$method, call), candidate$settings, call),
      classes = c("otadapt_warning_trust", "otadapt_warning_convergence")
    )
  })
  task <- class_task(without_added_classes(target_pair(fits[[1L]], 1L), call), list(), call)
  labellings <- lapply(fits, function(fit) list(prob = probe_calls(fit, 1L, task, call)))
  rows[1L + (diff(log_evidence(labellings, task)) > tuned$given_prior)]
}
