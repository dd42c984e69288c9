# Signs that a cell gives the same answer whenever it is asked, as behind a cache with few misses.

# Do a cell's answers differ far less often than those of two experts of a group on that task?
are_answers_fixed <- function(journal, groups) {
  answers <- logged_answers(journal, length(groups))
  if (length(answers$value) == 0) {
    return(FALSE)
  }
  # Each answer is compared with the one before it of its kind.
  changes <- function(kind, value) {
    sorted <- order(kind, method = "radix")
    (diff(value[sorted]) != 0)[diff(kind[sorted]) == 0]
  }
  first <- take(answers, !duplicated(answers$cell))
  pool <- row_key(first$task, unname(groups[first$expert]))
  again <- duplicated(answers$cell)
  # Both shares are over the same cells.
  repeated <- pool %in% pool[first$cell %in% answers$cell[again]]
  second <- take(answers, occurrence(answers$cell) <= 2)
  within <- changes(second$cell, second$value)
  between <- changes(pool[repeated], first$value[repeated])
  if (length(within) < 20) {
    return(FALSE)
  }
  never <- !any(changes(answers$cell, answers$value))
  never || stats::pbinom(sum(within), length(within), mean(c(between, 0)) / 3) < 1e-3
}
