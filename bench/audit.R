# How often audit_groups() flags sound and faulty models.   Rscript bench/audit.R [runs = 1000]
source("bench/common.R")
runs <- setting(1, 1000)
n <- 60
d <- 40

# The user states sigma = 1 throughout, or bounds for binary answers.
world <- function(s = d, noise = 1, third = 0, deviation = 0, binary = FALSE) {
  means <- as.matrix(sparse_instance(n, d, s, gap = 1)) + rnorm(n * d, sd = deviation)
  members <- which(rowSums(means) == rowSums(means)[1])[seq_len(third)]
  tasks <- sample(d, d / 4)
  means[members, tasks] <- means[members, tasks] + 1
  if (binary) {
    return(bandit_bernoulli(0.25 + means / 2))
  }
  answer <- function(expert, task) rnorm(length(expert), means[cbind(expert, task)], noise)
  bandit_function(answer, n, d, sigma = 1)
}

flagged <- function(case, ...) {
  set.seed(1)
  passed <- vapply(seq_len(runs), FUN.VALUE = NA, function(run) {
    bandit <- world(...)
    fit <- suppressWarnings(cluster_experts(
      bandit,
      method = method_sequential(0.5, verify = 0),
      budget = 1e6
    ))
    audit_groups(fit, bandit, 5000)$passed
  })
  data.frame(case = case, `flagged (%)` = round(100 * mean(!passed), 1), check.names = FALSE)
}

show_table(
  "Audits of 5,000 queries, with n = 60, d = 40 and gaps of 1",
  rbind(
    flagged("the model holds"),
    flagged("the model holds, with a gap on 10 tasks only", s = 10),
    flagged("the model holds, with binary answers", binary = TRUE),
    flagged("noise of twice sigma", noise = 2),
    flagged("a third group of ten differs by 1 on a quarter of the tasks", third = 10),
    flagged("expert-by-task deviations with standard deviation 0.5", deviation = 0.5)
  )
)
