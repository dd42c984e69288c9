# The answer ids of sheets. A round's answers are numbered cell by cell, and "r3-7-kqxmzbt" names
# slot 7 of round 3. Its tag is a checksum of the study and of what that round asks.

# Not from R's generator, so that two sites that set the same seed still have two studies.
new_study_key <- function() {
  checksum(list(as.double(Sys.time()), Sys.getpid(), Sys.info(), tempfile()))
}

# Sheets of format 4 and before have ids without a tag. One may be out for the round that was open.
ids_from_format_4 <- function(study) {
  plan <- study$plan[c("method", "delta", "budget", "seed", "k", "missing")]
  study$key <- checksum(list(unclass(study)[c("experts", "tasks", "sigma", "bounds")], plan))
  round <- open_round_number(study$journal)
  study$untagged <- list(round = round, tag = round_tags(study, round))
  study
}

open_round_number <- function(journal) length(journal$log) + 1L

cell_of_slot <- function(journal, slots) findInterval(slots - 1, c(0, cumsum(journal$pending$n)))

# NA for a round that has not been asked. No spreadsheet makes a number, a date or a word of a tag.
round_tags <- function(study, rounds) {
  consonants <- setdiff(letters, c("a", "e", "i", "o", "u", "y"))
  journal <- study$journal
  on_distinct(rounds, function(rounds) {
    vapply(rounds, FUN.VALUE = "", function(round) {
      if (!isTRUE(round <= open_round_number(journal))) {
        return(NA_character_)
      }
      asked <- if (round <= length(journal$log)) journal$log[[round]] else journal$pending
      # Only with retries does a closed round show how often it asked, and can its answers be late.
      counts <- as.double(asked[["n"]] %||% asked$count)
      # By id, since two copies may have added different experts.
      experts <- as_utf8(id_text(study$experts[asked$expert]))
      sum <- checksum(list(study$key, as.double(round), experts, asked$task, counts))
      paste(consonants[sum %/% 20^(0:6) %% 20 + 1], collapse = "")
    })
  })
}

sheet_ids <- function(study, slots) {
  round <- open_round_number(study$journal)
  sprintf("r%d-%d-%s", round, slots, round_tags(study, round))
}

# The `round`, `slot` and `tag` of each id, NA for an id that is no sheet's.
parse_sheet_ids <- function(ids) {
  ids[!grepl("^r[1-9][0-9]*-[1-9][0-9]*(-[a-z]{7})?$", ids, perl = TRUE)] <- NA
  part <- function(number) sub("^r([0-9]+)-([0-9]+)-?(.*)", number, ids, perl = TRUE)
  list(round = as.double(part("\\1")), slot = as.double(part("\\2")), tag = part("\\3"))
}

# Did this study give out these parsed ids?
is_issued <- function(sheet, study) {
  tag <- round_tags(study, sheet$round)
  old <- study$untagged %||% list(round = 0, tag = "")
  untagged <- sheet$round < old$round | sheet$round == old$round & tag == old$tag
  ifelse(sheet$tag == "", untagged, sheet$tag == tag) %in% TRUE
}

# In the round that has ids both with and without a tag, each slot keeps the one it first came with.
with_one_id_a_slot <- function(ids, study) {
  round <- study$untagged$round
  if (is.null(round)) {
    return(ids)
  }
  journal <- study$journal
  known <- if (round <= length(journal$log)) journal$log[[round]]$id else journal$inbox$id
  all <- c(known, ids)
  sheet <- parse_sheet_ids(all)
  slot <- replace(sheet$slot, !sheet$round %in% round | !is_issued(sheet, study), NA)
  first <- match(slot, slot, incomparables = NA)
  ifelse(is.na(first), all, all[first])[length(known) + seq_along(ids)]
}
