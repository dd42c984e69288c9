# A delimited file as a matrix of text.

# In order of preference: a comma may be a decimal mark, and the others seldom occur by chance.
separators <- c("\t", ";", ",", "|")

max_file_cells <- 2e8

# The header is among so many rows.
header_depth <- 100

# The names that users give, and iconv's.
encodings <- c(
  "UTF-8" = "UTF-8",
  "Latin-1" = "CP1252",
  "UTF-16" = "UTF-16LE",
  "UTF-16LE" = "UTF-16LE",
  "UTF-16BE" = "UTF-16BE"
)

read_text <- function(file, encoding) {
  refuse_text <- function(problem = NULL, where = "") {
    fail(
      "file",
      c(
        "{.file {file}} is not {encoding} text{where}.",
        i = "Save it as \"CSV UTF-8\". Or give {.code encoding = \"Latin-1\"} for an older CSV file,
             or {.code encoding = \"UTF-16\"} for Excel's \"Unicode Text\"."
      ),
      parent = problem
    )
  }
  bytes <- if (file.size(file) > 0) readr::read_file_raw(normalizePath(file)) else raw()
  # readr would end the text at a zero byte, without a word. Fixed-width exports pad with them.
  zeros <- if (!startsWith(encoding, "UTF-16")) grepRaw(as.raw(0), bytes, fixed = TRUE, all = TRUE)
  if (length(zeros) > 0) {
    if (zeros[1] <= min(grepRaw("[\r\n]", bytes), Inf) + 1) {
      refuse_text(where = ": its first line holds zero bytes")
    }
    bytes <- bytes[-zeros]
  }
  text <- withCallingHandlers(
    readr::read_file(bytes, readr::locale(encoding = encodings[[encoding]])),
    error = refuse_text
  )
  if (!validUTF8(text)) {
    lines <- strsplit(text, "\r\n?|\n", useBytes = TRUE)[[1]]
    refuse_text(where = paste(" in line", which.min(validUTF8(lines))))
  }
  if (!nzchar(text)) {
    fail("file", "{.file {file}} is empty.")
  }
  text
}

opening_of <- function(text) substr(text, 1, 1e6)

check_not_json <- function(text, file) {
  opening <- opening_of(text)
  if (!grepl("^\\s*(\\[\\s*)?\\{\\s*\"[^\"]*\"\\s*:", opening, perl = TRUE, useBytes = TRUE)) {
    return()
  }
  by_line <- grepl("^\\s*\\{.*\\}\\s*\\{", opening, perl = TRUE, useBytes = TRUE)
  reader <- if (by_line) "jsonlite::stream_in(file(%s))" else "jsonlite::fromJSON(%s)"
  call <- sprintf(reader, quoted(file)) # nolint: object_usage_linter. The message uses it.
  fail(
    "file",
    c(
      "{.file {file}} holds JSON, not a delimited table.",
      i = "Read it with {.code {call}}, and give that data frame to {.fn bandit_replay} or
           {.fn study_tell}."
    )
  )
}

# Trimmed cells, with a row for each row of the file. The attribute `misquoted` is the first row
# whose quotes do not pair up, if any.
split_cells <- function(text, sep, rows = Inf) {
  # readr wants the separator straight after a closing quote.
  padding <- sprintf("(?<![^%1$s\n]) *\"(?:[^\"]++|\"\")*+\"\\K +(?![^%1$s\n])", sep)
  # By bytes, since R 4.2 takes quadratic time to place matches among accents.
  text <- gsub("\r\n?", "\n", text, perl = TRUE, useBytes = TRUE)
  bytes <- charToRaw(gsub(padding, "", text, perl = TRUE, useBytes = TRUE))
  # readr would search a string for line ends, as slowly as it reads it.
  file <- withr::local_tempfile()
  writeBin(bytes, file)
  if (file.size(file) != length(bytes)) {
    fail("file", "The temporary folder, {.file {tempdir()}}, has no room for a copy of the file.")
  }
  ends <- c(grepRaw("\n", bytes, fixed = TRUE, all = TRUE), length(bytes))
  top <- utils::head(ends, header_depth)
  marks <- grepRaw(sep, bytes[seq_len(max(top))], fixed = TRUE, all = TRUE)
  width <- 1 + max(diff(c(0, findInterval(top, marks))))
  height <- min(rows, length(ends))
  # Too wide a guess costs a report on each row, so a long file goes by its first rows' cells.
  if (height > header_depth) {
    width <- max(1, rowSums(!is.na(read_fields(file, sep, width, header_depth))))
  }
  cells <- read_fields(file, sep, width, height)
  cells[is.na(cells)] <- ""
  padded <- which(may_be_padded(cells))
  cells[padded] <- trim(cells[padded])
  cells
}

# At least `width` fields a row, with NA past a row's end. readr's second edition cannot do this: it
# merges a long row's fields, takes 5" for an opening quote, and does not report an unclosed one.
read_fields <- function(file, sep, width, rows) {
  if (as.double(rows) * width > max_file_cells) {
    fail("limit", "The file's table has more than {count_text(max_file_cells)} cells.")
  }
  table <- suppressWarnings(readr::with_edition(
    1,
    readr::read_delim(
      file,
      sep,
      col_names = paste0("X", seq_len(width)),
      col_types = strrep("c", width),
      na = character(),
      trim_ws = TRUE,
      n_max = rows,
      progress = FALSE,
      skip_empty_rows = FALSE
    )
  ))
  problems <- readr::problems(table)
  ragged <- endsWith(problems$actual, " columns")
  widest <- max(0, as.integer(sub(" columns", "", unique(problems$actual[ragged]), fixed = TRUE)))
  if (widest > width) {
    return(read_fields(file, sep, widest, rows))
  }
  cells <- as.character(unlist(table, use.names = FALSE))
  dim(cells) <- dim(table)
  attr(cells, "misquoted") <- if (!all(ragged)) problems$row[!ragged][1]
  cells
}

check_quotes <- function(cells, file) {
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

unguard <- function(ids) {
  guarded <- which(startsWith(ids, "'"))
  replace(ids, guarded, sub("^'(?='*\\s*[=+@-])", "", ids[guarded], perl = TRUE))
}
