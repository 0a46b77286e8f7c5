# Runs a contest: otadapt and the peer in turn, on the same input. A time counts only if the result
# is as good as the peer's, which is checked here from the results themselves.

takes_control <- function(contest) length(formals(contest$ours)) > 0

our_call <- function(contest, iterations) {
  force(contest)
  if (is.na(iterations)) {
    return(contest$ours)
  }
  function() suppressWarnings(contest$ours(ot_control(tol_gap = 1e-9, max_iter = iterations)))
}

score_of <- function(contest, value) {
  unpack <- contest$unpack
  contest$score(if (is.null(unpack)) list(plan = as.matrix(value)) else unpack(value))
}

iterations_needed <- function(contest, peer_score) {
  for (limit in c(4, 24, 100, 1000)) {
    trace <- our_call(contest, limit)()$trace
    good <- contest$good(trace$objective, peer_score)
    if (any(good)) {
      return(which.max(good))
    }
  }
  stop("The peer's objective, ", peer_score, ", was not reached: ", min(trace$objective))
}

time_ours <- function(contest, iterations, peer_score) {
  ours <- measure(our_call(contest, iterations))
  ours$score <- score_of(contest, ours$value)
  if (!is.na(peer_score) && !contest$good(ours$score, peer_score)) {
    stop(ours$score, " against the peer's ", peer_score)
  }
  ours
}

# The peer's figures are NA if it gave no valid result. Ours then runs to its default tolerance.
race <- function(contest) {
  theirs <- contest$theirs()
  valid <- !is.null(theirs) && (is.null(contest$valid) || isTRUE(contest$valid(theirs)))
  peer_score <- if (valid) contest$score(theirs) else NA
  if (!valid) theirs <- list(seconds = NA, megabytes = NA)
  iterations <- if (valid && takes_control(contest)) iterations_needed(contest, peer_score) else NA
  ours <- time_ours(contest, iterations, peer_score)
  data.frame(
    seconds = ours$seconds, peer_seconds = theirs$seconds, ratio = theirs$seconds / ours$seconds,
    iterations, peer_megabytes = theirs$megabytes, score = ours$score, peer_score
  )
}
