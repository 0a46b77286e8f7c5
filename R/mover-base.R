# A mover is plain data that takes scaled rows of one domain into the other. Each row's result
# depends on that row alone.

move <- function(mover, rows) UseMethod("move")

identity_mover <- function() structure(list(), class = "ot_identity_mover")

#' @export
move.ot_identity_mover <- function(mover, rows) rows

# The mover that undoes this one.
reverse <- function(mover) UseMethod("reverse")
