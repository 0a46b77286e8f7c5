# Problems whose answers from POT 0.9.6 are in fixtures/peer.csv, by way of tools/record-peer.R.
peer_inputs <- function() {
  set.seed(1)
  directions <- matrix(rnorm(3 * 11), 3)
  list(
    x = matrix(rnorm(90), 30), y = matrix(rexp(69), 23), z = matrix(runif(120, 1, 4), 40),
    a = proportions(runif(30)), b = proportions(runif(23)),
    directions = sweep(directions, 2, sqrt(colSums(directions^2)), "/")
  )
}

peer_value <- function(...) {
  values <- utils::read.csv(test_path("fixtures", "peer.csv"))
  values$value[[match(paste(...), values$case)]]
}
