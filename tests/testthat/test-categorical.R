# Each group favours one option of each question.
survey <- function(n = 90, d = 8, k = 3, options = c("red", "green", "blue", "grey")) {
  truth <- rep_len(seq_len(k), n)
  data <- replicate(d, {
    favoured <- sample(options, k)[truth]
    ifelse(runif(n) < 0.6, favoured, sample(options, n, TRUE))
  })
  dimnames(data) <- list(paste0("p", seq_len(n)), paste0("q", seq_len(d)))
  list(data = data, truth = truth, answer = function(expert, task) data[cbind(expert, task)])
}

sorted <- function(data, budget = NULL, categorical = TRUE, k = 3) {
  bandit <- bandit_replay(data, categorical = categorical)
  withr::with_seed(1, silent_fit(bandit, method_once(), budget = budget, k = k))
}

coded <- function(data, codes = function() sample(100, 4)) {
  `dimnames<-`(apply(data, 2, function(x) codes()[factor(x)]), dimnames(data))
}

test_that("relabelling the options changes nothing", {
  withr::local_seed(1)
  data <- survey()$data
  for (budget in c(400, 720)) {
    fields <- c("chances", "queries_by_task", "k_table")
    fit <- sorted(data, budget)[fields]
    expect_identical(sorted(coded(data), budget)[fields], fit)
    expect_identical(sorted(as.data.frame(data, stringsAsFactors = TRUE), budget)[fields], fit)
  }
})

test_that("options are sorted better than their codes are as numbers", {
  withr::local_seed(1)
  wrong <- replicate(5, {
    made <- survey()
    data <- coded(made$data, function() sample(4))
    c(misplaced(sorted(data), made$truth), misplaced(sorted(data, NULL, NULL), made$truth))
  })
  expect_lte(mean(wrong[1, ]), 3)
  expect_lte(mean(wrong[1, ]), mean(wrong[2, ]) / 2)
})

test_that("a fit gives each group's shares of the options, in words", {
  withr::local_seed(1)
  made <- survey()
  data <- data.frame(made$data, age = rnorm(90, 10 * made$truth))
  fit <- sorted(data, categorical = colnames(made$data))
  shares <- prop.table(table(fit$guess, data$q1), 1)
  own <- fit$options[fit$options$task == "q1", ]
  expect_equal(own$share, shares[cbind(own$group, own$option)], tolerance = 0.02)
  expect_identical(is.na(fit$profiles$option), fit$profiles$task == "age")
  expect_identical(is.na(fit$task_ranking$gap), fit$task_ranking$task != "age")
  expect_s3_class(ggplot2::ggplot_build(plot(fit, "groups")), "ggplot_built")
  expect_match(printed(summary(fit)), "age")
})

test_that("predict() takes words, also one that the fit has not seen", {
  withr::local_seed(1)
  made <- survey(120)
  fit <- sorted(made$data[1:90, ])
  fresh <- replace(made$data[91:120, ], 1, "mauve")
  expect_warning(found <- predict(fit, fresh), "mauve")
  expect_gte(mean(found$guess == fit$groups[made$truth[91:120]]), 0.85)
})

test_that("a function, a study's sheets and a history carry words", {
  withr::local_seed(1)
  made <- survey(options = c("1", "Aa", "aa", "n\u00e9e, or not"))
  ids <- dimnames(made$data)
  method <- method_mixture(rounds = 3, repeats = 1)
  bandit <- bandit_function(made$answer, ids[[1]], ids[[2]], categorical = TRUE)
  fit <- cluster_experts(bandit, method = method, k = 3, budget = 720)
  expect_lte(misplaced(fit, made$truth), 6)
  told <- raw_answers(fit)
  expect_identical(told$value, made$answer(told$expert, told$task))

  study <- start_study(ids[[1]], ids[[2]], NULL, NULL, 0.05, method, 720, 3, categorical = TRUE)
  path <- withr::local_tempfile(fileext = ".csv")
  while (nrow(study_ask(study)) > 0) {
    sheet <- blank_sheet(study)
    sheet$value <- made$answer(sheet$expert, sheet$task)
    data.table::fwrite(sheet, path)
    study <- study_tell(study, read_responses(path, categorical = TRUE))
    study <- load_study(save_study(study, withr::local_tempfile(fileext = ".rds")))
  }
  expect_lte(misplaced(study_result(study), made$truth), 6)
  expect_setequal(study_result(study)$options$option, made$data)

  again <- cluster_experts(bandit, method = method, k = 3, budget = 1, history = told)
  expect_lte(misplaced(again, made$truth), 6)
})

test_that("words are refused where they cannot be used", {
  withr::local_seed(1)
  data <- survey()$data
  expect_refusal(bandit_replay(data), "data", "categorical")
  expect_refusal(bandit_replay(data, categorical = "q1"), "data", "categorical")
  expect_refusal(bandit_replay(data, categorical = "q99"), "argument", "q99")
  expect_refusal(bandit_replay(data, categorical = NA), "argument", "categorical")
  bandit <- bandit_replay(data, categorical = TRUE)
  for (method in list(method_sequential(), method_uniform())) {
    expect_refusal(
      cluster_experts(bandit, method = method, budget = 99),
      "argument",
      "method_mixture"
    )
  }
  study <- start_study(4, 2, method = method_once(), budget = 8, categorical = 1)
  wordy <- answers_to(study_ask(study), function(expert, task) "yes")
  expect_refusal(study_tell(study, wordy), "data", "text for a number")
})

test_that("a task with a new word from everyone is harmless", {
  withr::local_seed(1)
  made <- survey()
  expect_lte(misplaced(sorted(cbind(made$data, name = rownames(made$data))), made$truth), 6)
})

test_that("predict() takes an option that the fit has not seen for missing, and says so", {
  withr::local_seed(1)
  kind <- rep(1:2, 30)
  survey <- data.frame(pet = c("cat", "dog")[kind], code = c(7, 9)[kind], tea = c("y", "n")[kind])
  survey[c("same", "town")] <- list("a", paste0("t", 1:30))
  fit <- unwarned(cluster_experts(
    bandit_replay(survey, categorical = TRUE),
    method = method_once()
  ))
  new <- data.frame(expert = 1:3, pet = c("kitten", "puppy", "dog"), code = c(7, 8, 9))
  expect_warning(found <- predict(fit, new), '"kitten".*"8"', class = "banditclust_warning_wild")
  expect_equal(found$group, c(1, NA, 2))
  expect_silent(predict(fit, survey))
})
