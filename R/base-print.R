# The layout that every print() method shares.

print_fields <- function(title, fields) {
  keys <- paste0("  ", format(paste0(names(fields), ":")))
  writeLines(c(title, unlist(Map(wrap_list, keys, fields), use.names = FALSE)))
}

# Breaks only between quoted names, so that the user's text stays whole.
wrap_list <- function(key, field) {
  items <- strsplit(field, '(?<=",) (?=")', perl = TRUE)[[1L]]
  lines <- paste(key, items[1L])
  for (item in items[-1L]) {
    longer <- paste(lines[length(lines)], item)
    if (nchar(longer, "bytes") <= getOption("width")) {
      lines[length(lines)] <- longer
    } else {
      lines <- c(lines, paste(strrep(" ", nchar(key)), item))
    }
  }
  lines
}

describe_settings <- function(settings) {
  paste(names(settings), "=", vapply(settings, format, character(1L), digits = 3L), collapse = ", ")
}
