# Sorts 50 endpoints that serve four language models.
#   Rscript bench/cruxeval.R counts.csv [runs = 300]
# The file has each model's `correct` answers in ten `samples` on each question of CRUXEval.
source("bench/common.R")
counts <- read.csv(commandArgs(trailingOnly = TRUE)[1])
chances <- tapply(counts$correct / counts$samples, counts[c("expert", "task")], mean)

set.seed(1)
runs <- replicate(setting(2, 300), {
  inst <- many_groups(chances[sample(nrow(chances), 4), ], sample(rep_len(1:4, 50)))
  fit <- cluster_experts(bandit_bernoulli(inst), k = 4)
  c(queries = fit$queries, rounds = fit$rounds, exact = same_partition(fit, inst))
})
show_table(
  "Four models drawn at random for each run",
  data.frame(
    mean = round(mean(runs["queries", ])),
    median = median(runs["queries", ]),
    most = max(runs["queries", ]),
    rounds = round(mean(runs["rounds", ])),
    exact = sum(runs["exact", ])
  )
)
