# The decimal mark of a file's values. A mark that may mean something else is not guessed silently.

# `text` is the tidy text of the `columns`, one after another, and `rows` has the place of each.
decimal_mark <- function(text, columns, rows, sep) {
  # nolint start: object_usage_linter. The messages use it.
  place <- function(at) {
    column <- names(columns)[(at - 1) %/% nrow(columns) + 1]
    sprintf("%s in row %d of column %s", quoted(text[at]), rows[at], quoted(column))
  }
  # nolint end
  numbers <- lapply(c("." = ".", "," = ","), is_number_text, texts = text)
  marked <- lapply(numbers, function(number) which(number & !(numbers[[1]] & numbers[[2]])))
  marked <- marked[lengths(marked) > 0]
  if (length(marked) == 0) {
    return(".")
  }
  if (length(marked) == 2) {
    fail(
      "data",
      "The values mix decimal marks: {place(marked[[1]][1])} and {place(marked[[2]][1])}.",
      i = "Use one mark throughout, and no thousands separator."
    )
  }
  mark <- names(marked)
  at <- marked[[1]]
  doubt <- thousands_doubt(text, at, mark, sep) %||% list_doubt(text[at], mark, sep)
  if (!is.null(doubt)) {
    note <- c("{place(at[1])} may have a decimal mark, or {doubt$reading}.", i = doubt$remedy)
    if (doubt$likely) {
      fail("data", note)
    }
    advise(append(note, c(i = "It is read as a decimal."), 1))
  }
  mark
}

# 1.250 may be 1250. That is likely if the mark is not the separator's usual one, if whole numbers
# beside it are larger, or if they lack the zeros that it has.
thousands_doubt <- function(text, at, mark, sep) {
  if (sep == "," && mark == "." || !all(grepl("^[+-]?[1-9][0-9]{0,2}.[0-9]{3}$", text[at]))) {
    return(NULL)
  }
  whole <- abs(as.double(grep("^[+-]?[0-9]+$", text, value = TRUE)))
  unusual <- mark != if (sep == ";") "," else "."
  if (!unusual && any(whole >= 1000)) {
    return(NULL)
  }
  list(
    reading = "a thousands separator",
    remedy = "Give the decimal mark as {.arg dec}, and remove any thousands separators.",
    likely = any(unusual, whole >= 100, length(whole) > 0 & endsWith(text[at], "0"))
  )
}

# 1,3 may be boxes 1 and 3 of a form. That is likely if 1,10 stands beside it, since a decimal
# would have lost its zero or gained one.
list_doubt <- function(text, mark, sep) {
  if (mark != "," || !all(grepl("^[1-9][0-9]?,[1-9][0-9]?$", text))) {
    return(NULL)
  }
  first <- as.integer(sub(",.*", "", text))
  second <- as.integer(sub(".*,", "", text))
  likely <- any(second %% 10 == 0) && any(second < 10)
  if (likely || sep != ";" && all(first < second)) {
    list(
      reading = "list several choices",
      remedy = "If it is a decimal, give {.code dec = \",\"}. If not, leave the column out with
                {.arg tasks}, or give each choice a column of its own.",
      likely = likely
    )
  }
}
