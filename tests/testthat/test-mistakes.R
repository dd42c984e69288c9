wrong_labels <- function(fit, inst) partition_scores(unname(fit$groups), inst$groups)$misplaced
many <- two_groups(c(0, 0, 0), c(1.5, 1.5, 0), rep(1:2, 500))

test_that("a share outside its range is refused", {
  for (share in list(-0.1, 0.5, NA, "2%", c(0.1, 0.2), NULL)) {
    expect_refusal(cluster_experts(fixture_simulation(), mistakes = share), "argument", "mistakes")
    expect_refusal(start_study(4, 2, 1, budget = 9, mistakes = share), "argument", "less than 0.5")
  }
  expect_equal(allowed_mistakes(0.29, 100), 29)
})

test_that("a share that allows no mistake gives the exact run", {
  run <- function(...) withr::with_seed(1, cluster_experts(fixture_bandit(), budget = 1e4, ...))
  expect_identical(raw_answers(run(mistakes = 0.05)), raw_answers(run()))
})

test_that("tolerating mistakes saves queries", {
  withr::local_seed(1)
  queries <- function(method, share, budget = 1e5) {
    mean(replicate(3, {
      silent_fit(bandit_gaussian(many), method, budget = budget, mistakes = share)$queries
    }))
  }
  expect_lt(queries(method_sequential(), 0.2), 0.7 * queries(method_sequential(), 0))
  expect_lt(queries(method_batched(), 0.1, 3e4), 0.85 * queries(method_batched(), 0, 3e4))
})

test_that("more than the share is wrong in at most delta of runs (a rate of 70% would show)", {
  withr::local_seed(1)
  four <- many_groups(2 * diag(4), rep(1:4, 50))
  coins <- two_groups(c(0.2, 0.5), c(0.7, 0.5), rep(1:2, 100))
  cases <- list(
    list(bandit_gaussian(four), four, method_sequential()),
    list(bandit_gaussian(four), four, method_batched()),
    list(bandit_bernoulli(coins), coins, method_sequential()),
    list(bandit_gaussian(coins, 0.4), coins, method_sequential(noise = "estimated"))
  )
  for (case in cases) {
    wrong <- replicate(100, {
      fit <- silent_fit(case[[1]], case[[3]], 0.5, 4e4, max(case[[2]]$groups), mistakes = 0.1)
      c(wrong_labels(fit, case[[2]]), fit$status == "complete")
    })
    expect_gt(mean(wrong[2, ]), 0.9)
    expect_rate_at_most(sum(wrong[1, ] > 20), 100, 0.5)
  }
})

test_that("the lenient threshold holds even if all mistakes come together", {
  withr::local_seed(1)
  for (case in list(c(400, 0.02, 0.05), c(400, 0.2, 0.5), c(200, 0.05, 1e-3))) {
    bandit <- bandit_gaussian(two_groups(0, 1, rep(1:2, case[1] / 2)))
    fit <- silent_fit(bandit, delta = case[3], budget = 200, mistakes = case[2])
    while (!isTRUE(fit$resume$state$method.table.limits.lenient == 1)) {
      fit <- resume_clustering(fit, bandit, 150)
    }
    alpha <- exp(-fit$resume$state$method.trials.threshold[1])
    expect_equal(case[1] * alpha / (floor(case[1] * case[2]) + 1), 0.5 * case[3])
  }
})

test_that("a lenient label feeds no sample, and its expert is not asked again", {
  withr::local_seed(1)
  inst <- two_groups(0, 1, rep(1:2, 100))
  study <- start_study(
    200,
    1,
    1,
    method = method_sequential(verify = 0.3),
    budget = 1e5,
    mistakes = 0.2
  )
  sampled <- function(study) sum(study$state$method.table.limits.count)
  lenient_rounds <- 0
  while (nrow(owed <- study_ask(study)) > 0) {
    standing <- study$state$method.roster.standing[owed$expert]
    expect_false(any(standing == 5))
    before <- study
    study <- study_tell(study, answers_to(owed, gaussian_answers(inst)))
    if (before$state$method.table.limits.lenient == 1) {
      expect_lte(sampled(study) - sampled(before), sum(owed$n[standing == 2]))
      lenient_rounds <- lenient_rounds + 1
    }
  }
  expect_gt(lenient_rounds, 5)
  expect_gt(sum(study$state$method.roster.standing == 5), 100)
})

test_that("the check takes no tolerated mistake for a fault (a rate of 20% would show)", {
  withr::local_seed(1)
  inst <- two_groups(c(0, 0), c(2, 0), rep(1:2, 150))
  fits <- replicate(40, simplify = FALSE, {
    silent_fit(function_bandit(inst), method_sequential(1), 0.9, mistakes = 0.45)
  })
  expect_gt(mean(vapply(fits, wrong_labels, 0, inst)), 3)
  expect_rate_at_most(sum(vapply(fits, `[[`, "", "checked") != "passed"), 40, 0.01)
})

test_that("the print states the weaker claim, also after resuming and adding experts", {
  withr::local_seed(1)
  world <- function(n) function_bandit(two_groups(c(0, 0), c(2, 0), rep(1:2, n / 2)))
  for (method in all_methods[c("sequential", "batched")]) {
    fit <- cluster_experts(world(200), method = method, budget = 900, mistakes = 0.1)
    fit <- resume_clustering(fit, world(200), 1e4)
    expect_match(printed(fit), "Guarantee.*more than 10% of the experts \\(20\\)")
    expect_no_match(printed(fit), "any wrong label|no expert with a label")
    more <- add_experts(fit, world(220), 1e4)
    expect_match(printed(more), "Guarantee.*more than 10% of the experts \\(22\\)")
    expect_false(anyNA(more$groups))
    expect_equal(glance(more)$mistakes, 0.1)
  }
})

test_that("a mixture stops once it expects no more than the share", {
  withr::local_seed(1)
  inst <- sparse_instance(200, 20, 10, 1.5)
  run <- function(budget) {
    cluster_experts(
      bandit_gaussian(inst),
      method = method_mixture(),
      budget = budget,
      mistakes = 0.03
    )
  }
  fit <- run(1e5)
  expect_equal(fit$status, "complete")
  expect_lt(fit$queries, 3000)
  expect_lte(glance(fit)$expected_wrong, 6)
  expect_lte(wrong_labels(fit, inst), stats::qbinom(0.999, 200, 0.03))
  expect_match(printed(unwarned(run(300))), "That is more than 3% of the experts")
})

test_that("an experiment scores its runs by the share, and its checkpoint keeps it", {
  folder <- withr::local_tempdir()
  run <- function(share) {
    bandit <- function() bandit_gaussian(two_groups(0, 1, rep(1:2, 50)))
    methods <- list(method_sequential(), method_uniform())
    budget <- c(uniform = 600)
    run_experiment(
      data.frame(row = 1),
      bandit,
      methods,
      20,
      0.5,
      1,
      budget,
      folder,
      1,
      mistakes = share
    )
  }
  experiment <- run(0.1)
  runs <- as.data.frame(experiment)
  expect_identical(runs$wrong, runs$misplaced > 10)
  expect_identical(runs$correct, !runs$wrong)
  expect_true(any(runs$wrong) && any(runs$misplaced %in% 1:10))
  expect_match(printed(experiment), "At most 10% wrong")
  expect_equal(run_again(experiment)$mistakes, 0.1)
  expect_refusal(run(0), "checkpoint", "mistakes")
})

test_that("a stored study goes on from the middle of a lenient wave", {
  withr::local_seed(1)
  study <- load_as_seen(fixture_path("format-8"), "lenient")
  expect_equal(study$plan$lenient_share, 0.3)
  expect_equal(study$state$method.table.limits.lenient, 1)
  fit <- study_result(finish_study(study, fixture_parity))
  expect_equal(fit$status, "complete")
  expect_lte(misplaced(fit, 1:60 %% 2), 12)
})

test_that("tolerated mistakes neither move the groups' means nor fail the check", {
  withr::local_seed(1)
  bandit <- bandit_gaussian(two_groups(c(0, 0), c(1, 0), rep(1:2, 1e4)))
  for (run in 1:3) {
    fit <- cluster_experts(bandit, method = method_sequential(verify = 0.3), mistakes = 0.3)
    expect_equal(fit$checked, "passed")
    expect_true(with(fit$limits, all(lower <= mean & mean <= upper)))
  }
})

test_that("known experts are tried strictly, so true names draw no warning", {
  withr::local_seed(1)
  known <- stats::setNames(rep(c("a", "b"), 20), 1:40)
  for (method in list(method_sequential(), method_batched())) {
    for (run in 1:5) {
      fit <- silent_fit(bandit_gaussian(many), method, budget = 3e4, known = known, mistakes = 0.3)
      expect_equal(fit$group_names[fit$groups[1:40]], unname(known))
    }
  }
})

test_that("an audit says that it takes tolerated mistakes for faults", {
  withr::local_seed(1)
  bandit <- bandit_gaussian(many)
  fit <- cluster_experts(bandit, mistakes = 0.1)
  expect_message(audit_groups(fit, bandit, 5000), "as exact", class = "banditclust_message")
})
