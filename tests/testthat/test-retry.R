retrying <- function(f, inst) {
  bandit_function(f, nrow(as.matrix(inst)), ncol(as.matrix(inst)), 1, missing = "retry")
}

test_that("every method sorts experts through failed queries, and counts them", {
  withr::local_seed(1)
  inst <- two_groups(c(0, 0, 0), c(9, 9, 9), rep(1:2, 5))
  own <- method_function(function(query, n, d, ...) query(1:n, 1, 3) > 4.5)
  for (method in c(all_methods, list(own))) {
    spy <- spy_on(failing(gaussian_answers(inst), 0.2))
    fit <- cluster_experts(retrying(spy$f, inst), method = method, budget = 1e5)
    expect_true(same_partition(fit, inst))
    expect_equal(c(fit$queries, fit$lost_cells), c(nrow(spy$pairs()), 0))
    expect_true(anyNA(raw_answers(fit)$value))
  }
})

test_that("a method that needs whole answers gets just so many, and their mean", {
  withr::local_seed(1)
  f <- failing(function(expert, task) ifelse(expert == 3, NA, rnorm(length(expert))), 0.5)
  means <- NULL
  own <- method_function(function(query, n, d) {
    means <<- query(1:3, 1, 40)
    1:3
  })
  fit <- cluster_experts(bandit_function(f, 3, 1, missing = "retry"), method = own, budget = 1e3)
  # Controls come on top, once only the third expert is still asked.
  answers <- stats::na.omit(raw_answers(fit))
  first <- lapply(split(answers$value, answers$expert), utils::head, 40)
  expect_equal(means, c(unname(vapply(first, mean, 0)), NA))
  expect_lte(nrow(answers), 80 + 12)
  # Two whole tries, and then single ones.
  expect_lte(fit$queries_by_expert[[3]], 86 + 12)
  expect_match(printed(fit), "1 cell was closed after failing")
})

test_that("labels and limits hold through failures, which cost about their share", {
  withr::local_seed(1)
  for (k in 2:3) {
    inst <- groups_instance(20, k, 1.2, d = 6)
    runs <- function(share) {
      replicate(50, {
        bandit <- retrying(failing(gaussian_answers(inst), share), inst)
        fit <- silent_fit(bandit, unchecked(0.3), 0.2, k = k)
        c(is_faultless(fit, inst) && fit$status == "complete", fit$queries)
      })
    }
    flaky <- runs(0.2)
    expect_rate_at_most(sum(!flaky[1, ]), 50, 0.2)
    expect_lt(mean(flaky[2, ]), 1.6 * mean(runs(0)[2, ]))
  }
})

test_that("experts who never answer are given up, and the rest are sorted", {
  withr::local_seed(1)
  for (k in 2:3) {
    inst <- groups_instance(15, k, 3, d = 40)
    answer <- gaussian_answers(inst, missing = row(as.matrix(inst)) <= 2)
    expect_message(fit <- cluster_experts(retrying(answer, inst), budget = 1e5, k = k), "closed")
    expect_identical(which(is.na(unname(fit$groups))), 1:2)
    expect_true(fit$status == "data_exhausted" && no_wrong_label(fit, inst))
  }
})

test_that("an outage closes no cell, spends little, and can be resumed", {
  withr::local_seed(1)
  inst <- groups_instance(18, 2, 2)
  for (method in all_methods[c("sequential", "three_step", "mixture")]) {
    for (begins in c(0, if (method$name != "mixture") c(2, 12))) {
      calls <- failed <- 0
      f <- function(expert, task) {
        down <- (calls <<- calls + 1) > begins && calls <= begins + 60
        failed <<- failed + down * length(expert)
        replace(gaussian_answers(inst)(expert, task), down, NA)
      }
      budget <- if (method$name == "mixture") 2000 else 1e7
      expect_warning(
        fit <- cluster_experts(retrying(f, inst), method = method, budget = budget),
        class = "banditclust_warning_outage"
      )
      expect_match(printed(fit), "Status: outage.*resume_clustering")
      sizes <- table(raw_answers(fit)$round)
      expect_lte(failed - sum(sizes[begins + 1:2]), 36)
      while (fit$status == "outage") {
        fit <- suppressWarnings(resume_clustering(fit, retrying(f, inst)))
      }
      expect_true(same_partition(fit, inst))
      expect_equal(c(fit$lost_cells, fit$queries), c(0, nrow(raw_answers(fit))))
    }
  }
})

test_that("an outage keeps a checkpoint, a study and a cap, and fails a run of an experiment", {
  withr::local_seed(1)
  inst <- groups_instance(8, 2, 3)
  down <- retrying(function(expert, task) expert * NA, inst)
  up <- retrying(gaussian_answers(inst), inst)
  path <- withr::local_tempfile()
  run <- function(bandit) suppressMessages(cluster_experts(bandit, budget = 1e4, checkpoint = path))
  expect_warning(run(down), "checkpoint")
  expect_true(same_partition(run(up), inst))

  study <- start_study(8, 6, 1, budget = 1e4, missing = "retry")
  for (round in 1:20) {
    study <- study_close_round(study)
  }
  fit <- study_result(finish_study(study, up$f))
  expect_true(same_partition(fit, inst) && fit$lost_cells == 0)

  expect_warning(cluster_experts(down, method = method_uniform(), budget = 99), "no answer at all")
  capped <- method_mixture(per_expert = 4)
  fit <- suppressWarnings(cluster_experts(down, method = capped, budget = 999))
  expect_lte(max(fit$queries_by_expert), 4)
  expect_warning(run_experiment(data.frame(budget = 999), function() down, replicates = 1), "down")
})

test_that("under \"close\", a fit counts the cells that it lost, and points to \"retry\"", {
  withr::local_seed(1)
  inst <- two_groups(0, 0.3, rep(1:2, 5))
  bandit <- bandit_function(failing(gaussian_answers(inst), 0.02), 10, 1, 1, missing = "close")
  expect_message(fit <- cluster_experts(bandit, budget = 1e5), "retry")
  answers <- raw_answers(fit)
  expect_identical(fit$lost_cells, length(unique(answers$expert[is.na(answers$value)])))
  expect_match(printed(fit), "cells were closed by NA.*retry")
  expect_refusal(bandit_function(bandit$f, 10, 1, missing = "skip"), "argument", "retry")
})

test_that("with failures, a study equals a run, also one that is stopped again and again", {
  inst <- two_groups(c(0, 0), c(3, 0), rep(1:2, 3))
  answer <- failing(gaussian_answers(inst), 0.3)
  for (method in list(unchecked(0.5), method_three_step())) {
    whole <- withr::with_seed(
      1,
      cluster_experts(retrying(answer, inst), method = method, budget = 1e6)
    )
    withr::local_seed(1)
    study <- start_study(6, 2, 1, method = method, budget = 1e6, missing = "retry")
    fit <- study_result(finish_study(study, answer))
    expect_identical(raw_answers(fit), raw_answers(whole))
    expect_identical(fit$groups, whole$groups)

    fit <- cluster_experts(retrying(answer, inst), method = method, budget = 5)
    while (fit$status != "complete") {
      fit <- resume_clustering(fit, retrying(answer, inst), 1 + fit$budget %/% 3)
    }
    expect_true(same_partition(fit, inst) && fit$queries <= fit$budget)
  }
})

test_that("a round can be closed without a slow worker, whose late answers are left out", {
  withr::local_seed(1)
  answer <- gaussian_answers(two_groups(0, 3, rep(1:2, 4)))
  study <- start_study(8, 1, 1, method = unchecked(0.5), budget = 1e4, missing = "retry")
  late <- 0
  while (nrow(study_ask(study)) > 0) {
    sheet <- read_responses(write_queries(study, tempfile()), blank = "NA")
    sheet$value <- answer(as.integer(sheet$expert), 1)
    slow <- sheet$expert == 5 & runif(1) < 0.6
    rounds <- length(study$journal$log)
    study <- study_tell(study, sheet[!slow, ])
    if (any(slow)) {
      expect_identical(sum(study_ask(study)$n), sum(slow))
      study <- study_close_round(study)
      expect_message(expect_identical(study_tell(study, sheet[slow, ]), study), "too late")
      late <- late + sum(slow)
    }
    expect_length(study$journal$log, rounds + 1)
  }
  expect_gt(late, 0)
  expect_equal(sum(is.na(raw_answers(study)$value)), late)
  expect_identical(unname(study_result(study)$groups), rep(1:2, 4))
  expect_identical(study_close_round(study), study)
  expect_refusal(study_close_round(start_study(2, 1, 1, budget = 9)), "argument", "retry")
})

test_that("an NA settles only itself, and dropping an expert settles the rest", {
  study <- start_study(2, 1, 1, method = method_uniform(), budget = 10, missing = "retry")
  study <- study_tell(study, data.frame(expert = 1, task = 1, value = c(NA, 2)))
  expect_identical(study_ask(study)$n, c(3L, 5L))
  expect_identical(study_ask(study_drop(study, 1))$expert, 2L)
})

test_that("cells that cannot answer are no outage, though all the others have been read", {
  withr::local_seed(1)
  inst <- groups_instance(12, 2, 4)
  bandit <- retrying(gaussian_answers(inst, missing = c(3, 20, 41)), inst)
  fit <- unwarned(cluster_experts(bandit, method = method_once(), budget = 1000))
  expect_identical(fit[c("status", "lost_cells")], list(status = "complete", lost_cells = 3L))
})

# Forty endpoints, of whose calls a `share` fail.
gateway <- function(share, missing = NULL) {
  served <- rep(1:2, 20)
  chances <- stats::plogis(matrix(rnorm(100), 2)[served, ] + rnorm(2000, sd = 0.3))
  ask <- function(expert, task) runif(length(expert)) < chances[cbind(expert, task)]
  bandit <- bandit_function(failing(ask, share), 40, 50, bounds = 0:1, missing = missing)
  prices <- runif(50, 0.001, 0.02)
  silent_fit(
    bandit,
    method_batched(10),
    budget = 100,
    prices = prices,
    known = c(`1` = "a", `2` = "b")
  )
}

test_that("by default a failed call is asked again, and the print says what that means", {
  withr::local_seed(1)
  fits <- replicate(20, gateway(0.02), simplify = FALSE)
  expect_rate_at_most(sum(vapply(fits, `[[`, "", "status") != "complete"), 20, 0.03)
  expect_equal(fits[[1]]$failed, sum(is.na(raw_answers(fits[[1]])$value)))
  expect_match(printed(fits[[1]]), "queries failed: .* If failing depends on the answer")
})

test_that("a few closed cells cost the batched method a few labels", {
  withr::local_seed(1)
  labelled <- replicate(20, sum(!is.na(gateway(0.005, "close")$groups)))
  expect_rate_at_most(sum(labelled < 30), 20, 0.05)
})

test_that("hiding answers by their value misleads no batched bet (a rate of 50% would show)", {
  withr::local_seed(1)
  chance <- c(rep(c(0.1, 0.9), 15), 0.3)
  # Only the last expert's passes come.
  f <- function(expert, task) {
    value <- stats::rbinom(length(expert), 1, chance[expert])
    replace(value, expert == 31 & value == 0, NA)
  }
  wrong <- replicate(40, {
    bandit <- bandit_function(f, 31, 30, bounds = 0:1, missing = "close")
    groups <- silent_fit(bandit, method_batched(), 0.1, 2e4)$groups
    isTRUE(groups[[31]] == groups[[2]])
  })
  expect_rate_at_most(sum(wrong), 40, 0.1)
})

test_that("an outage that begins within a round closes nothing, under any method", {
  withr::local_seed(1)
  # So wide a gap that one read of a cell decides.
  inst <- groups_instance(18, 2, 6)
  for (method in all_methods) {
    for (begins in c(0, 7)) {
      asked <- 0
      f <- function(expert, task) {
        asked <<- asked + length(expert)
        replace(gaussian_answers(inst)(expert, task), asked - rev(seq_along(expert)) >= begins, NA)
      }
      budget <- if (method$name == "mixture") 3000 else 1e5
      fit <- suppressWarnings(cluster_experts(bandit_function(f, 18, 6, 1), 0.05, method, budget))
      expect_equal(fit$lost_cells, 0)
      # Uniform sampling has only one round.
      expect_true(fit$status == "outage" || fit$rounds == 1)
      fit <- resume_clustering(fit, bandit_function(gaussian_answers(inst), 18, 6, 1), budget)
      expect_true(same_partition(fit, inst))
    }
  }
})

test_that("a stored run keeps what NA means, unless it is told otherwise", {
  withr::local_seed(1)
  inst <- groups_instance(12, 2, 3)
  flaky <- function(missing) {
    bandit_function(failing(gaussian_answers(inst), 0.1), 12, 6, 1, missing = missing)
  }
  for (method in all_methods[c("sequential", "three_step", "batched", "mixture")]) {
    for (settings in list(c("close", "retry"), c("retry", "close"))) {
      fit <- silent_fit(flaky(settings[1]), method, budget = 60)
      more <- function(missing) {
        unwarned(suppressMessages(resume_clustering(fit, flaky(missing), 3e3)))
      }
      expect_equal(more(NULL)$missing, settings[1])
      changed <- more(settings[2])
      expect_equal(changed$missing, settings[2])
      expect_true(no_wrong_label(changed, inst) && changed$queries > fit$queries)
      if (settings[2] == "retry" && method$name != "three_step") {
        expect_equal(changed$lost_cells, 0)
      }
    }
  }
  study <- study_extend(start_study(12, 6, 1, budget = 1e4), 0, missing = "retry")
  fit <- study_result(suppressMessages(finish_study(study, flaky(NULL)$f)))
  expect_true(same_partition(fit, inst) && fit$lost_cells == 0)
})
