# Installs what is missing, then sorts simulated experts and the Senate.   Rscript tools/demo.R
source("tools/setup.R")
install_checkout()
library(banditclust)
set.seed(1)

cat("\n== 1,000 simulated experts, who differ on 100 of 1,000 tasks ==\n")
inst <- sparse_instance(n = 1000, d = 1000, s = 100, gap = 1.5, theta = 0.25)
fit <- cluster_experts(bandit_gaussian(inst), delta = 0.05)
print(fit)
cat("The exact groups:", same_partition(fit$groups, inst$groups), "\n")

cat("\n== 100 simulated experts in four groups, when it knows only that there are 2 to 8 ==\n")
inst <- many_groups(centres = 2 * diag(4), groups = rep(1:4, 25))
fit <- cluster_experts(bandit_gaussian(inst), k = 2:8)
print(fit)
cat("The exact groups:", same_partition(fit, inst), "\n")

cat("\n== The 109th Senate, with a guarantee, from a small part of its votes ==\n")
fit <- cluster_experts(senate109$votes, method = method_nearest())
print(fit)
print(table(group = fit$groups, party = senate109$members$party, useNA = "ifany"))
