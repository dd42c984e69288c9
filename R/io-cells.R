# A delimited file as a matrix of text.

# In order of preference: a comma may be a decimal mark, and the others seldom occur by chance.
separators <- c("\t", ";", ",", "|")

max_file_cells <- 2e8

# The names that users give, and iconv's.
encodings <- c(
  "UTF-8" = "UTF-8",
  "Latin-1" = "CP1252",
  "UTF-16" = "UTF-16LE",
  "UTF-16LE" = "UTF-16LE",
  "UTF-16BE" = "UTF-16BE"
)

read_text <- function(file, encoding) {
  bytes <- read_bytes(
    file,
    "file",
    "{.file {file}} cannot be unpacked. It may be cut short or damaged."
  )
  # Fixed-width exports pad cells with zero bytes, but only UTF-16 has them in its header.
  zeros <- if (!startsWith(encoding, "UTF-16")) grepRaw(as.raw(0), bytes, fixed = TRUE, all = TRUE)
  is_utf16 <- length(zeros) > 0 && zeros[1] <= min(grepRaw("[\r\n]", bytes), Inf) + 1
  text <- tryCatch(
    iconv(list(if (length(zeros) > 0) bytes[-zeros] else bytes), encodings[[encoding]], "UTF-8"),
    error = function(problem) NA
  )
  if (is_utf16 || is.na(text)) {
    remedy <- "Save it as \"CSV UTF-8\". Or give {.code encoding = \"Latin-1\"} for an older CSV
               file, or {.code encoding = \"UTF-16\"} for Excel's \"Unicode Text\"."
    fail("file", "{.file {file}} is not {encoding} text.", i = remedy)
  }
  if (!nzchar(text)) {
    fail("file", "{.file {file}} is empty.")
  }
  if (grepl("^\\W*\\{\\s*\"[^\"]*\"\\s*:", substr(text, 1, 1000))) {
    remedy <- "Read it with {.fn jsonlite::fromJSON} or, if it has a record a line,
               {.fn jsonlite::stream_in}. Give that to {.fn bandit_replay} or {.fn study_tell}."
    fail("file", "{.file {file}} holds JSON, not a delimited table.", i = remedy)
  }
  if (startsWith(text, "\ufeff")) substr(text, 2, nchar(text)) else text
}

# Trimmed cells, with a row for each row of the file. The attribute `misquoted` is the first row
# with a quote that does not enclose a whole cell, if other quotes do.
split_cells <- function(text, sep) {
  opening <- sprintf("(?<![^%s\r\n]) *\"", sep)
  enclosed <- sprintf("%s(?:[^\"]++|\"\")*+\" *(?![^%s\r\n])", opening, sep)
  stray <- regexpr(paste0(enclosed, "(*SKIP)(*F)|\""), text, perl = TRUE, useBytes = TRUE)
  quote <- if (grepl(opening, text, perl = TRUE, useBytes = TRUE)) "\"" else ""
  misquoted <- stray > 0 && nzchar(quote)
  bytes <- if (misquoted) c(charToRaw(text)[seq_len(stray - 1)], as.raw(32)) else charToRaw(text)
  read <- function(reader, ...) {
    connection <- withr::local_connection(rawConnection(bytes))
    reader(connection, sep = sep, quote = quote, blank.lines.skip = FALSE, comment.char = "", ...)
  }
  widths <- stats::na.omit(read(utils::count.fields))
  check_limit(as.double(length(widths)) * max(widths), max_file_cells, "The number of cells")
  what <- as.list(character(max(widths)))
  columns <- read(scan, what, na.strings = NULL, fill = TRUE, quiet = TRUE, encoding = "UTF-8")
  cells <- matrix(trim(unlist(columns)), ncol = length(what))
  `attr<-`(cells, "misquoted", if (misquoted) length(widths))
}

# Ids that already begin with apostrophes get one more, so that the guard can always be undone.
guard <- function(ids) {
  ifelse(grepl("^'*\\s*[=+@-]", ids) & !is_number_text(ids, "."), paste0("'", ids), ids)
}

unguard <- function(ids) {
  guarded <- which(startsWith(ids, "'"))
  replace(ids, guarded, sub("^'(?='*\\s*[=+@-])", "", ids[guarded], perl = TRUE))
}
