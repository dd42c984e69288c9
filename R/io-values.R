# Numbers as people type them.

spelled_values <- c("true" = 1, "false" = 0, "na" = NA, "n/a" = NA, "#n/a" = NA)

tidy_number_text <- function(x) chartr("\u2212", "-", tolower(trim(as.character(x))))

is_number_text <- function(text, marks) {
  grepl(sprintf("^[+-]?([0-9]+[%1$s]?[0-9]*|[%1$s][0-9]+)(e[+-]?[0-9]+)?$", marks), text)
}

holds_no_numbers <- function(x) {
  if (!is_text(x)) {
    return(!is.numeric(x) && !is.logical(x))
  }
  text <- tidy_number_text(unique(x))
  text <- text[!text %in% c(NA, "", names(which(is.na(spelled_values))))]
  # "5%" and "$5" are numbers gone wrong, and must be refused rather than left out.
  length(text) > 0 &&
    !any(
      text %in%
        names(spelled_values) |
        grepl("^\\W*[0-9][^a-z:/-]*$", text) |
        is_number_text(text, ".,")
    )
}

# A column as doubles. Blank text becomes NA.
as_values <- function(x, rows, column, dec = ".") {
  if (is.null(dim(x)) && (is.numeric(x) || is.logical(x))) {
    return(as.double(x))
  }
  if (!is_text(x)) {
    fail("data", "Column {quoted(column)} must hold numbers, not {describe(x)}.")
  }
  text <- tidy_number_text(x)
  number <- is_number_text(text, dec)
  bad <- !number & !text %in% c(NA, "", names(spelled_values))
  if (any(bad)) {
    fail(
      "data",
      c(
        "Column {quoted(column)} has text for a number in row {some(rows[bad])}:
       {some(quoted(x[bad]))}.",
        i = "Write a plain number such as {paste0('1234', dec, '5')}, TRUE or FALSE, or NA for an
           unavailable cell."
      ),
      rows = rows[bad]
    )
  }
  values <- unname(spelled_values[text])
  values[number] <- as.double(chartr(",", ".", text[number]))
  values
}

# The decimal mark of a file's values. A mark that might as well group thousands is not guessed.
decimal_mark <- function(text, rows, sep) {
  text <- tidy_number_text(text)
  marked <- lapply(c("." = ".", "," = ","), function(mark) {
    which(grepl(mark, text, fixed = TRUE) & is_number_text(text, mark))
  })
  marked <- marked[lengths(marked) > 0]
  if (length(marked) == 0) {
    return(".")
  }
  first <- vapply(marked, `[`, 1L, 1) # nolint: object_usage_linter. The messages use it.
  if (length(marked) == 2) {
    fail(
      "data",
      c(
        "The values mix decimal marks: {quoted(text[first[1]])} in row {rows[first[1]]}
                    and {quoted(text[first[2]])} in row {rows[first[2]]}.",
        i = "Use one mark throughout, and no thousands separator."
      )
    )
  }
  usual <- if (sep == ";") "," else "."
  if (names(marked) != usual && all(grepl("^[+-]?[1-9][0-9]{0,2}.[0-9]{3}$", text[marked[[1]]]))) {
    fail(
      "data",
      c(
        "{quoted(text[first])} in row {rows[first]} may have a decimal mark or a
                    thousands separator.",
        i = "Give the decimal mark as {.arg dec}, and remove any thousands separators."
      )
    )
  }
  names(marked)
}
