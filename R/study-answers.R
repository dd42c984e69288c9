# Checks told answers against what a study has asked. Returns the new ones as `cell` (a row of the
# pending round), `value` and `id`.
check_answers <- function(answers, study) {
  check_given(missing(answers), "answers")
  if (!is.data.frame(answers)) {
    refuse("answers", "a data frame with the columns expert, task and value", answers)
  }
  wide <- is_wide(answers, new_reading())
  told <- frame_as_long(answers, new_reading())
  told$id <- told$answer_id
  told <- take(told, !told$blank)
  told$expert <- match_told(told, "expert", study$experts)
  told$task <- match_told(told, "task", study$tasks)
  reject_rows(
    told,
    out_of_bounds(told$value, study$bounds),
    "a value out of bounds",
    paste0("Values must be ", bounds_text(study$bounds), ", or NA."),
    told$value
  )
  if (!is.null(told[["id"]])) {
    told <- take(told, !told_before(told, study$journal))
  }

  pending <- study$journal$pending
  key <- function(cells) cells$expert + (cells$task - 1) * length(study$experts)
  told$cell <- match(key(told), key(pending))
  if (wide) {
    told <- take(told, !is.na(told$cell) | !is.na(told$value))
  }
  cell_text <- function() {
    paste(quoted(study$experts[told$expert]), "on", quoted(study$tasks[told$task]))
  }
  gone <- told$expert %in% (study$state$cells.dropped + 1)
  if (any(gone & !is.na(told$value))) {
    advise("Left out, as coming from dropped experts: row {some(told$row[gone])}.")
  }
  # The rest of a cell's rows may come after the NA that settled it.
  late <- is.na(told$cell) & is.na(told$value) & key(told) %in% (study$state$cells.lost + 1)
  told <- take(told, !gone & !late)
  reject_rows(
    told,
    is.na(told$cell),
    "a cell that is not asked for",
    "study_ask() lists what is owed.",
    cell_text()
  )
  room <- pending$n - tabulate(study$journal$inbox$cell, length(pending$n))
  reject_rows(
    told,
    data.table::rowid(told$cell) > room[told$cell],
    "more answers than were asked",
    "study_ask() lists what is owed. Were these told before?",
    cell_text()
  )
  if (sum(is.na(told$value)) > max(4, length(told$value) / 2)) {
    advise(c(
      "!" = "Most of these answers are NA, which closes their cells for good.",
      i = "If they are only blank, keep the study as it was, and read the sheet with
           {.fn read_responses}."
    ))
  }
  list(cell = told$cell, value = told$value, id = told[["id"]])
}

# `shown` is worked out only if some row is bad.
reject_rows <- function(told, bad, what, remedy, shown) {
  if (any(bad)) {
    fail(
      "data",
      c(
        "{.arg answers} has {what} in row {some(unique(told$row[bad]))}:
                    {some(unique(shown[bad]))}.",
        i = "{remedy}",
        i = "Nothing was taken."
      ),
      rows = unique(told$row[bad])
    )
  }
}

match_told <- function(told, role, ids) {
  found <- match_ids(told[[role]], ids)
  reject_rows(
    told,
    is.na(found),
    paste("an unknown", role),
    "Ids must be as the study has them. A spreadsheet may have dropped leading zeros.",
    quoted(told[[role]])
  )
  found
}

# Which rows repeat an answer id? An id that comes back with another answer is refused.
told_before <- function(told, journal) {
  differs <- function(rows, other, at) {
    old <- other$value[at]
    new <- told$value[rows]
    # A spreadsheet keeps 15 digits.
    same_value <- ifelse(
      is.na(old) | is.na(new),
      is.na(old) & is.na(new),
      abs(old - new) <= 1e-12 * abs(old)
    )
    !(same_value & other$expert[at] == told$expert[rows] & other$task[at] == told$task[rows])
  }
  first <- match(told$id, told$id, incomparables = NA)
  seen <- !is.na(first) & first < seq_along(first)
  clash <- seen
  clash[seen] <- differs(which(seen), told, first[seen])
  rounds <- c(journal$log, list(as_logged(journal)))
  for (round in rounds[rounds_holding(lapply(rounds, `[[`, "id"), told$id)]) {
    at <- match(told$id, round$id, incomparables = NA)
    rows <- which(!is.na(at))
    round[c("expert", "task")] <- lapply(round[c("expert", "task")], rep, round$count)
    seen[rows] <- TRUE
    clash[rows] <- clash[rows] | differs(rows, round, at[rows])
  }
  reject_rows(
    told,
    clash,
    "an answer id that was told with another answer",
    "An answer cannot be changed once told. Give each answer its own id.",
    quoted(told$id)
  )
  seen
}
