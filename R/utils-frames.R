# data.frame() costs more than a whole small run.
new_frame <- function(...) {
  columns <- list(...)
  if (0L %in% lengths(columns)) {
    columns <- columns[!vapply(columns, is.null, NA)]
  }
  attr(columns, "row.names") <- .set_row_names(length(columns[[1]])) # nolint: object_name_linter.
  class(columns) <- "data.frame"
  columns
}

# Those `rows` of each of a list's vectors and matrices.
take <- function(columns, rows) {
  lapply(columns, function(x) if (is.matrix(x)) x[rows, , drop = FALSE] else x[rows])
}

row_maxima <- function(x) {
  stats::setNames(x[cbind(seq_len(nrow(x)), max.col(x, "first"))], rownames(x))
}

# Lists of columns, one below another. A column that some lack is filled with NA.
stack_rows <- function(parts) {
  as.list(vctrs::vec_rbind(!!!lapply(Filter(length, unname(parts)), vctrs::new_data_frame)))
}

# Numbers the distinct rows of these vectors, in order of first appearance.
row_key <- function(...) as.vector(vctrs::vec_group_id(vctrs::new_data_frame(list(...))))

# How many times each row has come so far, itself included.
occurrence <- function(...) {
  key <- row_key(...)
  replace(key, order(key, method = "radix"), sequence(tabulate(key, max(key, 0))))
}
