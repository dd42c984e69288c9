#' Read answers from a CSV file
#'
#' Reads a filled-in sheet from [write_queries()], or any table of answers, as spreadsheets save
#' it: with commas, semicolons or tabs, decimal points or commas, a byte-order mark, Windows line
#' ends, empty rows, or a title above the header. What is ambiguous is refused, not guessed.
#'
#' A **long** file has the columns `expert`, `task` and `value`, and optionally `answer_id`, in any
#' order and letter case. Other columns are ignored. A **wide** file has a row for each expert and a
#' column for each task; the ids are in the `expert` column, or else the first.
#'
#' Values are numbers, `TRUE` or `FALSE`. `NA` (also `N/A` and `#N/A`) marks a cell unavailable. A
#' blank value is no answer: its row is left out, so a study still awaits it. Ids stay text as
#' written, such as `04` or `NA`, without surrounding spaces and without the apostrophe that
#' [write_queries()] puts before a formula sign.
#'
#' @param file A string: the file's path.
#' @param expert,task,value `NULL` or a string: the name of that column, if it is not the usual one.
#' @param layout `"auto"`, `"long"` or `"wide"`. A file with a `task` or `value` column is taken as
#'   long. Say `"wide"` to let an expert have several rows.
#' @param sep,dec `NULL` to find them from the file, or a string: the separator (`","`, `";"`,
#'   `"\t"` or `"|"`) and the decimal mark (`"."` or `","`).
#' @param encoding `"UTF-8"` or `"Latin-1"`.
#' @param blank `"skip"` to leave blank values out, or `"NA"` to return them as `NA`, which keeps an
#'   expert with no values in a table for [bandit_replay()].
#' @return A data frame with `expert` and `task` (character), `value` (double) and, if the file has
#'   it, `answer_id` (character). Rows in messages count the file's rows, from 1.
#' @family studies
#' @examples
#' file <- tempfile(fileext = ".csv")
#' writeLines(c("Marks, week 1", "Expert;sums;maps", "04;0,5;", "07;1;NA"), file)
#' read_responses(file)
#' @export
read_responses <- function(
  file,
  expert = NULL,
  task = NULL,
  value = NULL,
  layout = c("auto", "long", "wide"),
  sep = NULL,
  dec = NULL,
  encoding = c("UTF-8", "Latin-1"),
  blank = c("skip", "NA")
) {
  check_readable(file, "file")
  given <- column_names(expert, task, value)
  layout <- check_choice(layout, "layout", c("auto", "long", "wide"))
  encoding <- check_choice(encoding, "encoding", c("UTF-8", "Latin-1"))
  blank <- check_choice(blank, "blank", c("skip", "NA"))
  top <- top_lines(file)
  sep <- check_choice(sep %||% find_separator(top), "sep", separators)
  # fread() takes a file whose first line has no separator for one column.
  titles <- which.max(c(grepl(sep, top, fixed = TRUE, useBytes = TRUE), FALSE)) - 1
  sheet <- below_header(read_cells(file, sep, titles, encoding), given, layout)
  dec <- check_choice(dec %||% sheet_decimal_mark(sheet, given, layout, sep), "dec", c(".", ","))
  long <- as_long(sheet$data, given, sheet$rows, function(...) as_values(..., dec = dec), layout)
  kept <- blank == "NA" | !long$blank
  new_frame(
    expert = unguard(long$expert[kept]),
    task = unguard(long$task[kept]),
    value = long$value[kept],
    answer_id = long$answer_id[kept]
  )
}

# In order of preference: a comma may be a decimal mark, and the others seldom occur by chance.
separators <- c("\t", ";", ",", "|")

# The file's first lines, without their quoted text.
top_lines <- function(file) {
  gsub("\"[^\"]*\"", "x", readLines(file, n = 200, warn = FALSE, skipNul = TRUE), useBytes = TRUE)
}

find_separator <- function(lines) {
  uses <- vapply(separators, function(sep) sum(grepl(sep, lines, fixed = TRUE, useBytes = TRUE)), 0)
  separators[uses >= min(max(uses), max(uses) * 2 / 3)][1]
}

# Every cell as trimmed text, in a matrix with a row for each row of the file.
read_cells <- function(file, sep, skip, encoding) {
  unreadable <- function(problem) {
    fail(
      "file",
      c(
        "{.file {file}} cannot be read as a table.",
        i = "Save it as CSV in UTF-8, with equally many fields in each row."
      ),
      parent = problem
    )
  }
  # fread() must run to its end even after a warning, or its next call warns too.
  warned <- NULL
  cells <- tryCatch(
    withCallingHandlers(
      data.table::fread(
        file = file,
        sep = sep,
        header = FALSE,
        skip = skip,
        fill = TRUE,
        colClasses = "character",
        na.strings = NULL,
        encoding = encoding,
        data.table = FALSE,
        showProgress = FALSE,
        nThread = 1
      ),
      warning = function(problem) {
        warned <<- problem
        invokeRestart("muffleWarning")
      }
    ),
    error = unreadable
  )
  if (!is.null(warned)) {
    unreadable(warned)
  }
  cells <- matrix(enc2utf8(as.character(unlist(cells, use.names = FALSE))), nrow(cells))
  cells <- rbind(matrix("", skip, ncol(cells)), cells)
  garbled <- row(cells)[!validUTF8(cells)]
  if (length(garbled) > 0) {
    fail(
      "file",
      c(
        "Row {min(garbled)} of {.file {file}} is not UTF-8 text.",
        i = "Save the file as \"CSV UTF-8\", or give {.code encoding = \"Latin-1\"}."
      )
    )
  }
  cells[is.na(cells)] <- ""
  # fread() leaves a quoted field's doubled quotes as they are.
  cells[] <- trim(gsub("\"\"", "\"", cells, fixed = TRUE))
  cells
}

# The header is the first row that names a standard column, or else the first about as full as any.
find_header <- function(cells, given) {
  filled <- rowSums(cells != "")
  if (max(filled, 0) < 2) {
    fail(
      "data",
      c(
        "The file has no table of two or more columns.",
        i = "If its separator was missed, give it as {.arg sep}."
      )
    )
  }
  top <- cells[seq_len(min(100, nrow(cells))), , drop = FALSE]
  named <- rowSums(array(
    plain_name(top) %in% plain_name(c("expert", "task", "value", given)),
    dim(top)
  ))
  named[filled[seq_along(named)] < 2] <- 0
  if (any(named > 0)) which.max(named) else which(filled >= max(2, max(filled) - 1))[1]
}

below_header <- function(cells, given, layout) {
  header_row <- find_header(cells, given)
  used <- colSums(cells[header_row:nrow(cells), , drop = FALSE] != "") > 0
  header <- cells[header_row, used]
  rows <- which(rowSums(cells != "") > 0 & seq_len(nrow(cells)) > header_row)
  body <- cells[rows, used, drop = FALSE]
  # Sheets that were pasted together repeat the header.
  fresh <- colSums(t(body) != header) > 0
  rows <- rows[fresh]
  body <- body[fresh, , drop = FALSE]
  columns <- find_columns(header, given)
  if (is.na(columns[["expert"]]) && (layout == "wide" || !is_long(columns))) {
    check_first_column(body[, 1], header[1])
    header[1] <- "expert"
  }
  unnamed <- which(header == "")
  # An unnamed first column is the row numbers that write.csv() adds.
  stray <- rowSums(body[, setdiff(unnamed, 1), drop = FALSE] != "") > 0
  if (any(stray)) {
    fail(
      "data",
      c(
        "Row {some(rows[stray])} has a value in a column with no name.",
        i = "Name the column. In a file with commas between fields, put quotes around
                        decimal commas."
      )
    )
  }
  data <- as.data.frame(body)
  names(data) <- header
  list(data = `names<-`(data[header != ""], header[header != ""]), rows = rows)
}

check_first_column <- function(ids, name) {
  if (any(grepl("^-?[0-9]*[.,][0-9]+$", ids)) && all(is_number_text(ids, ".,"))) {
    fail(
      "data",
      c(
        "The first column, {quoted(name)}, holds values rather than ids.",
        i = "Add a column of ids named {.field expert}, or name it in {.arg expert}."
      )
    )
  }
}

sheet_decimal_mark <- function(sheet, given, layout, sep) {
  columns <- find_columns(names(sheet$data), given)
  long <- layout != "wide" && is_long(columns)
  values <- if (long) columns[["value"]] else setdiff(seq_along(sheet$data), columns[["expert"]])
  values <- sheet$data[values[!is.na(values)]]
  decimal_mark(unlist(values, use.names = FALSE), rep(sheet$rows, length(values)), sep)
}
