# method_once() on real and simulated tables, beside uniform sampling at the same budget.
#   Rscript bench/tables.R [seeds = 100] [a folder with the bluebirds table]
source("bench/common.R")
source("bench/table-sets.R")
seeds <- setting(1, 100)
bluebirds <- if (length(commandArgs(TRUE)) > 1) commandArgs(TRUE)[2]

# For each expert with a truth: is its label right, under the better matching of the groups?
is_right <- function(groups, truth) {
  agree <- (groups == 1) == (truth == na.omit(truth)[1])
  right <- if (mean(agree, na.rm = TRUE) >= 0.5) agree else !agree
  (right %in% TRUE)[!is.na(truth)]
}

one_run <- function(make_table) {
  table <- make_table()
  bandit <- bandit_replay(table$data)
  run <- function(method) {
    quiet_fit(bandit, method = method, budget = table$cells * nrow(table$data))
  }
  once <- run(method_once())
  right <- is_right(once$groups, table$truth)
  sure <- (once$confidence >= 0.95)[!is.na(table$truth)] %in% TRUE
  c(
    once = sum(!right),
    uniform = sum(!is_right(run(method_uniform())$groups, table$truth)),
    sure = sum(sure),
    sure_right = sum(right[sure]),
    judged = length(right),
    flagged = is_flagged(once)
  )
}

compare <- function(tables) {
  rows <- lapply(names(tables), function(name) {
    runs <- over_seeds(seeds, function() one_run(tables[[name]]))
    table <- tables[[name]]()
    data.frame(
      table = name,
      size = paste(dim(table$data), collapse = " x "),
      cells = table$cells,
      once = with_error(runs$once),
      uniform = with_error(runs$uniform),
      `sure (%)` = round(100 * sum(runs$sure) / sum(runs$judged)),
      `of those right (%)` = round(100 * sum(runs$sure_right) / sum(runs$sure), 1),
      `flagged (%)` = percent(runs$flagged),
      check.names = FALSE
    )
  })
  do.call(rbind, rows)
}

show_table("Tables used in tuning", compare(tuning_tables(bluebirds)))
show_table("Tables not used in tuning", compare(held_out_tables()))
