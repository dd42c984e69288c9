# Wild values, and correcting answers that were told.

# A study keeps the values that were corrected, which tells a copy that is behind from one ahead.
no_corrections <- list(
  round = double(),
  expert = integer(),
  task = integer(),
  value = double(),
  id = character()
)

# Takes the corrected values among `told`. Returns the `study`, and `told` as if they had always
# been so.
correct_answers <- function(study, told) {
  if (all(is.na(told$id)) && length(told$id) > 0) {
    fail(
      "data",
      "{.code replace = TRUE} finds answers by their {.field answer_id}, but none has one."
    )
  }
  changed <- is_changed(told)
  round <- told$earlier[, "round"]
  closed <- changed & round < open_round_number(study$journal)
  if (takes_amendments(study)) {
    study <- correct_closed(study, take(told[c("value", "id")], closed), round[closed])
    told$earlier[closed, "value"] <- told$value[closed]
    changed <- changed & !closed
  } else if (any(changed & round == length(study$journal$log)) && can_reopen(study)) {
    study <- reopen_round(study)
  }
  reject_rows(
    told,
    changed & round < open_round_number(study$journal),
    "a correction to a closed round",
    "The method has built on it, so go on with this study as it is. The guarantee does not cover a
     slip. To have it again, give the corrected raw_answers() as the `history` of a new study.",
    quoted(told$id)
  )
  inbox <- study$journal$inbox
  at <- match(told$id[changed], inbox$id)
  reject_rows(
    take(told, changed),
    told$expert[changed] %in% closed_cells(study)$dropped,
    "a correction for a dropped expert",
    "Their answers are left out.",
    quoted(told$id[changed])
  )
  outdated <- c(take(told[c("expert", "task", "id")], changed), list(value = inbox$value[at]))
  outdated$round <- as.double(round[changed])
  study$corrected <- Map(c, study$corrected, outdated[names(study$corrected)])
  study$journal$inbox$value <- replace_values(inbox$value, at, told$value[changed])
  told$earlier[changed, "value"] <- told$value[changed]
  list(study = study, told = told)
}

# A round that ends with a wild value or a closed cell can be opened again until the next round's
# first answer.
keep_for_reopening <- function(study, before) {
  study$undo <- list(
    state = before$state,
    pending = before$journal$pending,
    inbox = before$journal$inbox
  )
  study$undo$checksum <- checksum(list(study$undo, study$checksum))
  study
}

can_reopen <- function(study) {
  undo <- study$undo
  !is.null(undo) && identical(undo$checksum, checksum(list(undo[1:3], study$checksum)))
}

reopen_round <- function(study) {
  journal <- study$journal
  journal$log <- utils::head(journal$log, -1)
  journal[c("pending", "inbox")] <- study$undo[c("pending", "inbox")]
  journal$asked <- journal$asked - sum(journal$pending$n)
  study$journal <- journal
  study$state <- study$undo$state
  study
}

# Distances in units of sigma. Two sound draws of a cell are this far apart less than once in a
# million. A task's draws may also differ by the gap between the groups.
wild_in_cell <- 8
wild_on_task <- 15

# Which answers of the open round lie far from all others of their task, or of their cell?
is_wild <- function(study) {
  journal <- study$journal
  inbox <- journal$inbox
  if (is.null(study$sigma) || study$plan$noise == "estimated") {
    return(logical(length(inbox$cell)))
  }
  seen <- list(
    expert = journal$pending$expert[inbox$cell],
    task = journal$pending$task[inbox$cell],
    value = inbox$value
  )
  in_sigmas <- function(seen) seen$value / study$sigma[seen$task]
  on_task <- distance_to_nearest(in_sigmas(seen), seen$task)
  # Only the few that stand alone in this round are looked up in the earlier ones, latest first.
  alone <- which(!is.na(seen$value) & !is_categorical(study, seen$task) & on_task > wild_in_cell)
  in_cell <- rep(Inf, length(on_task))
  in_cell[alone] <- distance_to_nearest(in_sigmas(seen), inbox$cell)[alone]
  for (round in rev(journal$log)) {
    if (length(alone) == 0) {
      break
    }
    cell <- rep(seq_along(round$count), round$count)
    near <- round$task[cell] %in% seen$task[alone]
    old <- list(
      expert = round$expert[cell[near]],
      task = round$task[cell[near]],
      value = round$value[near]
    )
    both <- Map(c, take(seen, alone), old)
    nearest <- function(key) distance_to_nearest(in_sigmas(both), key)[seq_along(alone)]
    on_task[alone] <- pmin(on_task[alone], nearest(both$task))
    in_cell[alone] <- pmin(in_cell[alone], nearest(both$expert + both$task * length(study$experts)))
    alone <- alone[on_task[alone] > wild_in_cell]
  }
  far <- is.finite(in_cell) | is.finite(on_task) & on_task > wild_on_task
  seq_along(far) %in% alone & far
}

# From each value to the nearest other with the same key; Inf if there is none.
distance_to_nearest <- function(values, keys) {
  sorted <- order(keys, values, method = "radix")
  steps <- diff(values[sorted])
  steps[is.na(steps) | diff(keys[sorted]) != 0] <- Inf
  replace(values, sorted, pmin(c(Inf, steps), c(steps, Inf))[seq_along(sorted)])
}

# Gives an id to each wild answer that has none, so that it can be corrected.
name_wild_answers <- function(journal, wild) {
  ids <- journal$inbox$id[seq_along(wild)]
  unnamed <- which(wild & is.na(ids))
  ids[unnamed] <- sprintf("wild-%d-%d", open_round_number(journal), unnamed)
  journal$inbox$id <- ids
  journal
}

warn_of_wild <- function(study, wild) {
  inbox <- take(study$journal$inbox, wild)
  pending <- take(study$journal$pending, inbox$cell)
  shown <- sprintf(
    "%s from %s on %s (answer_id %s)",
    inbox$value,
    quoted(study$experts[pending$expert]),
    quoted(study$tasks[pending$task]),
    quoted(inbox$id)
  )
  warn_of_answers(shown)
}

warn_of_answers <- function(shown) {
  caution(
    "{counted(length(shown), 'answer lies', 'answers lie')} far from all others on the same task,
     given {.arg sigma}.",
    x = "{some(shown)}",
    i = "If one is a slip, tell its {.field answer_id} and the right {.field value} with
         {.code replace = TRUE}, before any answer to a later round.",
    kind = "wild"
  )
}
