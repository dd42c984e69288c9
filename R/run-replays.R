# Signs that answers are replayed, as by a cache that is keyed by cell and repeat number. Each call
# then gives a cell's first, second, ... answer again. vignette("proof") derives the test.

# The chance that fresh answers are taken for replayed.
replay_level <- 1e-3
# The weight that each cell's test gives to its being spared by the cache.
replay_spared <- 0.05

# The positions of the experts whose answers are replayed, among so many `experts` and `tasks`.
# `chunk_size` is the most answers of one call.
find_replays <- function(journal, experts, tasks, chunk_size = Inf) {
  answers <- logged_answers(journal, experts, failed = TRUE)
  if (!anyDuplicated(answers$value)) {
    return(NULL)
  }
  sizes <- vapply(journal$log, function(round) length(round$value), 0L)
  call <- cumsum((sequence(sizes) - 1) %% chunk_size == 0)
  visit <- cumsum(c(TRUE, diff(call) != 0 | diff(answers$cell) != 0))
  answers$place <- row_key(answers$cell, sequence(tabulate(visit)))
  answers$visit <- visit
  answers <- take(answers, !is.na(answers$value))
  if (!is_ever_unsorted(answers$value, answers$visit)) {
    return(NULL)
  }
  answers$first <- answers$value[match(answers$place, answers$place)]
  cells <- replay_evidence(take(answers, duplicated(answers$place)))
  if (is_replayed(cells, experts, tasks)) {
    by_expert <- c(rowsum(cells$log_e, cells$expert))
    sure <- sort(unique(cells$expert))[by_expert > 1e-9]
    if (length(sure) > 0) sure else sort(unique(cells$expert[cells$log_e > 1e-9]))
  }
}

# Answers that are told in order of value would match by that alone.
is_ever_unsorted <- function(value, visit) {
  steps <- diff(value) * (diff(visit) == 0)
  any(steps > 0) && any(steps < 0)
}

# Each cell's log e-value, from the answers that came `again` at a place that had a `first` one.
replay_evidence <- function(again) {
  cell <- row_key(again$cell)
  size <- tabulate(cell, max(cell, 0))
  same <- row_key(cell, again$value)
  # No law of fresh answers makes these values likelier than their own frequencies do.
  log_e <- c(rowsum(log(size[cell] / tabulate(same)[same]), cell))
  log_e[cell[again$value != again$first]] <- -Inf
  log_e <- log_add(log_e + log1p(-replay_spared), log(replay_spared))
  c(take(again[c("expert", "task")], !duplicated(cell)), list(log_e = log_e))
}

log_add <- function(x, y) pmax(x, y) + log1p(exp(-abs(x - y)))

# A cache may stand before all cells, before one expert's, or before one task's.
is_replayed <- function(cells, experts, tasks) {
  best_of <- function(ids, count) max(rowsum(cells$log_e, ids), -Inf) - log(count)
  log_e <- c(sum(cells$log_e), best_of(cells$expert, experts), best_of(cells$task, tasks))
  max(log_e) > log(3 / replay_level)
}
