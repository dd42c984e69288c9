# Copies of one study that were told different answers.

# Round by round, with the open one last.
all_rounds <- function(study) c(study$journal$log, list(as_logged(study$journal)))

# Which of the `theirs` have no like among the `ours`? Each of ours stands for one of theirs.
is_unmatched <- function(theirs, ours) {
  key <- do.call(row_key, lapply(unname(Map(c, ours[names(theirs)], theirs)), unname))
  count <- length(ours$value)
  own <- tabulate(key[seq_len(count)], max(key, 0))
  key <- key[count + seq_along(theirs$value)]
  occurrence(key) > own[key]
}

# The answers that `other` has in this round and `study` lacks, and never had before a correction.
lacking_answers <- function(study, other, round) {
  answers_of <- function(x) {
    journal <- x$journal
    number <- sign(round - open_round_number(journal))
    now <- round_answers(switch(number + 2, journal$log[[round]], as_logged(journal), no_round))
    outdated <- x$corrected
    outdated$id[grepl("^wild-", outdated$id)] <- NA
    now$current <- rep(TRUE, length(now$value))
    outdated$current <- logical(length(outdated$value))
    Map(c, now, take(outdated[names(now)], outdated$round == round))
  }
  theirs <- answers_of(other)
  take(theirs, is_unmatched(theirs[1:4], answers_of(study)) & theirs$current)
}

no_round <- list(expert = integer(), task = integer(), count = integer())

# The rounds in which `other` has answers that `study` lacks.
rounds_ahead <- function(study, other) {
  ours <- all_rounds(study)
  theirs <- all_rounds(other)
  sums <- function(rounds) vapply(rounds, function(round) round$checksum %||% NA_real_, 0)
  differing <- which(!(sums(theirs) == sums(ours)[seq_along(theirs)]) %in% TRUE)
  Filter(function(round) length(lacking_answers(study, other, round)$value) > 0, differing)
}

# Does `study` have all the experts of `other`, in the same places?
has_experts_of <- function(study, other) {
  identical(id_text(study$experts[seq_along(other$experts)]), id_text(other$experts))
}

dropped_only_in <- function(other, study) {
  other$experts[setdiff(closed_cells(other)$dropped, closed_cells(study)$dropped)]
}

# Has `other` been told anything that `study` has not?
is_ahead <- function(other, study) {
  if (!identical(other$key, study$key)) {
    return(length(other$journal$log) + length(other$journal$inbox$value) > 0)
  }
  !has_experts_of(study, other) ||
    length(dropped_only_in(other, study)) > 0 ||
    length(rounds_ahead(study, other)) > 0
}

# Tells `study` what only its copy was told, round by round, by `tell(study, answers, replace)`
# and `drop(study, experts)`.
merge_copy <- function(study, other, tell, drop) {
  if (!identical(other$key, study$key)) {
    fail("data", "{.arg answers} is another study, not a copy of this one. Nothing was taken.")
  }
  if (!has_experts_of(study, other)) {
    fail(
      "data",
      "{.arg answers} has added experts that {.arg study} has not. Nothing was taken.",
      i = if (has_experts_of(other, study)) "Merge them the other way round." else parted_remedy
    )
  }
  for (round in rounds_ahead(study, other)) {
    study <- merge_round(study, other, round, tell, drop)
  }
  dropped <- dropped_only_in(other, study)
  if (length(dropped) > 0) drop(study, dropped) else study
}

# Which of these `answers` from the copy's `round` are an NA that leaves its cell unknown?
is_mere_failure <- function(answers, other, round) {
  closed <- closed_cells(other)
  is_absent <- if (round == open_round_number(other$journal)) {
    !has_retries(other$plan) & !answers$expert %in% closed$dropped
  } else {
    key <- function(cells) cell_key(cells, length(other$experts))
    key(answers) %in% key(closed)[closed$absent == 1]
  }
  is.na(answers$value) & !is_absent
}

merge_round <- function(study, other, round, tell, drop) {
  lacking <- lacking_answers(study, other, round)
  asked <- all_rounds(other)[[round]][c("expert", "task")]
  open <- round == open_round_number(study$journal)
  amendable <- round < open_round_number(study$journal) && takes_amendments(study)
  if (!(open || amendable) || !identical(asked, all_rounds(study)[[round]][names(asked)])) {
    fail(
      "data",
      "The copies went separate ways at round {round}. Nothing was taken.",
      i = parted_remedy
    )
  }
  # A round that the copy closed early has NA for what has come here.
  lacking <- take(lacking, order(is.na(lacking$value)))
  cell <- match(paste(lacking$expert, lacking$task), paste(asked$expert, asked$task))
  surplus <- is.na(lacking$value) & (amendable | occurrence(cell) > answers_owed(study)[cell])
  lacking <- take(lacking, !surplus | !is.na(lacking$id))
  # Told here, such an NA would close its cell. A leaver is dropped in its place.
  closes <- open && !has_retries(study$plan) && method_traits(study$plan$method)$guarantee
  is_failure <- closes & is_mere_failure(lacking, other, round)
  leavers <- unique(lacking$expert[is_failure])
  if (!all(leavers %in% closed_cells(other)$dropped)) {
    fail(
      "data",
      "In round {round} of the copy NA is a failed query, and here it closes its cell. Nothing was
       taken.",
      i = "Give this study {.code missing = \"retry\"} with {.fn study_extend}, and merge again."
    )
  }
  lacking <- take(lacking, !is_failure)
  answers <- new_frame(
    expert = study$experts[lacking$expert],
    task = study$tasks[lacking$task],
    value = shown_values(lacking$value),
    answer_id = lacking$id
  )
  # Only a value that the copy has itself corrected gives way.
  ours <- all_rounds(study)[[round]]
  held <- list(id = lacking$id, value = ours$value[match(lacking$id, ours$id)])
  corrects <- !is.na(lacking$id) & !is_unmatched(held, other$corrected)
  if (any(corrects)) {
    study <- tell(study, answers[corrects, ], TRUE)
  }
  if (!all(corrects)) {
    study <- tell(study, answers[!corrects, ], FALSE)
  }
  if (length(leavers) > 0) drop(study, study$experts[leavers]) else study
}

parted_remedy <- "Go on with the copy whose sheets are out, and keep the other: its
                  {.fn raw_answers} can be the {.arg history} of a later study."
