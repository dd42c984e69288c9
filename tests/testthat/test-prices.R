some_prices <- function(d) exp(stats::runif(d, 0, log(50)))
bill <- function(fit, prices) sum(fit$queries_by_task * prices)
first_task <- method_function(function(query, n, d) {
  repeat {
    query(seq_len(n), d)
  }
})

test_that("a bad price is refused, with its task and its fault", {
  run <- function(prices, ...) cluster_experts(fixture_simulation(), prices = prices, ...)
  expect_refusal(run(c(1, NA, 1, 1, 1, 1)), "argument", 'task "b" is missing')
  expect_refusal(run(c(1, 1, 0, 1, 1, 1)), "argument", 'task "c" is zero')
  expect_refusal(run(c(1, 1, 1, -2, 1, 1)), "argument", 'task "d" is negative')
  expect_refusal(run(c(1, 1, 1, 1, Inf, 1)), "argument", 'task "e" is infinite')
  expect_refusal(run(c(a = 1, b = 1, c = 1, d = 1, e = 1)), "argument", 'task "f" is missing')
  expect_refusal(run(c(z = 1)), "argument", 'unknown id "z"')
  expect_refusal(run(1:5), "argument", "5 prices for 6 tasks")
  expect_refusal(run(letters[1:6]), "argument", "positive number")
  expect_refusal(run(c(1e-7, 1:5)), "limit", "1,000,000 times")
  expect_refusal(run(1:6, budget = 0.5), "argument", "a cost from 1 to")
})

test_that("prices are matched to tasks by name", {
  run <- function(prices) {
    withr::with_seed(1, cluster_experts(fixture_simulation(), prices = prices))
  }
  expect_identical(run(rev(stats::setNames(1:6, fixture_tasks))), run(1:6))
})

test_that("equal prices give the run that no prices give", {
  for (method in all_methods) {
    run <- function(...) withr::with_seed(1, silent_fit(fixture_bandit(), method, ...))
    plain <- run(budget = 3000)
    priced <- run(budget = 3000 * 0.07, prices = rep(0.07, 6))
    expect_identical(raw_answers(priced), raw_answers(plain))
    expect_equal(priced$cost, 0.07 * plain$queries)
    expect_identical(plain$cost, plain$queries)
  }
})

test_that("no method passes a budget in money, however it is extended", {
  withr::local_seed(1)
  for (method in c(all_methods, list(first_task))) {
    for (budget in c(0.013, 0.3, 4.1, 30)) {
      prices <- 0.01 * c(1, sample(c(1, 1.1, 3, 7.77, 50), 5, TRUE))
      fit <- silent_fit(fixture_simulation(), method, budget = budget, prices = prices)
      for (extra in if (!identical(method, first_task)) c(0.005, 0.7)) {
        expect_lte(bill(fit, prices), fit$budget + 1e-12)
        fit <- unwarned(resume_clustering(fit, fixture_simulation(), extra))
      }
      expect_lte(fit$cost, fit$budget)
      expect_equal(c(fit$cost, sum(fit$cost_by_step)), rep(bill(fit, prices), 2))
    }
  }
})

test_that("failed queries and their controls stay within a budget in money", {
  withr::local_seed(1)
  for (method in all_methods) {
    calls <- 0
    flaky <- function(expert, task) {
      down <- (calls <<- calls + 1) %% 5 > 2
      replace(fixture_answer(expert, task), down | stats::runif(length(expert)) < 0.2, NA)
    }
    bandit <- bandit_function(flaky, fixture_experts, fixture_tasks, 6, missing = "retry")
    prices <- c(1, 9, 2.5, 30, 4, 1.2)
    expect_lte(bill(silent_fit(bandit, method, budget = 2000, prices = prices), prices), 2000)
  }
})

test_that("the sequential method pays a fraction, and little more if only dear tasks differ", {
  withr::local_seed(1)
  ratio <- function(inst, prices, k = 2) {
    bandit <- bandit_gaussian(inst)
    costs <- replicate(20, {
      fit <- silent_fit(bandit, prices = prices, k = k, budget = 1e8)
      c(fit$cost, bill(silent_fit(bandit, k = k), prices), !same_partition(fit, inst))
    })
    expect_rate_at_most(sum(costs[3, ]), 20, 0.05)
    sum(costs[1, ]) / sum(costs[2, ])
  }
  inst <- sparse_instance(60, 200, 40, 1.5)
  expect_lt(ratio(inst, some_prices(200)), 0.25)
  expect_lt(ratio(inst, ifelse(inst$mu_a != inst$mu_b, 50, some_prices(200))), 2)
  three <- many_groups(matrix(stats::rnorm(180), 3), rep(1:3, 20))
  expect_lt(ratio(three, some_prices(60), 3), 0.35)
})

test_that("at an equal bill, the batched method certifies more and the mixture errs less", {
  withr::local_seed(1)
  inst <- sparse_instance(100, 60, 30, 1)
  prices <- some_prices(60)
  both <- function(method, queries, measure) {
    run <- function(...) measure(silent_fit(bandit_gaussian(inst), method, ...))
    budget <- queries * mean(prices)
    rowMeans(replicate(4, c(run(budget = budget, prices = prices), run(budget = queries))))
  }
  certified <- both(method_batched(), 4000, function(fit) sum(!is.na(fit$groups)))
  expect_gt(certified[1], certified[2] + 20)
  wrong <- both(method_mixture(rounds = 5), 700, function(fit) misplaced(fit, inst$groups))
  expect_lt(wrong[1], wrong[2] / 2)
})

test_that("the check of the model finds a further group under prices, within its allowance", {
  withr::local_seed(1)
  inst <- many_groups(rbind(0, rep(c(3, 0), 20), rep(c(3, 1.5), 20)), rep(1:3, 20))
  prices <- some_prices(40)
  bandit <- bandit_function(gaussian_answers(inst), 60, 40, sigma = 1)
  fits <- replicate(10, silent_fit(bandit, prices = prices), simplify = FALSE)
  expect_gte(sum(vapply(fits, `[[`, "", "checked") == "failed"), 8)
  for (fit in fits) {
    expect_lte(fit$cost_by_step[["verify"]], fit$checks$wanted)
  }
  stated <- silent_fit(bandit, method = method_sequential(verify = 1), prices = prices)
  expect_identical(stated$checked, "failed")
  expect_lte(stated$cost_by_step[["verify"]], stated$cost / 2)
})

test_that("a study with prices shows its cost, and equals the run that it stands for", {
  prices <- c(0.5, 9, 2.5, 30, 4, 0.6)
  for (method in all_methods[c("sequential", "batched", "mixture")]) {
    start <- list(method = method, budget = 900.5, prices = prices)
    withr::local_seed(1)
    study <- do.call(start_study, c(list(fixture_experts, fixture_tasks, 1), start))
    owed <- study_ask(study)
    expect_equal(owed$cost, owed$n * prices[match(owed$task, fixture_tasks)])
    expect_match(printed(study), "at a cost of [0-9].*Cost so far: 0 of 900.5.*more in cost")
    path <- withr::local_tempfile()
    expect_equal(sum(utils::read.csv(write_queries(study, path))$price), sum(owed$cost))
    all_ones <- study_tell(study, filled_sheet(study, 1))
    expect_equal(unwarned(study_result(all_ones))$cost, sum(owed$cost))
    told <- study_result(finish_study(load_study(save_study(study, tempfile())), fixture_answer))
    withr::local_seed(1)
    run <- do.call(cluster_experts, c(list(fixture_bandit()), start))
    expect_identical(told[c("groups", "cost")], run[c("groups", "cost")])
  }
  expect_match(printed(summary(run)), "Cost: [0-9].*Tasks that cost most")
  expect_equal(glance(run)$cost, run$cost)
  expect_equal(sum(plot(run, type = "queries")$data$queries), 2 * run$cost)
})

test_that("newcomers and checkpoints keep the prices", {
  withr::local_seed(1)
  prices <- c(0.5, 9, 2.5, 30, 4, 0.6)
  path <- withr::local_tempfile()
  run <- function(prices) {
    bandit <- fixture_world_bandit(fixture_world(2))
    cluster_experts(bandit, budget = 1e5, prices = prices, checkpoint = path)
  }
  fit <- run(prices)
  expect_refusal(run(rev(prices)), "checkpoint", "prices")
  more <- add_experts(fit, fixture_world_bandit(fixture_world(2, 2)), budget = 7.5)
  expect_equal(c(more$cost, sum(more$cost_by_step)), rep(bill(more, prices), 2))
  expect_true(more$cost > fit$cost && more$cost <= fit$cost + 7.5)
})

test_that("an experiment charges every method, and shows the cost", {
  bandit <- function() list(bandit = fixture_simulation(), prices = 1:6 / 100)
  methods <- list(method_sequential(), method_uniform(), first_task)
  experiment <- run_experiment(data.frame(budget = 80.5), bandit, methods, 3, seed = 1)
  runs <- as.data.frame(experiment)
  for (method in 1:3) {
    expect_equal(runs$cost[3 * method], bill(run_again(experiment, 1, 3, method), 1:6 / 100))
  }
  expect_equal(summary(experiment)$mean_cost, colMeans(matrix(runs$cost, 3)))
  expect_match(printed(experiment), "Cost")
  expect_equal(plot(experiment)$data$mean, summary(experiment)$mean_cost)
  expect_lte(max(plot(experiment, type = "recovery")$data$x), 80.5)
  expect_refusal(run_experiment(data.frame(budget = 80.5), fixture_simulation), "argument", "whole")
})

test_that("the forecast of the cost is within a factor of two", {
  withr::local_seed(1)
  inst <- sparse_instance(200, 300, 60, 1.5)
  prices <- some_prices(300) / 1000
  cost <- mean(replicate(20, silent_fit(bandit_gaussian(inst), prices = prices)$cost))
  expect_lt(abs(log2(budget_forecast(inst, prices = prices) / cost)), 1)
})

test_that("the batched method mostly finishes within its priced forecast (a half would show)", {
  withr::local_seed(1)
  method <- method_batched()
  unfinished <- replicate(8, {
    inst <- sparse_instance(30, 32, 16, 0.5, baseline = 0.25)
    prices <- exp(stats::runif(32, 0, 4))
    budget <- budget_forecast(inst, method = method, bounds = 0:1, prices = prices)
    run <- function() silent_fit(bandit_bernoulli(inst), method, budget = budget, prices = prices)
    replicate(5, run()$status != "complete")
  })
  expect_rate_at_most(sum(unfinished), 40, 0.1)
})
