# Audits a fit on a world of 60 experts, in groups of 30, and 40 tasks with gaps of 1.
audit_of <- function(shift = 0, sd = 1) {
  means <- matrix(rep(0:1, each = 30), 60, 40) + shift
  bandit <- bandit_function(gaussian_answers(means, sd), 60, 40, sigma = 1)
  fit <- silent_fit(bandit, unchecked(1))
  audit_groups(fit, bandit, 5000)
}
third_group <- outer(1:60 <= 10, 1:40 <= 10)

test_that("a sound model is not flagged in 10% of runs, where 3% is allowed", {
  withr::local_seed(1)
  expect_rate_at_most(sum(!replicate(200, audit_of()$passed)), 200, 0.03)
})

test_that("no fault escapes its own test in 36% of runs; bench/audit.R measures the power", {
  withr::local_seed(1)
  misses <- function(test, audit) sum(!replicate(50, test %in% audit()$failed))
  expect_rate_at_most(misses("noise", function() audit_of(sd = 2)), 50, 0.1)
  expect_rate_at_most(misses("third_group", function() audit_of(third_group)), 50, 0.1)
  expect_rate_at_most(misses("other_tasks", function() audit_of(rnorm(2400, sd = 0.5))), 50, 0.1)
})

test_that("experts who fit neither group are named", {
  withr::local_seed(1)
  # The fit would give such an expert no label, so it changes afterwards.
  means <- matrix(rep(0:1, each = 30), 60, 40)
  bandit <- function(means) bandit_function(gaussian_answers(means), 60, 40, sigma = 1)
  changed <- means + outer(1:60 == 7, rep(c(-3, 0, 3, 0), 10))
  audit <- audit_groups(silent_fit(bandit(means), unchecked(1)), bandit(changed), 5000)
  expect_false(audit$passed)
  expect_identical(audit$experts$expert[audit$experts$reason == "fits neither group"], 7L)
  expect_match(printed(audit), "failed.*fit neither group: \"7\"")
})

test_that("the audit spends exactly its budget", {
  withr::local_seed(1)
  inst <- sparse_instance(10, 30, 10, 2)
  fit <- cluster_experts(bandit_gaussian(inst))
  for (budget in c(20, 137, 1001)) {
    spy <- spy_on(gaussian_answers(inst, missing = 3))
    audit <- audit_groups(fit, bandit_function(spy$f, 10, 30), budget)
    expect_equal(c(audit$queries, nrow(spy$pairs())), c(budget, budget))
  }
  expect_refusal(audit_groups(fit, bandit_gaussian(inst), 19), "argument", "from 20")
  unsplit <- cluster_experts(bandit_gaussian(inst), budget = 1)
  expect_refusal(audit_groups(unsplit, bandit_gaussian(inst), 100), "argument", "no groups")
})

test_that("on single values, a sound table does not fail in 20% of runs, and the Senate fails", {
  withr::local_seed(1)
  audit_table <- function(table) {
    fit <- cluster_experts(bandit_replay(table), method = method_once(), budget = 1020)
    audit_groups(fit, bandit_replay(table), 20000)
  }
  sound <- replicate(50, audit_table(matrix(rbinom(480, 1, c(0.15, 0.85)), 40))$passed)
  expect_rate_at_most(sum(!sound), 50, 0.03)
  expect_true("third_group" %in% audit_table(senate109$votes)$failed)
})

test_that("missing answers hide no fault, and no answers are no pass", {
  withr::local_seed(1)
  fit <- cluster_experts(bandit_gaussian(sparse_instance(10, 4, 2, 2)))
  patchy <- function(share) {
    f <- function(expert, task) replace(rnorm(expert, sd = 5), runif(expert) < share, NA)
    bandit_function(f, 10, 4)
  }
  expect_true("noise" %in% audit_groups(fit, patchy(0.1), 5000)$failed)
  expect_refusal(audit_groups(fit, patchy(1), 5000), "data", "nothing could be tested")
})

test_that("a large sparse table is audited on the cells that it has", {
  withr::local_seed(1)
  cells <- data.frame(expert = rep(1:1e4, 5), task = c(rep(1, 1e4), sample(2:1e4, 4e4, TRUE)))
  cells <- unique(cells)
  cells$value <- rnorm(nrow(cells), 9 * (cells$expert %% 2) * (cells$task == 1))
  bandit <- bandit_replay(cells, sigma = 1)
  fit <- cluster_experts(bandit, method = method_uniform(), budget = nrow(cells))
  gc(reset = TRUE)
  before <- gc()["Vcells", "max used"]
  expect_equal(audit_groups(fit, bandit, 1e5)$queries, nrow(cells))
  # One dense matrix of the experts and tasks would take 1e8.
  expect_lt(gc()["Vcells", "max used"] - before, 2e7)
})
