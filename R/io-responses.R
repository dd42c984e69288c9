#' Read answers from a CSV file
#'
#' Reads a filled-in sheet from [write_queries()], or any table of answers, as spreadsheets save
#' it: with commas, semicolons or tabs, decimal points or commas, a byte-order mark, Windows line
#' ends, empty rows, or a title above the header. What is ambiguous is refused, not guessed.
#'
#' A **long** file has the columns `expert`, `task` and `value`, and optionally `answer_id`, in any
#' order and letter case. Other columns are ignored, and for [study_tell()] `answer_id` and `value`
#' are enough. A **wide** file has a row for each expert and a column for each task. The ids are in
#' the `expert` column, or else in the one that plainly holds ids, which a message then names. With
#' `layout = "wide"` and a `task` column instead, it has a row for each task.
#'
#' Values are numbers, `TRUE` or `FALSE`, or words that `codes` explains. `NA` (also `N/A`, `#N/A`
#' and `NaN`) says that the expert has no answer to that task. A blank value is no answer: its row
#' is left out, so a study still awaits it. A row that repeats another's `answer_id` counts once.
#' Ids stay text as written, such as `04` or `NA`, without surrounding spaces and without the
#' apostrophe that [write_queries()] puts before a formula sign.
#'
#' A file may be compressed by gzip, bzip2 or xz, or be the only one in a zip.
#'
#' Some numbers are ambiguous: `1.250` may be 1250, and `1,3` may be two ticked boxes. If the other
#' values make that likely, the file is refused until you give `dec`. If they only leave it open, a
#' message says so. A message also names a further column of a long table that seems to list each
#' answer several times.
#'
#' @param file A string: the file's path.
#' @param expert,task,value,answer_id `NULL` or a string: the name of that column, if it is not the
#'   usual one.
#' @param layout `"auto"`, `"long"` or `"wide"`. A file with a `task` or `value` column is taken as
#'   long. Say `"wide"` to let an expert have several rows.
#' @param sep,dec `NULL` to find them from the file, or a string: the separator (`","`, `";"`,
#'   `"\t"` or `"|"`) and the decimal mark (`"."` or `","`).
#' @param encoding `"UTF-8"`, `"Latin-1"` (older CSV files from Windows) or `"UTF-16"` (Excel's
#'   "Unicode Text"; also `"UTF-16LE"`, and `"UTF-16BE"` for the other byte order).
#' @param blank `"skip"` to leave blank values out, or `"NA"` to return them as `NA`, which keeps an
#'   expert with no values in a table for [bandit_replay()].
#' @param na `NULL`, or numbers or strings that stand for a missing value, such as `-99`. A value
#'   that looks like such a code draws a warning, unless `na` is `numeric()`. With `character()`,
#'   not even `NA` is missing.
#' @param codes `NULL`, or a named numeric vector: the number for each word, in any letter case, as
#'   in `c(yes = 1, no = 0)`.
#' @param skip_rows `NULL`, or whole numbers: rows to leave out, such as a survey's further header
#'   rows. They count as in messages.
#' @param tasks `NULL`, or a vector of ids: the only tasks to read. In a wide table of experts these
#'   are the names of columns.
#' @param categorical `NULL`, `TRUE` for all tasks, or a vector of task ids: their answers are
#'   options with no order, such as a choice or a genotype. Their text stays as it is written.
#'   Only [method_nearest()] and the [mixture][method_mixture()] take such tasks.
#' @return A data frame with `expert` and `task` (character), `value` (double, or character if any
#'   is a word) and, if the file has it, `answer_id` (character).
#'   Rows in messages count the file's rows from 1, as a spreadsheet
#'   does. A file may have at most 200 million cells.
#' @family studies
#' @examples
#' file <- tempfile(fileext = ".csv")
#' writeLines(c("Marks, week 1", "Expert;sums;maps", "04;0,5;", "07;1;NA"), file)
#' read_responses(file)
#'
#' writeLines(c("ResponseId,Seconds,Q1,Q2", "Id,Time,Sums,Maps", "R_a,310,yes,-99"), file)
#' read_responses(file, skip_rows = 2, tasks = c("Q1", "Q2"), codes = c(yes = 1, no = 0), na = -99)
#' @export
read_responses <- function(
  file,
  expert = NULL,
  task = NULL,
  value = NULL,
  layout = c("auto", "long", "wide"),
  sep = NULL,
  dec = NULL,
  encoding = "UTF-8",
  blank = c("skip", "NA"),
  na = NULL,
  codes = NULL,
  skip_rows = NULL,
  tasks = NULL,
  answer_id = NULL,
  categorical = NULL
) {
  check_readable(file, "file")
  reading <- new_reading(expert, task, value, answer_id, na, codes, skip_rows, tasks, categorical)
  reading$layout <- check_choice(layout, "layout", c("auto", "long", "wide"))
  reading$dec <- if (!is.null(dec)) check_choice(dec, "dec", c(".", ","))
  blank <- check_choice(blank, "blank", c("skip", "NA"))
  text <- read_text(file, check_choice(encoding, "encoding", names(encodings)))
  reading$sep <- check_choice(sep %||% find_separator(text, reading), "sep", separators)
  cells <- split_cells(text, reading$sep)
  row <- attr(cells, "misquoted")
  if (!is.null(row)) {
    remedy <- "Remove it, or put the whole cell in quotes and double the quotes within."
    fail("file", "{.file {file}} has a stray or unclosed quote in row {row}.", i = remedy)
  }
  check_skipped(reading$skip_rows, nrow(cells))
  sheet <- below_header(without_skipped(cells, reading), reading)
  long <- as_long(sheet$data, reading, sheet$rows)
  long <- take(long, (blank == "NA" | !long$blank) & !is_repeated(long, reading))
  warn_of_missing_codes(long$value, long$task, reading)
  new_frame(
    expert = unguard(id_text(long$expert)),
    task = unguard(id_text(long$task)),
    value = shown_values(long$value),
    answer_id = long$answer_id
  )
}

# The header is among so many rows.
header_depth <- 100

without_skipped <- function(cells, reading) {
  cells[intersect(reading$skip_rows, seq_len(nrow(cells))), ] <- ""
  cells
}

# The separator under which the header names most of the columns sought, or else under which most
# rows are as wide as the header.
find_separator <- function(text, reading) {
  text <- substr(text, 1, 1e6)
  present <- Filter(function(sep) grepl(sep, text, fixed = TRUE, useBytes = TRUE), separators)
  if (length(present) < 2) {
    return(c(present, ",")[1])
  }
  merits <- vapply(present, FUN.VALUE = numeric(2), function(sep) {
    top <- without_skipped(utils::head(split_cells(text, sep), header_depth), reading)
    header <- find_header(top, reading)
    if (is.na(header)) {
      return(c(0, 0))
    }
    filled <- rowSums(top != "")
    c(count_sought(top, reading)[header], sum(filled >= 2 & filled <= filled[header] + 1))
  })
  present[order(-merits[1, ], -merits[2, ])[1]]
}

count_sought <- function(cells, reading) {
  sought <- plain_name(c(standard_columns, reading$columns, id_text(reading$tasks)))
  rowSums(array(plain_name(cells) %in% sought, dim(cells)))
}

holds_number <- function(cells) rowSums(array(is_number_text(cells, ".,"), dim(cells))) > 0

# The first row that names most of the columns sought, or else the first about as full as any.
find_header <- function(cells, reading) {
  top <- utils::head(cells, header_depth)
  filled <- rowSums(top != "")
  named <- count_sought(top, reading) * (filled >= 2)
  first_full <- which(filled >= max(2, filled - 1))[1]
  # Further down, one such word beside numbers is somebody's answer, unless it heads the row.
  heads <- count_sought(top[, seq_len(min(1, ncol(top))), drop = FALSE], reading) > 0
  named[named == 1 & !heads & holds_number(top) & seq_along(named) > first_full] <- 0
  if (any(named > 0)) which.max(named) else first_full
}

# The table as a data frame of text, and the file's `rows` that it came from.
below_header <- function(cells, reading) {
  header_row <- find_header(cells, reading)
  if (is.na(header_row)) {
    remedy <- "If its separator was missed, give it as {.arg sep}."
    fail("data", "The file has no table of two or more columns.", i = remedy)
  }
  filled <- `dim<-`(nzchar(cells), dim(cells))
  filled[seq_len(header_row - 1), ] <- FALSE
  used <- colSums(filled) > 0
  header <- cells[header_row, used]
  point_out_rows_above(cells[seq_len(header_row - 1), , drop = FALSE], header)
  # Sheets that were pasted together repeat the header.
  headers <- which(cells[, which.max(used)] == header[1])
  headers <- headers[colSums(t(cells[headers, used, drop = FALSE]) != header) == 0]
  rows <- which(replace(rowSums(filled) > 0, headers, FALSE))
  body <- cells[rows, used, drop = FALSE]
  check_unnamed_columns(body, header, rows)
  point_out_swallowed_rows(body, rows, reading$sep)
  if (count_sought(rbind(header), reading) == 0) {
    point_out_missing_header(body, header, header_row)
  }
  list(data = stats::setNames(as.data.frame(body), header), rows = rows)
}

# An unnamed first column is the row names that write.csv() adds.
check_unnamed_columns <- function(body, header, rows) {
  stray <- rowSums(body[, setdiff(which(header == ""), 1), drop = FALSE] != "") > 0
  if (any(stray)) {
    fail(
      "data",
      "Row {some(rows[stray])} has a value in a column with no name.",
      i = "Name the column. In a file with commas between fields, put quotes around
           decimal commas."
    )
  }
}

point_out_rows_above <- function(above, header) {
  filled <- rowSums(above != "")
  # A full row above a header with numbers in it may be the real header.
  telling <- holds_number(above) | filled >= max(3, length(header)) & holds_number(rbind(header))
  like_data <- which(filled >= max(2, min(3, length(header))) & telling)
  if (length(like_data) > 0) {
    advise("Left out, as standing above the header: row {some(like_data)}.")
  }
}

point_out_missing_header <- function(body, header, row) {
  names <- header[-1]
  numbered <- length(names) > 1 && identical(names, as.character(seq_along(names)))
  if (nzchar(header[1]) && !numbered && all(is_number_text(names, ".,"))) {
    advise("Row {row} is taken as the header. If it holds answers, add a header above it.")
  }
}

# Two stray quotes make one cell of all the rows between them, and that is valid CSV.
point_out_swallowed_rows <- function(body, rows, sep) {
  long <- which(grepl("\n", body, fixed = TRUE, useBytes = TRUE))
  lines <- lapply(strsplit(body[long], "\n", fixed = TRUE), `[`, -1)
  fields <- strsplit(paste0(unlist(lines), sep), sep, fixed = TRUE)
  like_row <- lengths(fields) == ncol(body) &
    vapply(fields, function(line) any(is_number_text(trim(line), ".,")), NA)
  if (length(long) > 0 && any(like_row)) {
    caution(
      "A quoted cell in row {some(unique(rows[row(body)[rep(long, lengths(lines))[like_row]]]))}
       holds lines that look like rows. They were not read as answers.",
      i = "If they are rows, remove the stray quotes around them."
    )
  }
}
