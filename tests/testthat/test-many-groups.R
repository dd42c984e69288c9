test_that("the error rate is at most delta, and every run ends", {
  design <- expand.grid(delta = c(0.5, 0.05), shape = c("own", "levels", "scatter"), k = c(3, 5))
  bandit <- function(k, shape) bandit_gaussian(groups_instance(40, k, 0.8, shape))
  methods <- list(patient = method_sequential(), hasty = method_sequential(1))
  found <- summary(run_experiment(design, bandit, methods, 150, k = "k", seed = 1, threads = 2))
  expect_equal(found$completed, found$runs)
  for (row in seq_len(nrow(found))) {
    expect_rate_at_most(found$wrong[row], 150, found$delta[row])
  }
  # The check has teeth only if errors do occur.
  expect_gt(sum(found$wrong), 20)
})

test_that("labels and limits hold when cells are missing, or answers are lost for being low", {
  withr::local_seed(1)
  runs <- replicate(60, {
    inst <- groups_instance(30, 3, 1.5, d = 12)
    honest <- gaussian_answers(inst, missing = stats::runif(360) < 0.15)
    means <- as.matrix(inst)
    shy <- function(expert, task) {
      value <- honest(expert, task)
      replace(value, value < means[cbind(expert, task)] - 2.7, NA)
    }
    fit <- silent_fit(bandit_function(shy, 30, 12, sigma = 1), unchecked(0.5), 0.2, 1e5, k = 3)
    c(is_faultless(fit, inst), mean(!is.na(fit$groups)))
  })
  expect_rate_at_most(sum(!runs[1, ]), 60, 0.2)
  expect_gt(mean(runs[2, ]), 0.7)
})

test_that("a range finds the number of groups, and claims too many in at most delta of runs", {
  withr::local_seed(1)
  for (k in c(2, 4)) {
    found <- replicate(
      100,
      silent_fit(bandit_gaussian(groups_instance(40, k, 1.5)), delta = 0.2, k = 2:8)$k
    )
    expect_rate_at_most(sum(found > k), 100, 0.2)
    expect_rate_at_most(sum(found < k), 100, 0.05)
  }
  fit <- cluster_experts(bandit_gaussian(groups_instance(40, 4, 2)), k = 2:99)
  expect_match(printed(fit), "At least 4 groups exist. The labels are right if there are no more")
})

test_that("a run with too small a k ends, though its pools come to contradict their limits", {
  bandit <- function() bandit_gaussian(groups_instance(100, 5, 1.4, "scatter", d = 5))
  runs <- run_experiment(
    data.frame(k = 3),
    bandit,
    method_sequential(),
    1500,
    budget = 3e6,
    k = "k",
    seed = 1
  )
  expect_false("budget_spent" %in% as.data.frame(runs)$status)
})

test_that("with fewer groups than k it ends at its budget, and reports what it has shown", {
  withr::local_seed(1)
  inst <- groups_instance(30, 3, 2)
  fit <- cluster_experts(bandit_gaussian(inst), budget = 1e6, k = 4)
  expect_identical(
    fit[c("k", "status", "guaranteed")],
    list(k = 3L, status = "budget_spent", guaranteed = TRUE)
  )
  expect_setequal(inst$groups[fit$representatives], 1:3)
  expect_true(same_partition(fit$guess, inst))
  expect_match(printed(fit), "At least 3 groups exist, of the 4 asked for")
  one <- cluster_experts(bandit_gaussian(matrix(0, 9, 3)), 1e-3, budget = 1e6, k = 3)
  expect_true(one$status == "no_split" && all(is.na(one$groups)))
})

test_that("the smallest cases, faint gaps and vast baselines are handled", {
  withr::local_seed(1)
  for (inst in list(
    many_groups(cbind(1:3), 1:3),
    many_groups(cbind(1:3 * 1e-3), c(1:3, 1)),
    many_groups(cbind(1e9 + 1:3 * 50, 0), c(1, 1, 1, 1, 2, 3))
  )) {
    fit <- cluster_experts(bandit_gaussian(inst), 1e-3, budget = 1e12, k = 3)
    expect_identical(unname(fit$groups), match(inst$groups, unique(inst$groups)))
  }
})

test_that("a run that is stopped and resumed again and again equals its study", {
  withr::local_seed(1)
  inst <- many_groups(cbind(c(0, 2, 2, 0), c(0, 0, 2, 2)), rep(1:4, 12))
  for (missing in list(FALSE, c(3, 17, 60, 71))) {
    bandit <- matrix_bandit(inst, missing = missing)
    method <- method_sequential(0.5)
    fit <- withr::with_seed(1, cluster_experts(bandit, method = method, budget = 1e5, k = 3:5))
    study <- withr::with_seed(1, start_study(48, 2, 1, method = method, budget = 1e5, k = 3:5))
    for (round in split(raw_answers(fit), raw_answers(fit)$round)) {
      expect_match(printed(study), "awaits")
      study <- study_tell(study, round)
    }
    fields <- c("groups", "status", "queries_by_step", "limits", "evidence", "checks")
    expect_identical(unclass(study_result(study))[fields], unclass(fit)[fields])
    expect_true(fit$k == 4 && is_faultless(fit, inst))
  }
  fit <- cluster_experts(bandit_gaussian(inst), budget = 10, k = 4)
  while (fit$status != "complete" && fit$budget < 2e4) {
    expect_lte(fit$queries, fit$budget)
    fit <- resume_clustering(fit, bandit_gaussian(inst), 53)
  }
  expect_true(same_partition(fit, inst))
})

test_that("anchors who drop out stall no one", {
  withr::local_seed(1)
  inst <- groups_instance(24, 3, 3)
  answer <- gaussian_answers(inst)
  study <- start_study(24, 8, 1, method = unchecked(0.5), budget = 1e5, k = 3)
  while (study_result(study)$k < 2) {
    study <- study_tell(study, answers_to(study_ask(study), answer))
  }
  gone <- study_result(study)$representatives
  fit <- study_result(finish_study(study_drop(study, gone), answer))
  expect_false(anyNA(fit$groups[-gone]))
  expect_true(no_wrong_label(fit, inst))
})

test_that("the limits cover the true means, and are not twice as wide as that needs", {
  withr::local_seed(1)
  # How far the true means lie toward the limits, where 1 is a miss.
  reach <- replicate(400, {
    inst <- groups_instance(12, 3, 1.5, "levels", d = 2)
    fit <- silent_fit(bandit_gaussian(inst), delta = 0.5, k = 3)
    limits <- fit$limits[is.finite(fit$limits$lower), ]
    means <- centres_of(inst)[cbind(inst$groups[fit$representatives][limits$group], limits$task)]
    max(abs(2 * means - limits$lower - limits$upper) / (limits$upper - limits$lower))
  })
  # The limits have at most half of delta.
  expect_rate_at_most(sum(reach > 1), 400, 0.25)
  expect_gt(sum(reach > 0.5), qbinom(0.999, 400, 0.25))
})

test_that("a fit of many groups prints, tidies, plots and explains itself", {
  withr::local_seed(1)
  withr::local_pdf(NULL)
  inst <- many_groups(rbind(c(u = 0, v = 0, w = 5), c(3, 0, 5), c(3, -4, 5)), rep(3:1, 15))
  fit <- cluster_experts(bandit_gaussian(inst), k = 3)
  expect_identical(tidy(fit)$group, rep(1:3, 15))
  expect_equal(glance(fit)$k, 3)
  expect_match(
    printed(summary(fit)),
    "15, 15 and 15.*at most 3 groups.*Tasks that tell groups apart"
  )
  apart <- separating_tasks(fit)
  expect_setequal(
    paste(pmin(apart$higher, apart$lower), pmax(apart$higher, apart$lower)),
    c("1 2", "1 3", "2 3")
  )
  true <- function(group) inst$centres[cbind(4 - group, match(apart$task, c("u", "v", "w")))]
  expect_true(all(true(apart$higher) - true(apart$lower) >= apart$at_least & apart$at_least > 0))
  for (plot in list(
    plot(fit),
    plot(fit, label = TRUE),
    plot(fit, "groups"),
    plot(fit, "queries"),
    plot(inst)
  )) {
    expect_silent(print(plot))
  }
  expect_true(audit_groups(fit, bandit_gaussian(inst), 2000)$passed)
  expect_equal(sort(as.matrix(permute_instance(inst))), sort(as.matrix(inst)))
})

test_that("the audit's search names two experts of one group who differ", {
  withr::local_seed(1)
  inst <- groups_instance(40, 4, 2)
  fit <- suppressWarnings(cluster_experts(bandit_gaussian(inst), k = 3))
  audit <- audit_groups(fit, matrix_bandit(inst), 4000)
  pair <- audit$further_group$experts
  expect_true("third_group" %in% audit$failed && audit$queries <= 4000)
  expect_true(diff(fit$groups[pair]) == 0 && diff(inst$groups[pair]) != 0)
})

test_that("uniform sampling takes k groups, and is as tight as kmeans() with many starts", {
  withr::local_seed(1)
  ratios <- replicate(20, {
    table <- as.matrix(groups_instance(60, 5, 2)) + rnorm(720)
    fit <- cluster_experts(bandit_replay(table, 1), method = method_uniform(), budget = 720, k = 5)
    sum((table - apply(table, 2, ave, fit$groups))^2) / kmeans(table, 5, nstart = 20)$tot.withinss
  })
  expect_lt(mean(ratios), 1.005)
})

test_that("the forecast for many groups is within a factor of 2.5", {
  withr::local_seed(1)
  for (shape in c("own", "levels", "scatter")) {
    inst <- groups_instance(150, 4, 0.9, shape, d = 30)
    measured <- mean(replicate(30, cluster_experts(bandit_gaussian(inst), k = 4)$queries))
    expect_lt(abs(log(budget_forecast(inst) / measured)), log(2.5))
  }
})

test_that("what is for two groups only says so, and a bad k is refused", {
  inst <- groups_instance(9, 3, 1)
  run <- function(...) cluster_experts(bandit_gaussian(inst), ..., budget = 99)
  expect_refusal(run(k = 3, method = method_three_step()), "argument", "two groups only")
  expect_refusal(budget_lower_bound(inst), "argument", "two groups only")
  expect_refusal(budget_forecast(inst, method = method_three_step()), "argument", "two groups only")
  expect_refusal(run(k = 2:3, method = method_uniform()), "argument", "one number")
  for (k in list(1, 2.5, NA, "3", c(2, 8), 3:2, 10, integer())) {
    expect_refusal(run(k = k), "argument", "`k`")
  }
  expect_refusal(cluster_experts(bandit_gaussian(matrix(0, 200)), k = 101), "limit")
  expect_refusal(run_experiment(data.frame(n = 4), function() NULL, k = "K"), "argument", "`k`")
  expect_refusal(many_groups(diag(3), c(1, 4)), "argument", "from 1 to 3")
  expect_refusal(many_groups(1:3, 1:3), "argument", "matrix")
})

test_that("candidates who are dropped do not make thirty groups dear", {
  withr::local_seed(1)
  inst <- many_groups(3 * diag(30), rep(1:30, 10))
  fits <- replicate(3, cluster_experts(bandit_gaussian(inst), k = 30), simplify = FALSE)
  expect_true(all(vapply(fits, same_partition, NA, inst)))
  expect_lt(mean(vapply(fits, function(fit) fit$queries_by_step[["classify"]], 0)), 25000)
})
