# A journal's closed rounds as long tables.

# One number for each cell, among so many `experts`.
cell_key <- function(cells, experts) cells$expert + (cells$task - 1) * as.double(experts)

# The answers of the closed rounds, by position, without or with the `failed` ones.
logged_answers <- function(journal, experts, failed = FALSE) {
  gather <- function(take) unlist(lapply(journal$log, take), use.names = FALSE)
  answers <- list(
    expert = gather(function(round) rep(round$expert, round$count)),
    task = gather(function(round) rep(round$task, round$count)),
    value = gather(function(round) round$value)
  )
  answers$cell <- cell_key(answers, experts)
  take(answers, failed | !is.na(answers$value))
}

# A round's answers. An id that a warning gave differs from copy to copy, and counts as none.
round_answers <- function(round) {
  id <- as.character(round$id)[seq_along(round$value)]
  list(
    expert = rep(round$expert, round$count),
    task = rep(round$task, round$count),
    value = c(round$value, double()),
    id = replace(id, grepl("^wild-", id), NA)
  )
}
