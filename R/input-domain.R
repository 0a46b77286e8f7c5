# A domain is a set of rows in the numeric form that everything else works on.
#
# With an entry for each row, or NULL:
#   x           a finite double matrix, without names
#   weights     non-negative, with sum 1
#   labels      a factor or a double vector; NA where unknown
#   batch       a factor: the batches of a target, or the sites of a source
#   covariates  a double matrix
#   partners    in a target, the number of the source row of the same specimen, or NA
#   missing     a logical matrix: the cells of `x` that were filled in
#   rows        the row numbers in the user's table
# For the whole:
#   size        the number of rows in the user's table
#   schema      how that table's columns became those of `x`
new_domain <- function(x, weights = rep(1, nrow(x)), labels = NULL, batch = NULL, covariates = NULL,
                       missing = NULL, rows = seq_len(nrow(x)), size = nrow(x), schema = NULL,
                       partners = NULL) {
  list(
    x = take_rows(x, seq_len(nrow(x))), weights = if (any(weights > 0)) normalise(weights),
    labels = if (!all(is.na(labels))) labels, batch = batch, covariates = covariates,
    missing = if (any(missing)) missing, rows = rows, size = size, schema = schema,
    partners = partners
  )
}

# The rows at these positions, perhaps with new `weights`.
slice_domain <- function(domain, positions, weights = domain$weights[positions]) {
  part <- function(values) if (!is.null(values)) take_rows(values, positions)
  new_domain(
    part(domain$x), weights, domain$labels[positions], domain$batch[positions],
    part(domain$covariates), part(domain$missing), domain$rows[positions], domain$size,
    domain$schema, domain$partners[positions]
  )
}

scaled_domain <- function(domain, scaling) {
  domain$x <- apply_scaling(domain$x, scaling)
  domain
}

# The rows that have a label and some weight.
labelled_positions <- function(domain) which(!is.na(domain$labels) & domain$weights > 0)

labelled_part <- function(domain) slice_domain(domain, labelled_positions(domain))

# About `most` rows that keep the rare classes, with weights that keep the classes' shares.
sample_domain <- function(domain, most) {
  classes <- if (is.factor(domain$labels)) class_codes(domain$labels) else integer(nrow(domain$x))
  kept <- thin_classes(domain$x, classes, domain$weights, most)
  slice_domain(domain, kept$rows, kept$weights)
}

# The positions of each batch's rows. A domain without batches is one.
batch_positions <- function(domain) {
  positions <- seq_along(domain$rows)
  if (is.null(domain$batch)) list(positions) else split(positions, domain$batch)
}

other_side <- function(side) if (side == "source") "target" else "source"
