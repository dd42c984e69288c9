# Draws the README's figure.   Rscript bench/figure.R
source("bench/common.R")
experiment <- run_experiment(
  data.frame(n = c(10, 30, 100, 300, 1000, 3000)),
  bandit = function(n) bandit_gaussian(sparse_instance(n, d = 1000, s = 100, gap = 1.5)),
  methods = list(sequential = method_sequential(), `published three-step` = method_three_step()),
  replicates = 500,
  threads = 2,
  seed = 1
)
figure <- plot(experiment) + ggplot2::labs(x = "Experts")
ggplot2::ggsave("man/figures/queries.png", figure, width = 7, height = 4, dpi = 100, bg = "white")
