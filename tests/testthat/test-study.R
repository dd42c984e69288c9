inst <- two_groups(numeric(5), c(0, 3, 0, 4, 3), rep(1:2, 5))
answer <- gaussian_answers(inst)
new_study <- function(...) start_study(10, 5, sigma = 1, budget = 1e5, ...)

# A function-bandit run, and a study with the same seed that is to get the same answers.
twin_runs <- function(method, f = answer) {
  bandit <- bandit_function(f, 10, 5, sigma = 1, missing = "close")
  fit <- withr::with_seed(1, cluster_experts(bandit, method = method, budget = 1e5))
  list(
    fit = fit,
    answers = raw_answers(fit),
    study = withr::with_seed(1, new_study(method = method))
  )
}

expect_same_run <- function(study, fit) {
  fields <- c("groups", "status", "queries", "rounds", "evidence", "limits", "log_odds")
  testthat::expect_identical(unclass(study_result(study))[fields], unclass(fit)[fields])
}

for (method in all_methods) {
  test_that(
    paste("a", method$name, "study equals the function's run, with answers shuffled and in parts"),
    {
      withr::local_seed(2)
      twin <- twin_runs(method, gaussian_answers(inst, missing = c(14, 37)))
      study <- twin$study
      for (round in split(twin$answers, twin$answers$round)) {
        round <- round[sample.int(nrow(round)), ]
        for (part in split(round, sample(3, nrow(round), TRUE))) {
          study <- study_tell(study, part)
        }
      }
      expect_equal(nrow(study_ask(study)), 0)
      expect_same_run(study, twin$fit)
    }
  )

  test_that(paste("a", method$name, "study survives a new R process after every round"), {
    skip_on_cran()
    twin <- twin_runs(method)
    path <- save_study(twin$study, withr::local_tempfile())
    for (round in split(twin$answers, twin$answers$round)) {
      callr::r(args = list(path, round), function(path, answers) {
        banditclust::save_study(
          banditclust::study_tell(banditclust::load_study(path), answers),
          path
        )
      })
    }
    expect_same_run(load_study(path), twin$fit)
  })
}

test_that("asking is repeatable, and lists only what is still owed", {
  withr::local_seed(1)
  study <- new_study(method = method_uniform())
  owed <- study_ask(study)
  copy <- unserialize(serialize(study, NULL))
  later <- study_tell(study, data.frame(expert = 1, task = 1, value = c(0.1, 0.2)))
  expect_identical(study, copy)
  expect_identical(study_ask(study), owed)
  expect_equal(study_ask(later)$n, owed$n - c(2, numeric(49)))
  expect_equal(study_result(later)$queries, 2)
  expect_equal(raw_answers(later)$value, c(0.1, 0.2))
  gone <- study_tell(later, data.frame(expert = 1, task = 1, value = NA))
  expect_equal(study_ask(gone), owed[-1, ], ignore_attr = TRUE)
})

test_that("a bad tell names its rows", {
  withr::local_seed(1)
  study <- start_study(c("p", "q", "r"), 9, bounds = 0:1, budget = 100)
  good <- answers_to(study_ask(study), function(expert, task) 1)
  refused <- function(column, value, pattern) {
    bad <- good
    bad[[column]][2] <- value
    expect_equal(expect_refusal(study_tell(study, bad), "data", pattern)$rows, 2)
  }
  refused("expert", "z", "unknown expert in row 2")
  refused("task", 10, "unknown task in row 2")
  refused("task", setdiff(1:9, good$task)[1], "not asked for in row 2")
  refused("value", "yes", "text for a number in row 2")
  refused("value", 1.5, "out of bounds in row 2")
  expect_refusal(
    study_tell(study, good[c(1, 1), ]),
    "data",
    "more answers than were asked in row 2"
  )
  expect_refusal(study_tell(study, good[-3]), "data", "value")
  expect_refusal(study_tell(study, 1), "argument")
})

test_that("factors, tibbles, logicals and extra columns are told alike", {
  withr::local_seed(1)
  study <- start_study(c("p", "q", "r"), 9, bounds = 0:1, budget = 100)
  good <- answers_to(study_ask(study), function(expert, task) as.numeric(expert == "p"))
  odd <- tibble::tibble(
    Note = "x",
    VALUE = good$value == 1,
    Task = factor(good$task),
    Expert = factor(good$expert)
  )
  expect_identical(study_tell(study, odd), study_tell(study, good))
})

test_that("answers with ids can be told twice, but not changed", {
  withr::local_seed(1)
  study <- new_study()
  answers <- answers_to(study_ask(study), answer)
  answers$answer_id <- seq_len(nrow(answers))
  told <- study_tell(study, answers)
  expect_identical(study_tell(told, answers), told)
  expect_identical(study_tell(study_tell(study, answers[1, ]), rbind(answers, answers)), told)
  answers$value[2] <- 99
  expect_refusal(study_tell(told, answers), "data", "another answer in row 2")
})

test_that("an answer id is known rounds later, after saving, and in another encoding", {
  withr::local_seed(1)
  study <- new_study()
  told <- NULL
  for (round in 1:6) {
    answers <- answers_to(study_ask(study), answer)
    answers$answer_id <- paste0("r\u00e9ponse ", round, "-", seq_len(nrow(answers)))
    study <- study_tell(study, answers)
    told <- rbind(told, answers)
  }
  study <- load_study(save_study(study, withr::local_tempfile(fileext = ".rds")))
  expect_identical(study_tell(study, told), study)
  told$answer_id <- iconv(told$answer_id, "UTF-8", "latin1")
  expect_identical(study_tell(study, told), study)
  told$value[1] <- 99
  expect_refusal(study_tell(study, told[1, ]), "data", "another answer in row 1")
})

test_that("experts who drop out stall no one, whenever they leave", {
  withr::local_seed(1)
  for (rounds in c(0, 3, 8, 13, 18)) {
    study <- new_study(delta = 1e-3)
    for (round in seq_len(rounds)) {
      study <- study_tell(study, answers_to(study_ask(study), answer))
    }
    gone <- utils::head(study_ask(study)$expert, 1)
    before <- nrow(raw_answers(study))
    study <- finish_study(study_drop(study, gone), answer)
    later <- utils::tail(raw_answers(study), -before - (before == 0))
    expect_false(any(later$expert %in% gone & !is.na(later$value)))
    fit <- study_result(study)
    expect_true(no_wrong_label(fit, inst))
    expect_false(anyNA(fit$groups[setdiff(1:10, gone)]))
  }
})

test_that("a study that spent its budget can go on", {
  withr::local_seed(1)
  study <- finish_study(start_study(10, 5, sigma = 1, budget = 30), answer)
  expect_lte(nrow(raw_answers(study)), 30)
  expect_match(printed(study), paste("Queries spent:", nrow(raw_answers(study)), "of 30"))
  fit <- study_result(finish_study(study_extend(study, 1e4), answer))
  expect_true(same_partition(fit, inst) && fit$guaranteed)
})

test_that("a study prints its step, its progress and a forecast", {
  withr::local_seed(1)
  study <- new_study()
  expect_match(printed(study), "Step 1 of 3.*Experts decided: 0 of 10 Forecast: at least")
  while (all(is.na(study_result(study)$groups))) {
    study <- study_tell(study, answers_to(study_ask(study), answer))
  }
  expect_match(printed(study), "Experts decided: 2 of 10 Forecast: about [0-9]+ more queries")
  expect_match(printed(finish_study(study, answer)), "Status: complete")
})

test_that("a dropped expert's rows do not spoil a sheet, and a flood of NA is pointed out", {
  withr::local_seed(1)
  study <- start_study(4, 3, method = method_uniform(), budget = 12)
  answers <- answers_to(study_ask(study), answer)
  expect_message(told <- study_tell(study_drop(study, 2), answers), "dropped experts: row 4, 5, 6")
  expect_identical(is.na(tidy(told)$group), 1:4 == 2)
  expect_message(study_tell(study, transform(answers, value = NA)), "cells are closed")
})
