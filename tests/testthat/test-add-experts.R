joining <- function(k = 2, n = 30, gap = 1.5) {
  many_groups(cbind(gap * diag(k), matrix(0, k, 4)), rep_len(seq_len(k), n))
}
first_of <- function(inst, n, f = gaussian_answers(inst), ...) {
  bandit_function(f, n, ncol(as.matrix(inst)), ..., sigma = 1)
}
unchecked <- method_sequential(verify = 0)

test_that("newcomers are cheap, and earlier labels, numbers and accounts stay", {
  withr::local_seed(1)
  inst <- sparse_instance(70, 50, 5, 1.5)
  spy <- spy_on(gaussian_answers(inst))
  fit <- cluster_experts(first_of(inst, 60, spy$f), method = unchecked, budget = 1e4)
  more <- add_experts(fit, first_of(inst, 70, spy$f), 1000)
  expect_identical(more$groups[1:60], fit$groups)
  expect_true(same_partition(more, inst) && more$guaranteed && more$status == "complete")
  expect_lte(more$queries - fit$queries, 200)
  expect_equal(unname(more$queries_by_expert), tabulate(spy$pairs()[, "expert"]))
  expect_equal(c(sum(more$queries_by_step), nrow(raw_answers(more))), rep(more$queries, 2))
  expect_equal(more$delta, 0.05 * (1 + 10 / 70))
  stay <- c("task", "group", "lower", "upper")
  expect_equal(more$limits[stay], fit$limits[stay])
  expect_equal(tidy(more)[1:60, ], tidy(fit))
  expect_identical(more$added, 61:70)
  expect_match(printed(more), "at most 0.057")
})

test_that("the stated delta holds, for each kind of noise and with missing cells", {
  withr::local_seed(1)
  for (case in list(list(2, "known"), list(4, "known"), list(3, "bounded"), list(2, "estimated"))) {
    runs <- replicate(100, {
      inst <- joining(case[[1]], 32, 0.6)
      means <- as.matrix(inst) + 0.2
      make <- if (case[[2]] == "bounded") bandit_bernoulli else function(m) bandit_gaussian(m, 0.5)
      fit <- silent_fit(make(means[1:12, ]), method_sequential(0.5, case[[2]]), 0.3, k = case[[1]])
      more <- unwarned(add_experts(fit, make(means)))
      c(!same_partition(more, inst), more$delta)
    })
    expect_rate_at_most(sum(runs[1, ]), 100, runs[2, 1])
  }
  # Answers that point to a newcomer's own group go missing.
  inst <- joining(3, 30, 1)
  biased <- function(expert, task) {
    value <- gaussian_answers(inst)(expert, task)
    replace(value, expert > 12 & value > 2, NA)
  }
  wrong <- replicate(60, {
    fit <- silent_fit(first_of(inst, 12), method_sequential(1, verify = 0), k = 3)
    more <- suppressMessages(unwarned(add_experts(fit, first_of(inst, 30, biased), 1e5)))
    !no_wrong_label(more, inst)
  })
  expect_rate_at_most(sum(wrong), 60, 0.08)
})

test_that("a trial against exact limits errs at no more than its level", {
  withr::local_seed(1)
  inst <- two_groups(0, 1, rep(1:2, 2002))
  fit <- cluster_experts(bandit_gaussian(as.matrix(inst)[1:4, , drop = FALSE]), 0.3)
  fit$limits[c("mean", "lower", "upper")] <- 0:1
  bandit <- bandit_gaussian(inst)
  plan <- plan_from_end(fit, new_plan(bandit, fit$method, 0.3, 1e6), bandit)
  plan <- with_addition(plan, fit, 4004)
  # Each newcomer's level is then about 0.05.
  plan$additions$delta <- 4000 * 0.05
  more <- unwarned(run_plan(bandit, plan, state_from_end(fit, plan, bandit)))
  wrong <- sum(more$groups != inst$groups, na.rm = TRUE)
  expect_gt(wrong, 0)
  expect_rate_at_most(wrong, 4000, 0.05)
})

test_that("a newcomer who fits no group is flagged, and stays so", {
  withr::local_seed(1)
  for (k in c(2, 4)) {
    means <- as.matrix(joining(k, 42, 2))
    means[41, ] <- -3
    fit <- cluster_experts(first_of(means, 40), method = unchecked, budget = 1e5, k = k)
    expect_warning(more <- add_experts(fit, first_of(means, 41), 1e4), "fit no group: .41")
    expect_warning(most <- add_experts(more, first_of(means, 42), 1e4), "fit no group: .41")
    expect_identical(unname(most$groups[41:42]), c(NA, 2L))
    expect_false(most$guaranteed)
  }
})

test_that("the check runs again, and sees means that have drifted", {
  withr::local_seed(1)
  inst <- joining(2, 80, 2)
  fit <- cluster_experts(first_of(inst, 40), method = method_sequential(verify = 1), budget = 1e5)
  sound <- add_experts(fit, first_of(inst, 80), 1e4)
  expect_true(sound$guaranteed && sound$checks$queries > fit$checks$queries)
  shifted <- function(expert, task) gaussian_answers(inst)(expert, task) + 2 * (expert <= 40)
  expect_true(unwarned(add_experts(fit, first_of(inst, 80, shifted), 1e4))$checks$drifted)
})

test_that("newcomers may stand anywhere in any bandit, and a stopped run can take them", {
  withr::local_seed(1)
  groups <- setNames(rep(1:2, 6), month.abb)
  inst <- two_groups(c(0, 0), c(0, 3), groups)
  old <- c("Nov", "Feb", "May", "Aug", "Jan", "Dec")
  makers <- list(
    function(ids) bandit_gaussian(two_groups(c(0, 0), c(0, 3), groups[ids])),
    function(ids) bandit_uniform(as.matrix(inst)[ids, ], 2),
    function(ids) {
      bandit_replay(cbind(as.matrix(inst) + 1, as.matrix(inst) - 1)[ids, ], pools = c(1, 2, 1, 2))
    }
  )
  for (make in makers) {
    for (budget in c(3, 60, 1e4)) {
      fit <- cluster_experts(make(old), 0.01, method_sequential(), budget)
      short <- add_experts(fit, make(month.abb), 5)
      expect_lte(short$queries, fit$queries + 5)
      more <- resume_clustering(short, make(month.abb), 1e5)
      expect_identical(more$experts[1:6], old)
      expect_true(same_partition(more, groups))
    }
  }
})

test_that("newcomers can be the second group that a run did not find", {
  withr::local_seed(1)
  inst <- two_groups(0, 2, rep(1:2, c(8, 4)))
  fit <- cluster_experts(first_of(inst, 8), budget = 200)
  more <- add_experts(fit, first_of(inst, 12), 1e4)
  expect_true(fit$status == "no_split" && same_partition(more, inst))
  expect_equal(more$delta, 0.05 * 4 / 3)
})

test_that("a study takes experts at any round, and keeps the round that is out", {
  withr::local_seed(1)
  for (k in 2:3) {
    inst <- joining(k, 16, 3)
    answer <- gaussian_answers(inst, missing = cbind(9:10, 1))
    for (rounds in c(0, 3, 12, 25, 1000)) {
      study <- start_study(12, k + 4, 1, NULL, 0.01, method_sequential(0.5), 1e5, k)
      while ((rounds <- rounds - 1) >= 0 && nrow(owed <- study_ask(study)) > 0) {
        study <- study_tell(study, answers_to(owed, answer))
      }
      owed <- study_ask(study)
      study <- suppressMessages(add_experts(add_experts(study, 13:14), 1:16))
      expect_true(nrow(owed) == 0 || identical(study_ask(study), owed))
      study <- study_drop(load_study(save_study(study, withr::local_tempfile())), 15)
      expect_match(printed(study), "16 experts")
      fit <- suppressMessages(study_result(finish_study(study, answer)))
      expect_true(no_wrong_label(fit, inst))
      expect_identical(is.na(unname(fit$groups[13:16])), 13:16 == 15)
      expect_equal(fit$delta, 0.01 * (1 + 2 / 14) * (1 + 2 / 16))
    }
  }
})

for (folder in fixture_folders()) {
  test_that(paste("the fits and studies of", basename(folder), "take newcomers"), {
    withr::local_seed(1)
    truth <- c(fixture_truth, new = 2L, newer = 1L)
    answer <- function(expert, task) rnorm(length(task), 5 * (task != "a") * truth[expert])
    bandit <- bandit_function(answer, names(truth), fixture_tasks, 1)
    for (name in c("finished-fit.rds", "stopped-fit.rds")) {
      expect_identical(add_experts(readRDS(file.path(folder, name)), bandit, 1e4)$groups, truth)
    }
    for (name in c("finished.rds", "sequential.rds", "sequential-search.rds")) {
      study <- suppressMessages(add_experts(load_study(file.path(folder, name)), names(truth)))
      expect_identical(study_result(finish_study(study, answer))$groups, truth)
    }
  })
}

test_that("what cannot be extended is refused", {
  withr::local_seed(1)
  inst <- joining()
  fit <- cluster_experts(first_of(inst, 10), budget = 1e4)
  other <- function(...) bandit_function(gaussian_answers(inst), ...)
  expect_refusal(add_experts(fit, first_of(inst, 10), 99), "argument", "new experts")
  expect_refusal(add_experts(fit, other(2:20, 6, 1), 99), "argument", "lacks .1")
  expect_refusal(add_experts(fit, other(20, 6, 2), 99), "argument", "sigma")
  expect_refusal(add_experts(fit, first_of(inst, 20)), "argument", "budget")
  expect_refusal(add_experts(fit, first_of(inst, 20), 99, delta = 0.1), "argument", "delta")
  expect_refusal(add_experts(inst, 1), "argument", "a fit or a study")
  study <- start_study(10, 6, 1, budget = 99)
  for (count in c(5, 20)) {
    expect_refusal(add_experts(study, count), "argument", "not their number")
  }
  expect_refusal(add_experts(study, 10:12), "argument", "already has")
  expect_identical(add_experts(study, 11L)$experts, 1:11)
  expect_refusal(add_experts(study, c("a", "a")), "argument", "repeats")
  expect_identical(add_experts(study, "a")$experts, c(1:10, "a"))
  uniform <- start_study(10, 6, method = method_uniform(), budget = 99)
  expect_refusal(add_experts(uniform, 11), "argument", "method_mixture")
})

test_that("group numbers stay, though a short run had left the first expert undecided", {
  withr::local_seed(1)
  means <- as.matrix(joining(2, 40, 1))
  late <- replicate(30, {
    fit <- cluster_experts(bandit_gaussian(means[1:30, ]), budget = 700)
    more <- add_experts(fit, bandit_gaussian(means))
    expect_true(all(more$groups[1:30] == fit$groups, na.rm = TRUE))
    more$groups[[1]] == 2
  })
  expect_true(any(late))
})

test_that("newcomers can be the third group, and one with no useful cell costs little", {
  withr::local_seed(1)
  inst <- many_groups(3 * diag(3), c(rep(1:2, 5), 3, 3, 1))
  fit <- cluster_experts(first_of(inst, 10), method = unchecked, budget = 1000, k = 3)
  more <- add_experts(fit, first_of(inst, 12), 1e4)
  expect_true(fit$k == 2 && same_partition(unname(more$groups), inst$groups[1:12]))
  patchy <- gaussian_answers(inst, missing = cbind(13, 1:2))
  last <- suppressMessages(add_experts(more, first_of(inst, 13, patchy), 1e6))
  expect_true(is.na(last$groups[13]) && last$queries - more$queries < 200)
})

test_that("the check sees newcomers who differ on a task that was not certified", {
  withr::local_seed(1)
  inst <- many_groups(rbind(0, c(1.5, 0, 0, 0, 0), c(0, 0, 3, 0, 0)), c(rep(1:2, 20), rep(3, 15)))
  missed <- replicate(30, {
    fit <- silent_fit(first_of(inst, 40))
    unwarned(add_experts(fit, first_of(inst, 55), 1e5))$guaranteed
  })
  expect_rate_at_most(sum(missed), 30, 0.1)
})

test_that("experts who trickle in cost no trial its evidence", {
  withr::local_seed(1)
  inst <- joining(2, 60, 1)
  answer <- gaussian_answers(inst)
  study <- start_study(30, 6, 1, method = unchecked, budget = 1e5)
  while (sum(!is.na(study_result(study)$groups)) < 4) {
    study <- study_tell(study, answers_to(study_ask(study), answer))
  }
  alone <- withr::with_seed(2, study_result(finish_study(study, answer)))
  joined <- withr::with_seed(2, {
    for (expert in 31:60) {
      study <- add_experts(study, seq_len(expert))
      study <- study_tell(study, answers_to(study_ask(study), answer))
    }
    study_result(finish_study(study, answer))
  })
  expect_true(same_partition(joined, inst))
  expect_lt(sum(joined$queries_by_expert[1:30]), 1.3 * alone$queries)
})

test_that("a group that joins during the search costs about what it would have at the start", {
  withr::local_seed(1)
  inst <- many_groups(4 * diag(3), c(1, 2, 1, 2, 1, 2, 3, 3, 3))
  cost <- function(start) {
    fit <- study_result(finish_study(start, gaussian_answers(inst)))
    expect_true(same_partition(fit, inst))
    fit$queries
  }
  begin <- function(n) start_study(n, 3, 1, method = method_sequential(1), budget = 2e4, k = 3)
  first <- begin(6)
  searching <- study_tell(first, answers_to(study_ask(first), gaussian_answers(inst)))
  joined <- replicate(2, c(cost(add_experts(begin(6), 7:9)), cost(add_experts(searching, 7:9))))
  expect_lt(mean(joined), 1.5 * mean(replicate(4, cost(begin(9)))))
})
