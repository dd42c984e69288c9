# Audits a fit on a world of 60 experts, in groups of 30, and 40 tasks with gaps of 1.
audit_of <- function(shift = 0, sd = 1, ...) {
  means <- matrix(rep(0:1, each = 30), 60, 40) + shift
  bandit <- function(sd) bandit_function(gaussian_answers(means, sd), 60, 40, sigma = 1)
  audit_groups(silent_fit(bandit(1), unchecked(1)), bandit(sd), 5000, ...)
}
third_group <- outer(1:60 <= 10, 1:40 <= 10)

test_that("a sound model is not flagged in 10% of runs, where 3% is allowed", {
  withr::local_seed(1)
  expect_rate_at_most(sum(!replicate(200, audit_of()$passed)), 200, 0.03)
})

test_that("no fault escapes its own test in 36% of runs; the benchmarks measure the power", {
  withr::local_seed(1)
  misses <- function(test, audit) sum(!replicate(50, test %in% audit()$failed))
  expect_rate_at_most(misses("noise", function() audit_of(sd = 2)), 50, 0.1)
  expect_rate_at_most(misses("third_group", function() audit_of(third_group)), 50, 0.1)
  expect_rate_at_most(misses("other_tasks", function() audit_of(rnorm(2400, sd = 0.5))), 50, 0.1)
})

test_that("a search that could not fail at the level is not run", {
  withr::local_seed(1)
  search <- subset(audit_of(third_group, level = 0.01)$tests, test == "third_group")
  expect_identical(search$passed, NA)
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
  expect_match(printed(audit), "failed.*to no group: \"7\"")
})

test_that("a dead expert is told from one of a foreign kind", {
  withr::local_seed(1)
  means <- matrix(rep(0:1, each = 15), 30, 40)
  answer <- gaussian_answers(means - 9 * (1:30 == 7))
  changed <- function(expert, task) {
    replace(replace(answer(expert, task), expert == 2, NA), expert == 3, -9)
  }
  fit <- silent_fit(bandit_function(gaussian_answers(means), 30, 40, sigma = 1), unchecked(1))
  audit <- audit_groups(fit, bandit_function(changed, 30, 40, sigma = 1), 4000)
  expect_identical(audit$moved$expert, c(2L, 3L, 7L))
  expect_identical(audit$dead, 2:3)
  expect_match(printed(audit), "always the same, came from \"2\", \"3\"")
})

test_that("the audit keeps within its budget", {
  withr::local_seed(1)
  inst <- sparse_instance(10, 30, 10, 2)
  fit <- cluster_experts(bandit_gaussian(inst))
  for (budget in c(20, 137, 1001)) {
    spy <- spy_on(gaussian_answers(inst, missing = 3))
    audit <- audit_groups(fit, bandit_function(spy$f, 10, 30), budget)
    expect_equal(audit$queries, nrow(spy$pairs()))
    expect_lte(audit$queries, budget)
  }
  expect_refusal(audit_groups(fit, bandit_gaussian(inst), 19), "argument", "from 20")
  unsplit <- cluster_experts(bandit_gaussian(inst), budget = 1)
  expect_refusal(audit_groups(unsplit, bandit_gaussian(inst), 100), "argument", "no groups")
})

for (method in list(method_sequential(), method_batched(), method_nearest(), method_mixture())) {
  test_that(paste("after the", method$name, "method, it names the swapped and the dead"), {
    withr::local_seed(1)
    runs <- replicate(10, {
      chances <- plogis(matrix(rnorm(900, sd = 3), 3))[rep(1:3, 12), ]
      fit <- silent_fit(bandit_bernoulli(chances), method, budget = 9000, k = 3)
      chances[7:8, ] <- rbind(chances[2, ], 0)
      moved <- audit_groups(fit, bandit_bernoulli(chances), 1200)$moved
      wanted <- data.frame(
        expert = 7:8,
        from = unname(fit$groups[7:8]),
        to = c(fit$groups[[2]], NA),
        audit = 1L
      )
      c(missed = sum(!vctrs::vec_in(wanted, moved)), others = any(!moved$expert %in% 7:8))
    })
    expect_rate_at_most(sum(runs["missed", ]), 20, 0.07)
    expect_rate_at_most(sum(runs["others", ]), 10, 0.015)
  })
}

test_that("experts just short of halfway are named at most at its level (twice that would show)", {
  withr::local_seed(1)
  chances <- cbind(rep(c(0.9, 0.1), 100))
  fit <- silent_fit(bandit_bernoulli(chances), method_uniform(), budget = 2e5)
  halfway <- bandit_bernoulli(0 * chances + mean(tidy(fit, "groups")$mean))
  # Each of 200 experts has three tests, of which one is at its edge.
  named <- replicate(60, nrow(audit_groups(fit, halfway, 5000, level = 0.99)$moved))
  expect_rate_at_most(sum(named), 60 * 200, 0.99 / 2 / 600)
  expect_equal(nrow(audit_groups(fit, bandit_bernoulli(1 - chances), 2e4)$moved), 200)
})

test_that("experts who merely vary have not moved, at any budget", {
  withr::local_seed(1)
  workers <- bandit_bernoulli(matrix(c(runif(80, 0.8, 0.95), runif(20, 0.45, 0.6)), 100, 20))
  fit <- silent_fit(workers, method_batched(), budget = 25000)
  audit <- audit_groups(fit, workers, 1e6)
  expect_true(audit$passed)
  expect_lt(audit$queries, 1e5)
  expect_identical(is.na(audit$tests$passed), c(FALSE, TRUE, TRUE, TRUE, FALSE))
})

test_that("fixed text is asked once, and an expert who falls silent is named", {
  withr::local_seed(1)
  replies <- matrix(sample(letters, 2 * 500, TRUE), 2)[rep(1:2, 8), ]
  endpoints <- function(f) bandit_function(f, paste0("e", 1:16), 500, categorical = TRUE)
  reply <- function(expert, task) replies[cbind(as.integer(substring(expert, 2)), task)]
  known <- c(e1 = "large", e2 = "small")
  fit <- cluster_experts(endpoints(reply), 0.05, method_nearest(), 2000, known = known)
  replies[3:5, ] <- rbind(replies[2, ], "Sorry", NA)
  spy <- spy_on(reply)
  audit <- audit_groups(fit, endpoints(spy$f), 1000)
  expect_identical(
    audit$moved,
    data.frame(expert = c("e3", "e4", "e5"), from = c(1L, 2L, 1L), to = c(2L, NA, NA), audit = 1L)
  )
  expect_equal(anyDuplicated(spy$pairs()), 0)
  expect_match(printed(audit), 'Moved from "large" to "small": "e3"')
  expect_refusal(
    audit_groups(fit, bandit_function(reply, fit$experts, 500), 99),
    "argument",
    "categ"
  )
})

test_that("a table is audited against a later one", {
  withr::local_seed(1)
  votes <- senate109$votes
  fit <- cluster_experts(votes)
  pair <- 1 + match(1:2, fit$groups[-1])
  votes[pair, ] <- votes[rev(pair), ]
  expect_true(all(fit$experts[pair] %in% audit_groups(fit, votes, 3000)$moved$expert))
  expect_lte(nrow(audit_groups(fit, senate109$votes, 3000)$moved), 1)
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
  expect_lte(audit_groups(fit, bandit, 1e5)$queries, nrow(cells))
  # One dense matrix of the experts and tasks would take 1e8.
  expect_lt(gc()["Vcells", "max used"] - before, 2e7)
})

test_that("swapped rows of weak markers are found, and an audit says where it is blind", {
  withr::local_seed(1)
  frequencies <- plogis(matrix(rnorm(400, sd = 0.9), 2))[rep(1:2, 60), ]
  calls <- matrix(c("AA", "AB", "BB")[1 + rbinom(24000, 2, frequencies)], 120)
  fit <- cluster_experts(calls, categorical = TRUE)
  expect_identical(audit_groups(fit, calls[c(2, 1, 3:120), ], 4000)$moved$expert, 1:2)
  flowers <- cluster_experts(iris[1:4], k = 3)
  expect_match(printed(audit_groups(flowers, iris[1:4], 600)), "Too few tasks.*group 2")
})

test_that("members who slip on the few tasks that their group fails have not moved", {
  withr::local_seed(1)
  hard <- rep(c(TRUE, FALSE), c(60, 440))
  named <- replicate(8, {
    odds <- ifelse(hard, 0.7, 3.8) + ifelse(hard, 1.6, 0.3) * matrix(rnorm(1500), 500)
    bandit <- bandit_bernoulli(t(plogis(odds))[rep(1:3, 20), ])
    fit <- cluster_experts(bandit, method = method_nearest(), k = 3, budget = 30000)
    nrow(audit_groups(fit, bandit, 20000)$moved)
  })
  expect_lte(sum(named > 0), qbinom(0.99, 8, 0.015))
})

test_that("an expert whose calls fail at random is not taken for silent", {
  withr::local_seed(1)
  answer <- gaussian_answers(many_groups(3 * diag(3), rep(1:3, 10)))
  fit <- silent_fit(bandit_function(answer, 30, 3, sigma = 1), k = 3)
  patchy <- function(expert, task) ifelse(runif(length(task)) < 0.45, NA, answer(expert, task))
  bandit <- bandit_function(patchy, 30, 3, sigma = 1, missing = "close")
  named <- replicate(20, nrow(audit_groups(fit, bandit, 3000)$moved) > 0)
  expect_lte(sum(named), qbinom(0.99, 20, 0.015))
})
