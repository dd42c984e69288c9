# A delimited file as a matrix of text.

# In order of preference: a comma may be a decimal mark, and the others seldom occur by chance.
separators <- c("\t", ";", ",", "|")

max_file_cells <- 2e8

# Stands for a byte that is no text in the file's encoding.
bad_byte <- "\u001a\u0001"

read_text <- function(file, encoding) {
  from <- c("UTF-8" = "UTF-8", "Latin-1" = "CP1252")[[encoding]]
  bytes <- if (file.size(file) > 0) readr::read_file_raw(normalizePath(file))
  # R's strings cannot hold a zero byte.
  text <- iconv(list(as.raw(bytes[bytes != as.raw(0)])), from, "UTF-8", sub = bad_byte)
  if (!nzchar(text)) {
    fail("file", "{.file {file}} is empty.")
  }
  gsub("\r\n?", "\n", text, perl = TRUE)
}

# Trimmed cells, with a row for each row of the file. The attribute `misquoted` is the first row
# whose quotes do not pair up, if any.
split_cells <- function(text, sep, rows = -1) {
  # readr wants the separator straight after a closing quote.
  padding <- sprintf("(?<![^%1$s\n]) *\"(?:[^\"]++|\"\")*+\"\\K +(?![^%1$s\n])", sep)
  fields <- suppressWarnings(readr::tokenize(
    charToRaw(gsub(padding, "", text, perl = TRUE, useBytes = TRUE)),
    readr::tokenizer_delim(
      sep,
      na = character(),
      escape_backslash = FALSE,
      skip_empty_rows = FALSE
    ),
    n_max = rows
  ))
  widths <- lengths(fields)
  if (as.double(length(widths)) * max(widths, 0) > max_file_cells) {
    fail("limit", "The file's table has more than {count_text(max_file_cells)} cells.")
  }
  filled <- as.character(unlist(fields))
  filled[filled == "[EMPTY]"] <- ""
  Encoding(filled) <- "UTF-8"
  cells <- matrix("", length(widths), max(widths, 0))
  cells[cbind(rep(seq_along(widths), widths), sequence(widths))] <- trim(filled)
  structure(cells, misquoted = attr(fields, "problems")$row[1])
}

check_cells <- function(cells, file) {
  garbled <- row(cells)[grepl(bad_byte, cells, fixed = TRUE)]
  if (length(garbled) > 0) {
    fail(
      "file",
      c(
        "Row {min(garbled)} of {.file {file}} is not UTF-8 text.",
        i = "Save the file as \"CSV UTF-8\", or give {.code encoding = \"Latin-1\"}."
      )
    )
  }
  if (!is.null(attr(cells, "misquoted"))) {
    fail(
      "file",
      c(
        "{.file {file}} has a quote in row {attr(cells, 'misquoted')} that is not closed at the end
         of its cell.",
        i = "Remove it, or put the whole cell in quotes and double the quotes within."
      )
    )
  }
}

# Ids that already begin with apostrophes get one more, so that the guard can always be undone.
guard <- function(ids) {
  ifelse(grepl("^'*\\s*[=+@-]", ids) & !is_number_text(ids, "."), paste0("'", ids), ids)
}

unguard <- function(ids) sub("^'(?='*\\s*[=+@-])", "", ids, perl = TRUE)
