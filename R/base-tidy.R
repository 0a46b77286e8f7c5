# The result of tidy(), glance() or augment(). As in broom it is a tibble, which needs no package to
# be a data frame, and row names become the column `.rownames`.
as_tidy <- function(columns) {
  names <- if (is.data.frame(columns)) attr(columns, "row.names")
  kept <- attributes(columns)[intersect("axes", names(attributes(columns)))]
  columns <- c(if (is.character(names)) list(.rownames = names), as.list(columns))
  attributes(columns) <- c(kept, list(
    names = names(columns), row.names = .set_row_names(NROW(columns[[1L]])),
    class = c("tbl_df", "tbl", "data.frame")
  ))
  columns
}
