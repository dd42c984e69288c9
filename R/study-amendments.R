# Changes to closed rounds. A method that takes its answers as plain data has no proof that rests on
# their order, so it simply learns them all again.

takes_amendments <- function(study) method_traits(study$plan$method)$remembers

# Does a closed round keep an NA for each answer that never came?
keeps_slots <- function(study) has_retries(study$plan) || takes_amendments(study)

# For each told answer that the open round has no place for, the `round` and the place (`at`) of an
# NA of its cell. That is in its sheet's round, or else the latest.
unanswered_slots <- function(told, study) {
  slots <- list(round = parse_sheet_ids(told$id)$round, at = rep(NA_integer_, length(told$id)))
  key <- function(cells) cell_key(cells, length(study$experts))
  for (number in rev(seq_along(study$journal$log))) {
    rows <- which(is.na(told$cell) & is.na(slots$at) & slots$round %in% c(NA, number))
    round <- study$journal$log[[number]]
    free <- if (length(rows) > 0) which(is.na(round$value))
    if (length(free) == 0) {
      next
    }
    # An NA that came with an id is corrected under that id, so it is the last to give way.
    free <- free[order(!is.na(round$id[free]))]
    nth <- function(cells) paste(cells, occurrence(cells))
    slots$at[rows] <- free[match(nth(key(told)[rows]), nth(rep(key(round), round$count)[free]))]
    slots$round[rows[!is.na(slots$at[rows])]] <- number
  }
  slots
}

correct_closed <- function(study, told, round) {
  told$round <- round
  told$at <- integer(length(round))
  for (rows in split(seq_along(round), round)) {
    told$at[rows] <- match(told$id[rows], study$journal$log[[round[rows[1]]]]$id)
  }
  amend(study, told)
}

fill_in_late <- function(study, late) amend(study, take(late, !is.na(late$value)))

# `changes` has each `round`, place (`at`), `value` and `id`.
amend <- function(study, changes) {
  for (rows in split(seq_along(changes$at), changes$round)) {
    own <- take(changes, rows)
    round <- study$journal$log[[own$round[1]]]
    outdated <- take(round_answers(round), own$at)
    outdated$round <- as.double(own$round)
    study$corrected <- Map(c, study$corrected, outdated[names(study$corrected)])
    round$value <- replace_values(round$value, own$at, own$value)
    if (length(round$id) > 0 || !all(is.na(own$id))) {
      round$id <- replace(round$id[seq_along(round$value)], own$at, own$id)
    }
    round$checksum <- checksum(round[names(round) != "checksum"])
    study$journal$log[[own$round[1]]] <- round
  }
  study
}
