log_of <- function(inst, draws = 2) {
  means <- as.matrix(inst)
  cell <- rep(seq_along(means), draws)
  data.frame(expert = row(means)[cell], task = col(means)[cell], value = rnorm(cell, means[cell]))
}

test_that("a good log saves most queries, and a stale one costs few", {
  withr::local_seed(1)
  runs <- replicate(60, {
    inst <- sparse_instance(60, 500, 5, 1.5)
    logs <- list(NULL, log_of(inst), log_of(sparse_instance(60, 500, 5, 1.5)))
    fits <- lapply(logs, function(log) cluster_experts(bandit_gaussian(inst), history = log))
    c(vapply(fits, `[[`, 0, "queries"), sum(!vapply(fits, same_partition, NA, inst)))
  })
  costs <- rowMeans(runs)
  expect_lt(costs[2] / costs[1], 0.45)
  expect_lt(costs[3] / costs[1], 1.6)
  expect_rate_at_most(sum(runs[4, ]), 180, 0.05)
})

test_that("a log that shows other groups on the right tasks gives no wrong label", {
  withr::local_seed(1)
  for (k in c(2, 4)) {
    wrong <- replicate(100, {
      inst <- many_groups(cbind(diag(k), matrix(0, k, 6)), sample(rep_len(seq_len(k), 16)))
      misleading <- 50 * as.matrix(inst)[sample(16), ]
      !same_partition(
        cluster_experts(bandit_gaussian(inst), 0.2, k = k, history = misleading),
        inst
      )
    })
    expect_rate_at_most(sum(wrong), 100, 0.2)
  }
})

test_that("the tasks are found without sigma, at any scale, and in single binary answers", {
  withr::local_seed(1)
  inst <- sparse_instance(100, 100, 6, 2)
  useful <- which(inst$mu_b != 0)
  likely <- function(log, ...) {
    utils::head(start_study(100, 100, ..., budget = 1e4, history = log)$plan$likely_tasks, 6)
  }
  log <- transform(log_of(inst), value = 1e6 + value * (1 + task %% 3))
  expect_setequal(likely(log, method = method_sequential(noise = "estimated")), useful)
  expect_setequal(likely(transform(log_of(inst, 1), value = value > 1), bounds = 0:1), useful)
  for (poor in list(log[1, ], log[0, ], transform(log, value = 1), log[log$expert == 1, ])) {
    expect_true(same_partition(cluster_experts(bandit_gaussian(inst), history = poor), inst))
  }
})

test_that("a study equals a run on a function, and a checkpoint keeps the history", {
  inst <- withr::with_seed(1, sparse_instance(20, 40, 3, 2))
  log <- withr::with_seed(2, log_of(inst))
  for (method in list(method_sequential(), method_mixture())) {
    withr::local_seed(1)
    path <- withr::local_tempfile()
    run <- function(...) {
      cluster_experts(function_bandit(inst), 0.05, method, ..., checkpoint = path)
    }
    kept <- function(fit) list(fit$resume$plan$likely_tasks, sum(fit$task_ranking$cells))
    first <- kept(unwarned(run(1, history = log)))
    expect_gt(sum(unlist(first)), 0)
    expect_identical(kept(suppressMessages(unwarned(run(2)))), first)

    fit <- withr::with_seed(
      3,
      cluster_experts(function_bandit(inst), 0.05, method, 5000, history = log)
    )
    study <- withr::with_seed(3, {
      shuffled <- log[rev(seq_len(nrow(log))), ]
      study <- start_study(20, 40, 1, method = method, budget = 5000, history = shuffled)
      finish_study(load_study(save_study(study, withr::local_tempfile())), gaussian_answers(inst))
    })
    expect_identical(study_result(study)$queries_by_task, fit$queries_by_task)
    expect_equal(nrow(raw_answers(fit)), fit$queries)
  }
})

test_that("the mixture takes a history as data, and does not read its cells again", {
  withr::local_seed(1)
  inst <- sparse_instance(60, 10, 10, 3)
  log <- subset(log_of(inst, 1), task <= 8)
  spy <- spy_on(gaussian_answers(inst))
  bandit <- bandit_function(spy$f, 60, 10)
  fit <- cluster_experts(bandit, method = method_once(), budget = 1000, history = log)
  expect_equal(fit$queries, 120)
  expect_setequal(spy$pairs()[, "task"], 9:10)
  sure <- cluster_experts(bandit, method = method_mixture(0.9), budget = 1000, history = log)
  expect_equal(sure$queries, 0)
  expect_true(same_partition(sure, inst))
})

test_that("unknown ids are left out, and a bad history is refused", {
  withr::local_seed(1)
  bandit <- bandit_bernoulli(two_groups(c(0.1, 0.5), c(0.9, 0.5), rep(1:2, 3)))
  run <- function(history, ...) cluster_experts(bandit, history = history, ..., budget = 1e4)
  log <- data.frame(expert = c(1, 2, 99, 1), task = c("1", "1", "1", "{x}"), value = c(0, 1, 1, 1))
  said <- expect_message(run(log), class = "banditclust_message")
  expect_match(gsub("\\s+", " ", conditionMessage(said)), "2 answers.*experts \"99\".*tasks \"[{]x")
  expect_refusal(run(transform(log[1:2, ], value = 7)), "data", "history.* 7 for expert")
  expect_refusal(run("log.csv"), "argument", "history")
  expect_refusal(run(log, method = method_uniform()), "argument", "cannot use")
  expect_refusal(run(data.frame(value = seq_len(1e7 + 1))), "limit", "10,000,000")
})

test_that("a log that needs options is given as a replayed table", {
  withr::local_seed(1)
  log <- log_of(sparse_instance(20, 40, 3, 3))
  likely <- function(history) {
    start_study(20, 40, 1, budget = 9, history = history)$plan$likely_tasks
  }
  renamed <- setNames(log, c("worker", "task", "value"))
  expect_refusal(likely(renamed), "data", "bandit_replay.*no expert column")
  expect_identical(likely(bandit_replay(renamed, expert = "worker")), likely(log))
})
