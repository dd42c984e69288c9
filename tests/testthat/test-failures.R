few_rounds <- list(method_nearest, method_batched, method_mixture)

test_that("newcomers in a table of their own get no false label, and the whole table goes on", {
  withr::local_seed(1)
  fits <- replicate(30, fit_with_newcomers_alone(), simplify = FALSE)
  is_false <- function(fit) length(false_verdicts(numbered(fit), newcomer_table)) > 0
  expect_rate_at_most(sum(vapply(fits, is_false, NA)), 30, 0.02)
  fit <- fits[[1]]
  expect_gt(sum(is.na(fit$groups)), 0)
  expect_match(printed(fit), "answers are lacking from the exemplars.*The bandit lacks them")

  whole <- resume_clustering(fit, newcomer_bandit(14:1), 1e5)
  expect_identical(unname(whole$group_names[whole$groups[5:14]]), rep("zeros", 10))
  for (changed in c(1, 14)) {
    other <- replace(newcomer_table, cbind(changed, 1), 0.5)
    expect_refusal(
      resume_clustering(fit, bandit_replay(other, bounds = 0:1)),
      "argument",
      "not the"
    )
  }
})

test_that("what a slow worker has not answered in time is no hole in the table", {
  withr::local_seed(1)
  for (rounds in rep(c(10, 20), 4)) {
    fit <- study_result(suppressMessages(slow_study(rounds, 1e-3)))
    expect_length(false_verdicts(fit, slow_table), 0)
    expect_false(anyNA(fit$groups[-3]))
    expect_identical(tidy(fit)$failed > 0, 1:5 == 3)
  }
})

test_that("silence never helps an endpoint to match, and is named", {
  withr::local_seed(1)
  replies <- gateway_replies(400)
  for (blank in c(NA, "")) {
    for (missing in c("retry", "close")) {
      fit <- gateway_fit(gateway_bandit(replies, is_fifth_silent, blank, missing))
      expect_identical(is.na(unname(fit$groups)), 1:12 == 5)
      expect_match(printed(fit), 'Too many answers are missing for a verdict on "5"')
      expect_identical(grepl('failed: \\d+ of \\d+ to "5"', printed(fit)), missing == "retry")
    }
  }
  replies[5, 1:280] <- NA
  recorded <- gateway_fit(bandit_replay(replies, categorical = TRUE))
  expect_identical(is.na(unname(recorded$groups)), 1:12 == 5)
})

test_that("a cap holds with workers who never answer, and the study still loads", {
  withr::local_seed(1)
  means <- noisy_copies(coin_rows(2, 20), rep(1:2, 25)) * 0.8 + 0.1
  answer <- function(expert, task) {
    replace(runif(length(task)) < means[cbind(expert, task)], expert <= 2, NA)
  }
  for (method in few_rounds) {
    study <- start_study(
      50,
      20,
      bounds = 0:1,
      method = method(per_expert = 30),
      budget = 5000,
      missing = "retry"
    )
    study <- quietly(finish_study(study, answer))
    expect_lte(max(quietly(study_result(study))$queries_by_expert), 30)
    expect_identical(load_study(save_study(study, withr::local_tempfile())), study)
  }
})

test_that("the others stand for a reference that fails, which is named and can be mended", {
  withr::local_seed(1)
  replies <- gateway_replies(600)
  for (tasks in c(600, 60)) {
    broken <- gateway_bandit(replies, function(expert, task) expert == 1 & task <= tasks)
    fit <- gateway_fit(broken)
    expect_false(anyNA(fit$groups[-1]))
    expect_identical(sort(fit$exemplars$expert), 2:4)
    expect_match(printed(fit), 'failed: \\d+ of \\d+ to "1"')
    again <- suppressMessages(resume_clustering(fit, broken, 100))
    expect_identical(resume_clustering(again, gateway_bandit(replies), 2000)$status, "complete")
  }
})

test_that("no honest endpoint is given up while that is in doubt", {
  withr::local_seed(1)
  is_given_up <- replicate(60, {
    fit <- gateway_fit(gateway_bandit(gateway_replies(1000)), 0.05)
    any(is.na(fit$groups) & fit$queries_by_expert < 100)
  })
  expect_rate_at_most(sum(is_given_up), 60, 0.002)
})

test_that("more budget takes up an expert who seemed to lie between the groups", {
  withr::local_seed(1)
  table <- leading_ones(c(10, 4990, 2480), 5000)
  fit <- nearest_fit(table, 1e-3, 1e5, known = two_references)
  expect_identical(fit$between, 5L)
  more <- resume_clustering(fit, bandit_replay(table, bounds = 0:1), 1e5)
  expect_identical(more$groups[[5]], more$groups[[1]])
})

test_that("a study ends though nobody answers, and goes on when it is extended", {
  withr::local_seed(1)
  for (method in few_rounds) {
    study <- start_study(
      2,
      1,
      bounds = 0:1,
      method = method(rounds = 6),
      budget = 1e4,
      missing = "retry"
    )
    for (round in 1:8) {
      study <- study_close_round(study)
    }
    expect_equal(nrow(study_ask(study)), 0)
    expect_warning(study_result(study), "study_extend", class = "banditclust_warning_outage")
    expect_gt(nrow(study_ask(study_extend(study, 0))), 0)
  }
})

test_that("every method has one rule for a round with no answer, and for more budget", {
  means <- withr::with_seed(1, noisy_copies(coin_rows(2, 200), rep(1:2, 20), 0.7) * 0.4 + 0.3)
  for (method in few_rounds) {
    withr::local_seed(1)
    answer <- function(expert, task) 1 * (runif(length(task)) < means[cbind(expert, task)])
    study <- start_study(
      40,
      200,
      bounds = 0:1,
      method = method(rounds = 3),
      budget = 600,
      known = two_references,
      missing = "retry"
    )
    owed <- study_ask(study)
    study <- study_close_round(study)
    expect_identical(nrow(merge(owed, study_ask(study))), nrow(owed))
    # It has now had more rounds than its cap, and none has counted.
    study <- study_close_round(study_close_round(study_close_round(study_extend(study, 1200))))
    fit <- quietly(study_result(study <- finish_study(study, answer)))
    first <- fit$rounds
    expect_true((first - 4) %in% 2:4)
    more <- quietly(study_result(finish_study(study_extend(study, 2000), answer)))
    expect_true((more$rounds - first) %in% 1:3)
  }
})

test_that("a study that had passed its cap opens whole, and finishes", {
  withr::local_seed(1)
  path <- fixture_path("format-9", "over-cap.rds")
  study <- load_study(path)
  expect_identical(study$journal, readRDS(path)$journal)
  expect_gt(max(study_result(study)$queries_by_expert), 30)
  # The round that is out stays as it is.
  before <- study_result(study_close_round(study))$queries_by_expert
  done <- quietly(finish_study(study, function(expert, task) {
    ifelse(expert %% 2 == task %% 2, "a", "b")
  }))
  expect_true(all(quietly(study_result(done))$queries_by_expert <= pmax(30, before)))
  expect_identical(load_study(save_study(done, withr::local_tempfile())), done)
})

test_that("stored verdicts that rest on unknown cells are withdrawn, and the others stay", {
  stored <- function(name) readRDS(fixture_path("format-9", paste0(name, ".rds")))
  verdicts <- function(x) tidy(x)$verdict == "labelled"

  fit <- stored("false-newcomers-fit")
  expect_gt(sum(fit$groups[5:14] == fit$groups[2], na.rm = TRUE), 0)
  expect_identical(verdicts(fit), 1:14 <= 4)
  whole <- resume_clustering(fit, newcomer_bandit(1:14), 1e5)
  expect_length(false_verdicts(numbered(whole), newcomer_table), 0)
  expect_false(anyNA(whole$groups))

  expect_identical(stored("false-slow-seen")$groups[[3]], 2L)
  expect_identical(verdicts(load_study(fixture_path("format-9", "false-slow.rds"))), 1:5 != 3)
  expect_identical(verdicts(stored("false-slow-fit")), 1:5 != 3)

  for (name in c("false-match-retry-fit", "false-match-close-fit")) {
    expect_false(anyNA(stored(name)$groups))
    expect_identical(verdicts(stored(name)), 1:12 != 5)
    expect_match(printed(stored(name)), "1 undecided")
  }
})

test_that("a function does not fill in the holes of a table on which labels rest", {
  withr::local_seed(1)
  # On the second half, which the references' records lack, the third expert changes sides.
  live <- rbind(0, 1, c(rep(0:1, c(700, 300)), rep(1, 1000)), 1, rep(0:1, c(11, 9)))
  recorded <- replace(live, row(live) <= 2 & col(live) > 1000, NA)
  fit <- nearest_fit(recorded[1:4, ], 1e-3, known = two_references)
  source <- table_function(live, bounds = 0:1)
  more <- quietly(add_experts(fit, source$bandit, 1e4))
  more <- quietly(resume_clustering(more, source$bandit, 1e4))
  expect_identical(more$groups[1:4], fit$groups)
  expect_equal(unique(source$spy$pairs()[, "expert"]), 5)
  expect_length(false_verdicts(more, recorded), 0)
  expect_match(printed(more), "a function cannot stand for them")
})

test_that("merging a copy takes no leaver's or late cell for an absent one", {
  withr::local_seed(1)
  answer <- function(expert, task) slow_table[cbind(expert, task)]
  method <- method_nearest()
  study <- start_study(5, 1000, bounds = 0:1, method = method, budget = 1e4, known = two_references)
  study <- study_tell(study, answers_to(study_ask(study), answer))
  owed <- study_ask(study)
  others <- answers_to(owed[owed$expert != 3, ], answer)
  told <- study_tell(study, others)
  for (copy in list(study_drop(study, 3), study_drop(told, 3))) {
    expect_identical(study_tell(told, copy)$state, study_drop(told, 3)$state)
  }
  late <- study_close_round(study_extend(told, 0, "retry"))
  expect_refusal(study_tell(told, late), "data", "NA is a failed query")
  expect_identical(study_tell(study_extend(told, 0, "retry"), late)$state, late$state)
})

test_that("a failure stays one if its round is finished under another rule", {
  withr::local_seed(1)
  run <- function(go, missing, values) {
    calls <- 0
    f <- function(expert, task) {
      stopifnot((calls <<- calls + 1) <= values)
      replace(slow_table[cbind(expert, task)], missing == "retry", NA)
    }
    bandit <- bandit_function(f, 5, 1000, bounds = 0:1, chunk_size = 20, missing = missing)
    tryCatch(quietly(go(bandit)), banditclust_error_callback = function(problem) problem$fit)
  }
  start <- function(bandit) {
    cluster_experts(bandit, 0.05, method_nearest(), 1e4, known = two_references)
  }
  fit <- run(start, "close", 0)
  fit <- run(function(bandit) resume_clustering(fit, bandit), "retry", 1)
  fit <- run(function(bandit) resume_clustering(fit, bandit), "close", Inf)
  expect_gt(fit$lost_cells, 0)
  expect_false(any(closed_cells(c(fit$resume, fit[c("experts", "tasks")]))$absent == 1))
})

test_that("more budget asks again what a mixture's deadline had cut off", {
  withr::local_seed(1)
  study <- start_study(3, 1, method = method_once(), budget = 3)
  study <- study_tell(study, data.frame(expert = 1:2, task = 1, value = c(1, NA)))
  study <- study_close_round(study)
  expect_identical(study_ask(study_extend(study, 10))$expert, 3L)
})
