# Signs that answers are plainly not Gaussian, which estimated noise assumes.

# Two draws of a cell are this often equal if they are rounded to about half their noise.
most_ties <- 0.15
fewest_judged <- 30

# The chance that two values of one cell are equal, or 0 if too few can be compared.
tie_rate <- function(value, cell) {
  earlier <- occurrence(cell) - 1
  if (sum(earlier > 0) < fewest_judged) {
    return(0)
  }
  sum(occurrence(cell, value) - 1) / sum(earlier)
}

ties_remedy <- "For pass/fail answers, ratings and counts, give {.arg bounds} and use
                {.code noise = \"bounded\"}."

refuse_ties <- function() {
  fail(
    "data",
    "Repeated answers are often tied, but {.code noise = \"estimated\"} is for Gaussian noise.",
    i = ties_remedy
  )
}

# Do the first answers of a run with estimated noise show ties? It says so once, in the round that
# brings enough of them, so that little is paid for a fit that would be flagged.
shows_early_ties <- function(journal, setup) {
  early <- 2000
  if (setup$noise != "estimated" || length(journal$log) == 0) {
    return(FALSE)
  }
  before <- replace(journal, "log", list(utils::head(journal$log, -1)))
  is_tied <- function(journal) {
    answers <- logged_answers(journal, length(setup$bandit$experts))
    length(answers$value) > 0 && tie_rate(answers$value, answers$cell) > 2 * most_ties
  }
  journal$asked - length(journal$log[[length(journal$log)]]$value) < early &&
    is_tied(journal) &&
    !is_tied(before)
}

# The positions of the `tasks` whose answers are tied, and of those with heavy or lopsided tails.
not_gaussian <- function(journal, groups, tasks) {
  answers <- logged_answers(journal, length(groups))
  answers <- take(answers, answers$task %in% tasks)
  rows <- split(seq_along(answers$task), answers$task)
  judge <- function(test) as.integer(names(Filter(function(own) test(take(answers, own)), rows)))
  list(
    ties = judge(function(own) tie_rate(own$value, own$cell) > most_ties),
    tails = judge(function(own) has_wild_tails(own$value, groups[own$expert]))
  )
}

# Is the skewness or the excess kurtosis within groups both large and far beyond its standard error?
has_wild_tails <- function(value, group) {
  z <- unlist(lapply(split(value, group), function(own) (own - mean(own)) / stats::sd(own)))
  z <- z[is.finite(z)]
  size <- length(z)
  size >= fewest_judged &&
    (abs(mean(z^3)) > max(0.5, 6 * sqrt(6 / size)) || mean(z^4) - 3 > max(1, 9 * sqrt(24 / size)))
}
