crowd_truth <- rep(1:2, 10)
crowd_answer <- function(expert, task) {
  stats::rnorm(length(expert), 4 * crowd_truth[as.integer(expert)])
}

crowd_study <- function(method = method_mixture(rounds = 4), budget = 160, ...) {
  withr::with_seed(1, start_study(20, 6, method = method, budget = budget, ...))
}
crowd_sheet <- function(study) {
  sheet <- blank_sheet(study)
  replace(sheet, "value", list(crowd_answer(sheet$expert, sheet$task)))
}
cell_means <- function(study) unwarned(study_result(study))$profiles

test_that("an answer of any closed round can be corrected, and the fit follows", {
  withr::local_seed(1)
  study <- crowd_study()
  sheet <- crowd_sheet(study)
  mistyped <- sheet
  turned <- sheet$expert == sheet$expert[1]
  mistyped$value[turned] <- 12 - sheet$value[turned]
  study <- finish_study(study_tell(study, mistyped), crowd_answer)
  expect_refusal(study_tell(study, sheet), "data", "replace")
  mended <- study_tell(study, sheet, replace = TRUE)
  answers <- raw_answers(mended)
  expect_setequal(answers$value[answers$round == 1], sheet$value)
  fit <- study_result(mended)
  expect_true(same_partition(fit$groups, crowd_truth))
  expect_equal(fit$queries, unwarned(study_result(study))$queries)
  expect_false(isTRUE(all.equal(cell_means(mended), cell_means(study))))
  expect_identical(study_tell(mended, sheet, replace = TRUE), mended)
  expect_identical(load_study(save_study(mended, withr::local_tempfile())), mended)
})

test_that("late answers join the fit, once, and leave the open sheet as it is", {
  withr::local_seed(1)
  for (missing in c("close", "retry")) {
    study <- crowd_study(missing = missing)
    sheet <- crowd_sheet(study)
    late <- sheet$expert == sheet$expert[1]
    study <- study_close_round(study_tell(study, sheet[!late, ]))
    told <- study_tell(study, sheet[late, ])
    expect_identical(blank_sheet(told), blank_sheet(study))
    expect_setequal(raw_answers(told)$value, sheet$value)
    guess <- function(study) unwarned(study_result(study))$guess[[sheet$expert[1]]]
    expect_identical(is.na(c(guess(study), guess(told))), c(TRUE, FALSE))
    expect_identical(study_tell(told, sheet), told)
    expect_true(same_partition(study_result(finish_study(told, crowd_answer))$groups, crowd_truth))
  }
})

test_that("a late answer needs no id, and one too many is refused", {
  withr::local_seed(1)
  study <- crowd_study(method_mixture(rounds = 1))
  answers <- answers_to(study_ask(study), crowd_answer)
  study <- study_tell(study_close_round(study_tell(study, answers[-1, ])), answers[1, ])
  expect_setequal(raw_answers(study)$value, answers$value)
  expect_refusal(study_tell(study, answers[1, ]), "data")
})

test_that("a copy's late answers and corrections are merged", {
  withr::local_seed(1)
  study <- crowd_study()
  sheet <- crowd_sheet(study)
  study <- study_close_round(study_tell(study, sheet[-1, ]))
  sheet$value[2] <- sheet$value[2] + 1
  copy <- study_tell(study, sheet, replace = TRUE)
  expect_identical(raw_answers(study_tell(study, copy)), raw_answers(copy))
  expect_identical(raw_answers(study_tell(copy, study)), raw_answers(copy))
})

test_that("a history outlasts a correction", {
  withr::local_seed(1)
  history <- data.frame(expert = rep(1:20, 2), task = rep(1:2, each = 20))
  history$value <- crowd_answer(history$expert)
  study <- crowd_study(budget = 4, history = history)
  sheet <- crowd_sheet(study)
  study <- study_tell(study, sheet)
  sheet$value[1] <- sheet$value[1] + 0.1
  expect_false(anyNA(study_result(study_tell(study, sheet, replace = TRUE))$groups))
})

test_that("workers who drop out leave the rounds and the budget to the others", {
  withr::local_seed(1)
  methods <- list(
    method_mixture(),
    method_mixture(rounds = 5, per_expert = 30),
    method_mixture(0.99)
  )
  for (method in methods) {
    for (missing in c("close", "retry")) {
      study <- crowd_study(method, 200, missing = missing)
      weak <- function(expert, task) crowd_answer(expert) + stats::rnorm(length(expert), sd = 6)
      study <- study_tell(study, answers_to(study_ask(study), weak))
      gone <- utils::head(unique(study_ask(study)$expert), 10)
      study <- study_drop(study, gone)
      expect_gt(nrow(study_ask(study)), 0)
      expect_false(any(study_ask(study)$expert %in% gone))
      expect_equal(unwarned(study_result(finish_study(study, weak)))$queries, 200)
    }
  }
})

test_that("a study of an earlier format keeps its history through a correction", {
  withr::local_seed(1)
  study <- load_study(fixture_path("format-4", "history-mixture-start.rds"))
  sheet <- blank_sheet(study)
  sheet$value <- fixture_world(3)$answer(sheet$expert, sheet$task)
  told <- study_tell(study, sheet)
  sheet$value[1] <- sheet$value[1] + 1e-6
  means <- function(x) with(cell_means(x), mean[order(task, group)])
  expect_equal(means(study_tell(told, sheet, replace = TRUE)), means(told), tolerance = 0.02)
})
