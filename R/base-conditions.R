# Messages are cli templates written here. Users' text enters only as a substituted value, so braces
# in it are never evaluated.
fail <- function(message, call, class = "input", env = parent.frame()) {
  cli::cli_abort(
    message,
    class = c(paste0("otadapt_error_", class), "otadapt_error"), call = call, .envir = env
  )
}

# Lists the first few values for a message.
some <- function(values, most = 5L) {
  shown <- values[seq_len(min(length(values), most))]
  if (is.character(shown)) shown <- encodeString(shown, quote = "\"")
  more <- if (length(values) > most) paste(" and", length(values) - most, "more")
  paste0(paste(shown, collapse = ", "), more)
}

# Compiled code calls the result once a call has run for a second. The bar ends with the caller.
progress_bar <- function(task, env = parent.frame()) {
  force(env)
  bar <- NULL
  function(fraction) {
    if (is.null(bar)) {
      bar <<- cli::cli_progress_bar(
        task,
        total = 100, format = "{cli::pb_name}{cli::pb_bar} {cli::pb_percent}",
        current = FALSE, .envir = env
      )
    }
    cli::cli_progress_update(set = floor(99 * fraction), id = bar, .envir = env)
  }
}
