# data.frame() costs more than a whole small run.
new_frame <- function(...) {
  columns <- list(...)
  if (any(lengths(columns) == 0)) {
    columns <- Filter(Negate(is.null), columns)
  }
  attributes(columns) <- list(
    names = names(columns),
    class = "data.frame",
    row.names = .set_row_names(length(columns[[1]]))
  )
  columns
}

# Those `rows` of each of a list's vectors and matrices.
take <- function(columns, rows) {
  lapply(columns, function(x) if (is.matrix(x)) x[rows, , drop = FALSE] else x[rows])
}

row_maxima <- function(x) {
  stats::setNames(x[cbind(seq_len(nrow(x)), max.col(x, "first"))], rownames(x))
}
