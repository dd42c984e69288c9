# A crowd in which `each` random workers answer each item. A worker is right with its own
# `accuracy`, and otherwise picks another option. One whose accuracy is NA always gives the first
# option.
crowd_world <- function(accuracy, items = 300, each = 6, options = c("no", "yes")) {
  truth <- sample.int(length(options), items, TRUE)
  answer <- function(expert, task) {
    wrong <- (truth[task] + sample.int(length(options) - 1, length(task), TRUE) - 1) %%
      length(options) +
      1
    given <- ifelse(stats::runif(length(task)) < accuracy[expert], truth[task], wrong)
    data.frame(expert, task, value = options[replace(given, is.na(given), 1)])
  }
  expert <- c(replicate(items, sample.int(length(accuracy), each)))
  list(
    truth = options[truth],
    answer = answer,
    answers = answer(expert, rep(seq_len(items), each = each))
  )
}

poor_workers <- function(crowd) with(tidy(crowd), expert[verdict == "poor"])
