# Uniform sampling at its least sufficient budget.   Rscript bench/uniform.R [replicates = 200]
source("bench/common.R")
instances <- read.csv("bench/instances.csv")
shown <- instances[instances$id %in% c("sparse", "binary", "balanced", "rare", "faint"), ]

set.seed(1)
show_table(
  "The least budget that gives the exact groups in 95% of runs",
  by_row(shown, function(row) {
    bandit <- function() do.call(draw_bandit, row[names(formals(draw_bandit))])
    found <- least_budget(bandit, row$delta, replicates = setting(1, 200), threads = 2)
    data.frame(instance = row$id, uniform = found$budget)
  })
)
