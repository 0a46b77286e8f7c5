# Text that names groups: classes, batches, or the levels of a predictor. Space around a name does
# not count, a blank is missing, and names that differ only in letter case are ambiguous.

is_category <- function(values) is.factor(values) || is.character(values)

trimmed <- function(names) {
  names <- trimws(names, whitespace = "[\\h\\v]")
  replace(names, !nzchar(names), NA)
}

# `values` are text or a factor, and `what` names them in messages.
as_categories <- function(values, what, call) {
  literal <- inherits(values, "AsIs")
  spellings <- if (is.factor(values)) levels(values) else unique(as.character(values))
  if (!all(validEnc(spellings))) {
    fail(c(
      "{what} holds text that is not valid in its encoding.",
      i = "Read the file again with its own, for instance {.code fileEncoding = \"latin1\"}."
    ), call)
  }
  if (is.factor(values) && are_tidy(spellings)) {
    return(factor_from_codes(as.integer(values), spellings))
  }
  spellings <- enc2utf8(spellings)
  if (!is.factor(values)) spellings <- sort(spellings, method = "radix")
  codes <- if (is.factor(values)) as.integer(values) else match(values, spellings)
  keys <- if (literal) spellings else trimmed(spellings)
  distinct <- unique(keys[!is.na(keys)])
  codes <- match(keys, distinct)[codes]
  if (!literal) check_case(distinct[tabulate(codes, length(distinct)) > 0L], what, call)
  # A name keeps its spaces if it is never written without them.
  names <- ifelse(distinct %in% spellings, distinct, spellings[match(distinct, keys)])
  factor_from_codes(codes, as.character(names))
}

# The usual case, which is worth telling quickly.
are_tidy <- function(names) {
  all(grepl("^[!-~]+$", names, perl = TRUE)) && !anyDuplicated(tolower(names))
}

check_case <- function(names, what, call) {
  lower <- tolower(names)
  twins <- names[lower %in% lower[duplicated(lower)]]
  if (length(twins) > 0L) {
    fail(c(
      "{what} has {some(twins)}, which differ only in letter case.",
      i = "Spell them alike. If they really differ, wrap the values in {.fn I}."
    ), call)
  }
}

# The place of each value of the factor among the `known` names.
match_categories <- function(values, known) {
  places <- match(levels(values), known)
  loose <- match(trimmed(levels(values)), trimmed(known), incomparables = NA)
  replace(places, is.na(places), loose[is.na(places)])[as.integer(values)]
}

# A few new names are new groups. But they are another coding of the `known` ones if they differ
# from those only in case, if one is the other's initial, or if several replace as many, and name
# at least the share `recoded_share` of the values.
check_same_coding <- function(values, known, what, call, recoded_share = 0.5) {
  places <- match_categories(values, known)
  is_new <- is.na(places) & !is.na(values)
  if (!any(is_new)) {
    return(invisible())
  }
  new <- tolower(trimmed(levels(droplevels(values[is_new]))))
  absent <- tolower(trimmed(known[tabulate(places, length(known)) == 0L]))
  initials <- function(names) substr(names[nchar(names) > 1L & grepl("^\\D", names)], 1L, 1L)
  recoded <- any(
    new %in% c(tolower(trimmed(known)), initials(absent)), absent %in% initials(new),
    min(length(new), length(absent)) > 1L && mean(is_new[!is.na(values)]) >= recoded_share
  )
  if (recoded) {
    fail(c(
      "{what} has {some(levels(droplevels(values)))} where the source has {some(known)}.",
      i = "Spell them alike. If the groups really differ, give the source a factor with all levels."
    ), call)
  }
}
