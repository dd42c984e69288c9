# Draws the README's figures.   Rscript bench/figure.R
library(banditclust)
save_figure <- function(name, figure) {
  ggplot2::ggsave(
    name,
    figure,
    path = "man/figures",
    width = 7,
    height = 4,
    dpi = 100,
    bg = "white"
  )
}

experiment <- run_experiment(
  data.frame(n = c(10, 30, 100, 300, 1000, 3000)),
  bandit = function(n) bandit_gaussian(sparse_instance(n, d = 1000, s = 100, gap = 1.5)),
  methods = list(sequential = method_sequential(), `published three-step` = method_three_step()),
  replicates = 500,
  threads = 2,
  seed = 1
)
save_figure("queries.png", plot(experiment) + ggplot2::labs(x = "Experts"))

set.seed(1)
senate <- cluster_experts(senate109$votes, method = method_nearest())
save_figure("senate.png", plot(senate))
