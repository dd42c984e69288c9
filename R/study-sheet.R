#' Write a study's pending queries as a sheet to fill in
#'
#' Writes a CSV file in UTF-8 with one row for each answer still owed, and the columns `answer_id`,
#' `expert`, `task` and an empty `value`. Read it back with [read_responses()], whole or in part.
#' The answer ids make it harmless to tell the same sheet twice.
#'
#' An id that a spreadsheet would run as a formula (it begins with `=`, `+`, `-` or `@`) gets a
#' leading apostrophe, which [read_responses()] removes. Spreadsheets turn ids such as `04` into
#' numbers unless the column is imported as text.
#'
#' @param study A study.
#' @param file A string: the file's path.
#' @param sep `","`, `";"` or `"\t"`: the separator.
#' @param overwrite A flag: may an existing file be replaced? It might hold answers.
#' @return `file`, invisibly.
#' @family studies
#' @examples
#' study <- start_study(c("w1", "w2", "w3"), c("sums", "maps"), bounds = c(0, 1), budget = 500)
#' file <- write_queries(study, tempfile(fileext = ".csv"))
#' readLines(file)
#' @export
write_queries <- function(study, file, sep = ",", overwrite = FALSE) {
  check_study(study)
  check_string(file, "file")
  sep <- check_choice(sep, "sep", c(",", ";", "\t"))
  if (!check_flag(overwrite, "overwrite") && file.exists(file)) {
    fail(
      "file",
      c(
        "{.file {file}} exists, and may hold answers.",
        i = "Choose another name, or give {.code overwrite = TRUE}."
      )
    )
  }
  owed <- answers_owed(study$journal)
  pending <- study$journal$pending
  cell <- rep(seq_along(pending$n), pending$n)
  ids <- sprintf("r%d-%d", length(study$journal$log) + 1L, seq_along(cell))
  # Answers that came without an id are taken to be their cell's first.
  untold <- which(!ids %in% study$journal$inbox$id)
  from_last <- rev(sequence(rev(tabulate(cell[untold], length(owed)))))
  kept <- untold[from_last <= owed[cell[untold]]]
  sheet <- list(
    answer_id = ids[kept],
    expert = guard(as_utf8(id_text(study$experts[pending$expert[cell[kept]]]))),
    task = guard(as_utf8(id_text(study$tasks[pending$task[cell[kept]]]))),
    value = rep(NA, length(kept))
  )
  text <- readr::format_delim(do.call(new_frame, sheet), sep, na = "")
  write_atomically(file, c(byte_order_mark, charToRaw(text)))
}

# Without it, Excel takes UTF-8 for a local encoding.
byte_order_mark <- as.raw(c(0xef, 0xbb, 0xbf))

# Ids that already begin with apostrophes get one more, so that the guard can always be undone.
guard <- function(ids) {
  ifelse(grepl("^'*\\s*[=+@-]", ids) & !is_number_text(ids, "."), paste0("'", ids), ids)
}

unguard <- function(ids) sub("^'(?='*\\s*[=+@-])", "", ids, perl = TRUE)
