#' Write a study's pending queries as a sheet to fill in
#'
#' Writes a CSV file in UTF-8 with one row for each answer still owed, and the columns `answer_id`,
#' `expert`, `task` and an empty `value`, and then any `price`. Read it back with
#' [read_responses()], whole or in part. An answer id names its study and its request. So it is
#' harmless to tell the same sheet twice, and a sheet of another study is refused.
#'
#' An id that a spreadsheet would run as a formula (it begins with `=`, `+`, `-` or `@`) gets a
#' leading apostrophe, which [read_responses()] removes. Spreadsheets also turn ids such as `04` or
#' `1.10` into numbers, and `1-2` into dates. That does no harm, since [study_tell()] goes by the
#' answer id.
#'
#' A sheet has at most 1,048,576 rows, a spreadsheet's limit. Write a larger round in parts.
#'
#' @param study A study.
#' @param file A string: the file's path.
#' @param sep `","`, `";"` or `"\t"`: the separator.
#' @param overwrite A flag: may an existing file be replaced? It might hold answers.
#' @param rows `NULL`, or whole numbers: which of the answers now owed to write, such as `1:5000`.
#'   Numbers past the last are left out.
#' @param experts `NULL`, or a vector of ids: write only what these experts owe.
#' @return `file`, invisibly.
#' @family studies
#' @examples
#' study <- start_study(c("w1", "w2", "w3"), c("sums", "maps"), bounds = c(0, 1), budget = 500)
#' file <- write_queries(study, tempfile(fileext = ".csv"))
#' readLines(file)
#' readLines(write_queries(study, tempfile(fileext = ".csv"), experts = "w2"))
#'
#' # Each round: write the sheet, have it filled in, read it back, and save the study.
#' saved <- tempfile(fileext = ".rds")
#' for (round in 1:3) {
#'   sheet <- write_queries(study, tempfile(fileext = ".csv"))
#'   rows <- read.csv(sheet, fileEncoding = "UTF-8-BOM")
#'   write.csv(transform(rows, value = rbinom(nrow(rows), 1, 0.5)), sheet, row.names = FALSE)
#'   study <- study_tell(study, read_responses(sheet))
#'   save_study(study, saved)
#' }
#' load_study(saved)
#' @export
write_queries <- function(study, file, sep = ",", overwrite = FALSE, rows = NULL, experts = NULL) {
  study <- check_study(study)
  check_string(file, "file")
  sep <- check_choice(sep, "sep", c(",", ";", "\t"))
  if (!check_flag(overwrite, "overwrite") && file.exists(file)) {
    fail(
      "file",
      "{.file {file}} exists, and may hold answers.",
      i = "Choose another name. Give {.code overwrite = TRUE} only once they are told and saved."
    )
  }
  journal <- study$journal
  owed <- answers_owed(study)
  if (!is.null(experts)) {
    owed[!journal$pending$expert %in% locate(experts, study$experts, "experts")] <- 0
  }
  slots <- owed_slots(journal, owed, check_sheet_rows(rows, sum(owed)))
  cell <- cell_of_slot(journal, slots)
  shown <- function(ids, places) {
    used <- unique(places)
    as_cell(guard(as_utf8(id_text(ids)[used])))[match(places, used)]
  }
  sheet <- new_frame(
    answer_id = sheet_ids(study, slots),
    expert = shown(study$experts, journal$pending$expert[cell]),
    task = shown(study$tasks, journal$pending$task[cell]),
    value = character(length(cell)),
    price = if (!is.null(study$plan$prices)) shown(study$plan$prices, journal$pending$task[cell])
  )
  lines <- c(paste(names(sheet), collapse = sep), do.call(paste, c(sheet, sep = sep)))
  write_atomically(file, c(byte_order_mark, charToRaw(paste0(lines, "\n", collapse = ""))))
}

# write.table() quotes all text or none, and cannot write UTF-8 in every locale.
as_cell <- function(text) {
  ifelse(grepl("[\",;|\t\r\n]", text), paste0("\"", gsub("\"", "\"\"", text), "\""), text)
}

# Without it, Excel takes UTF-8 for a local encoding.
byte_order_mark <- as.raw(c(0xef, 0xbb, 0xbf))

# A spreadsheet's, with the header.
max_sheet_rows <- 2^20

check_sheet_rows <- function(rows, owed) {
  if (!is.null(rows) && !is_row_numbers(rows, "rows")) {
    refuse("rows", "row numbers, from 1", rows)
  }
  rows <- if (is.null(rows)) seq_len(owed) else unique(rows[rows <= owed])
  remedy <- "Write it in parts, as with {.code rows = 1:1e6} or {.arg experts}."
  check_limit(length(rows) + 1, max_sheet_rows, "The number of the sheet's rows", i = remedy)
  rows
}

# The slots of the `rows` among the answers that the cells owe. Answers that came without a sheet's
# id are taken to be their cell's first, so a cell owes the last of its untold slots.
owed_slots <- function(journal, owed, rows) {
  told <- parse_sheet_ids(journal$inbox$id)
  told <- sort(told$slot[told$round %in% open_round_number(journal)])
  cell <- findInterval(rows - 1, c(0, cumsum(owed)))
  last <- cumsum(journal$pending$n)[cell]
  among_untold <- last - findInterval(last, told) - (cumsum(owed)[cell] - rows)
  among_untold + findInterval(among_untold - 1, told - seq_along(told))
}
