# Checks told answers against what a study has asked. `told` is a list of columns throughout.

# The table's answers, with `expert` and `task` as positions. The attribute `blank` counts the
# rows that had none.
read_answers <- function(answers, study, reading) {
  if (!is.data.frame(answers)) {
    refuse("answers", "a data frame with the columns expert, task and value", answers)
  }
  told <- frame_as_long(answers, reading_for(study, reading))
  told$id <- told$answer_id %||% rep(NA_character_, length(told$value))
  told$id <- with_one_id_a_slot(told$id, study)
  told$wide <- rep(is_wide(answers, reading), length(told$value))
  blank <- told$blank
  # A sheet that still has its ids first came through another reader, which makes blanks NA.
  columns <- find_columns(names(answers), reading$columns)
  if (isTRUE(columns[["answer_id"]] < columns[["value"]])) {
    blank <- blank | is.na(told$value) & !is.na(parse_sheet_ids(told$id)$round)
  }
  if (all(blank) && !all(told$blank)) {
    fail(
      "data",
      "{.arg answers} is a sheet with no answer in it, so its NAs may be blanks.",
      i = "To tell NA, read the sheet with {.fn read_responses}, or leave out {.field answer_id}."
    )
  }
  told <- take(told, !blank)
  told$earlier <- earlier_answers(told$id, study$journal)
  told <- place_answers(told, study)
  invalid <- are_invalid(
    told$value,
    is_categorical(study, told$task) %in% c(TRUE, NA),
    study$bounds
  )
  reject_rows(
    told,
    invalid,
    if (any(is_word(told$value[invalid]))) "text for a number" else "a value out of bounds",
    paste0("Values must be ", valid_text(study$bounds, told$value[invalid]), ", or NA."),
    shown_values(told$value)
  )
  `attr<-`(told, "blank", sum(blank))
}

# Says what was taken, unless every row was an answer.
acknowledge <- function(values, blank, study) {
  failed <- sum(is.na(values))
  if (blank + failed > 0) {
    effect <- if (has_retries(study$plan)) "taken as failed" else "the cell{?s} {?is/are} closed"
    advise(
      "Took {counted(length(values) - failed, 'answer')}.",
      i = if (blank > 0) "{blank} row{?s} {?was/were} blank, and can be told later.",
      i = if (failed > 0) paste0("{failed} {?was/were} NA: ", effect, ".")
    )
  }
}

# A matrix with a row for each id: the `round`, `expert`, `task` and `value` that it was told with.
earlier_answers <- function(ids, journal) {
  fields <- c("round", "expert", "task", "value")
  earlier <- matrix(NA_real_, length(ids), 4, dimnames = list(NULL, fields))
  if (all(is.na(ids))) {
    return(earlier)
  }
  rounds <- c(journal$log, list(as_logged(journal)))
  for (number in which(rounds_holding(lapply(rounds, `[[`, "id"), ids))) {
    round <- rounds[[number]]
    at <- match(ids, round$id, incomparables = NA)
    rows <- which(!is.na(at))
    cell <- findInterval(at[rows] - 1, c(0, cumsum(round$count)))
    earlier[rows, ] <- cbind(number, round$expert[cell], round$task[cell], round$value[at[rows]])
  }
  earlier
}

# An answer id decides the cell if a sheet gave it out or it was told before. Other rows go by
# their expert and task.
place_answers <- function(told, study) {
  journal <- study$journal
  sheet <- parse_sheet_ids(told$id)
  issued <- is_issued(sheet, study)
  fresh <- !is.na(sheet$round) & is.na(told$earlier[, "round"])
  number <- open_round_number(journal)
  open <- issued & sheet$round %in% number & sheet$slot <= sum(journal$pending$n)
  told$stale <- fresh & !open
  # A closed round that had no retries keeps too little to know its ids again.
  unknowable <- !has_retries(study$plan) & sheet$round < number
  reject_rows(
    told,
    fresh & !issued & !unknowable,
    "an answer id that this study has not given out",
    "The sheet is for another study or another copy of this one, or a correction has planned its
     round anew. Keep it, and tell it to the study that wrote it. write_queries() gives what this
     one asks.",
    quoted(told$id)
  )
  cells <- take(
    journal$pending[c("expert", "task")],
    cell_of_slot(journal, ifelse(open, sheet$slot, NA))
  )
  late <- which(told$stale & issued & sheet$round < number & takes_amendments(study))
  for (rows in split(late, sheet$round[late])) {
    closed <- journal$log[[sheet$round[rows[1]]]]
    cell <- findInterval(sheet$slot[rows] - 1, c(0, cumsum(closed$count)))
    cells <- Map(function(all, own) replace(all, rows, own[cell]), cells, closed[names(cells)])
  }
  for (role in c("expert", "task")) {
    ids <- study[[paste0(role, "s")]]
    shown <- told[[role]]
    named <- match_ids(shown, ids)
    decided <- as.integer(told$earlier[, role])
    decided[is.na(decided)] <- cells[[role]][is.na(decided)]
    doubted <- !is.na(decided) & !is.na(shown) & !(named == decided) %in% TRUE
    if (any(doubted)) {
      true <- id_text(ids)[decided[doubted]]
      doubted[doubted] <- !is_mangled(id_text(shown[doubted]), true, !is.na(named[doubted]))
    }
    reject_rows(
      told,
      doubted,
      paste("an answer id that belongs to another", role),
      "Each id stays with its row. If only some columns were sorted or moved, put them back.
       write_queries() shows the rows as they were.",
      paste(
        quoted(told$id),
        "is for",
        quoted(id_text(ids)[decided]),
        "and not",
        quoted(id_text(shown))
      )
    )
    told[[role]] <- ifelse(is.na(decided), named, decided)
    reject_rows(
      told,
      is.na(told[[role]]) & !told$stale,
      paste("an unknown", role),
      "Ids must be as the study has them, unless the row has its answer_id from write_queries().",
      quoted(ifelse(is.na(shown), told$id, id_text(shown)))
    )
  }
  told
}

# The answers that are new, as `cell` (a row of the pending round), `value` and `id`. Those for a
# closed round are in `late`, if the study takes them.
new_answers <- function(told, study) {
  told <- take(told, !told_before(told))
  pending <- study$journal$pending
  key <- function(cells) cell_key(cells, length(study$experts))
  told$cell <- replace(match(key(told), key(pending)), told$stale, NA)
  told <- take(told, !told$wide | !is.na(told$cell) | !is.na(told$value))
  cell_text <- function() {
    paste(quoted(study$experts[told$expert]), "on", quoted(study$tasks[told$task]))
  }
  closed <- closed_cells(study)
  gone <- told$expert %in% closed$dropped
  if (any(gone & !is.na(told$value))) {
    advise("Left out, as coming from dropped experts: row {some(told$row[gone])}.")
  }
  # The rest of a cell's rows may come after the NA that settled it.
  lost <- key(told) %in% key(closed) | is.na(key(told))
  told <- take(told, !gone & !(is.na(told$cell) & is.na(told$value) & lost))
  slots <- if (takes_amendments(study)) unanswered_slots(told, study)
  late <- if (!is.null(slots)) take(c(told[c("value", "id")], slots), !is.na(slots$at))
  told <- if (is.null(slots)) without_late(told, study) else take(told, is.na(slots$at))
  reject_rows(
    told,
    told$stale,
    "an answer id that is not asked for in the open round",
    "Is the sheet from an earlier round, or from another study?",
    quoted(told$id)
  )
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
    occurrence(told$cell) > room[told$cell],
    "more answers than were asked",
    "study_ask() lists what is owed. Were these told before?",
    cell_text()
  )
  c(told[c("cell", "value", "id")], list(late = late))
}

# Leaves out the answers that a closed round counted as failed.
without_late <- function(told, study) {
  unasked <- which(is.na(told$cell))
  if (!has_retries(study$plan) || length(unasked) == 0) {
    return(told)
  }
  key <- function(cells) cell_key(cells, length(study$experts))
  failed <- lapply(study$journal$log, function(round) {
    rep(key(round), round$count)[is.na(round$value)]
  })
  round <- parse_sheet_ids(told$id)$round
  late <- ifelse(
    told$stale,
    round %in% which(lengths(failed) > 0),
    is.na(told$cell) & key(told) %in% unlist(failed)
  )
  if (any(late)) {
    advise("Left out, as too late for a round that was closed: row {some(told$row[late])}.")
  }
  take(told, !late)
}

# `shown` is worked out only if some row is bad.
reject_rows <- function(told, bad, what, remedy, shown) {
  if (any(bad)) {
    fail(
      "data",
      "{.arg answers} has {what} in row {some(unique(told$row[bad]))}:
       {some(unique(shown[bad]))}.",
      i = "{remedy}",
      i = "Nothing was taken.",
      rows = unique(told$row[bad])
    )
  }
}

# Which rows differ from what their id was told with before?
is_changed <- function(told) {
  !is.na(told$earlier[, "round"]) & !same_value(told$earlier[, "value"], told$value)
}

# Which rows repeat an answer id? An id that comes back with another answer is refused.
told_before <- function(told) {
  first <- match(told$id, told$id, incomparables = NA)
  repeated <- !is.na(first) & first < seq_along(first)
  same <- same_value(told$value[first], told$value) &
    told$expert[first] == told$expert &
    told$task[first] == told$task
  reject_rows(
    told,
    repeated & same %in% FALSE | is_changed(told),
    "an answer id that was told with another answer",
    "Give each answer its own id. To correct one of the open round, give `replace = TRUE`.",
    quoted(told$id)
  )
  repeated | !is.na(told$earlier[, "round"])
}
