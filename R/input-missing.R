# What becomes of rows with missing cells: "fill" them, "omit" them, or "fail".

check_na_action <- function(x, arg, call) {
  actions <- c(na.pass = "fill", na.fail = "fail", na.omit = "omit", na.exclude = "omit")
  for (name in names(actions)) {
    if (identical(x, name) || identical(x, getExportedValue("stats", name))) {
      return(actions[[name]])
    }
  }
  fail("{.arg {arg}} must be {.code na.pass}, {.code na.omit} or {.code na.fail}.", call)
}

# The rows that have enough cells: all of them or, if cells are filled, any.
usable_rows <- function(x, fills) which(unname(rowSums(is.na(x))) < if (fills) ncol(x) else 1L)

# Gives the cells that are missing, or NULL if none is. Complete data are read only once.
check_cells <- function(x, na_action, arg, call) {
  range <- value_range(x)
  if (range$finite || na_action == "fail") {
    check_finite(x, arg, call, range = range)
    return(NULL)
  }
  missing <- is.na(x)
  check_finite(replace(x, missing, 0), arg, call)
  missing
}

# The filler of a fitted domain. One without missing cells stores none.
domain_filler <- function(domain, batch) domain$schema$filler %||% fit_filler(domain$x, batch)

# The domain with its missing cells filled in, and its filler in its schema. A column with no value
# at all is first predicted by the `other` domain's filler or, without one, is constant.
fill_domain <- function(domain, batch = domain$batch, other = NULL) {
  if (is.null(domain$missing)) {
    return(domain)
  }
  x <- domain$x
  empty <- colSums(!domain$missing) == 0
  if (any(empty) && !is.null(other)) {
    x[, empty] <- fill_cells(domain_filler(other, NULL), x, NULL)[, empty]
  }
  domain$schema$filler <- fit_filler(x, batch)
  domain$x <- fill_cells(domain$schema$filler, domain$x, batch)
  domain
}
