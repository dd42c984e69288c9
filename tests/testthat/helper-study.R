# One answer for each that is owed, from `f(expert, task)`.
answers_to <- function(owed, f) {
  answers <- data.frame(expert = rep(owed$expert, owed$n), task = rep(owed$task, owed$n))
  answers$value <- f(answers$expert, answers$task)
  answers
}

finish_study <- function(study, f) {
  while (nrow(owed <- study_ask(study)) > 0) {
    study <- study_tell(study, answers_to(owed, f))
  }
  study
}

# The world of the stored fixtures, which tools/make-fixtures.R shares.
fixture_experts <- c(sprintf("%02d", 1:11), "Zo\u00eb")
fixture_tasks <- letters[1:6]
fixture_truth <- stats::setNames(rep(1:2, 6), fixture_experts)
fixture_answer <- function(expert, task) {
  stats::rnorm(length(expert), ifelse(task == "a", 0, 5) * fixture_truth[expert])
}
fixture_parity <- function(expert, task) stats::rnorm(length(expert), expert %% 2)
fixture_word <- function(expert, task) {
  c("oui", "s\u00ed", "no", "non")[
    2 * fixture_truth[expert] - stats::rbinom(length(expert), 1, 0.5)
  ]
}
fixture_reply <- function(expert, task) {
  slips <- (7 * match(expert, fixture_experts) + task) %% 17 == 0
  ifelse(slips, paste("slip", expert), paste("reply", task %% (1 + fixture_truth[expert])))
}
fixture_bandit <- function() bandit_function(fixture_answer, fixture_experts, fixture_tasks, 1)

fixture_experiment <- function(replicates, checkpoint) {
  bandit <- function(n) bandit_gaussian(sparse_instance(n, 5, 2, 2))
  run_experiment(data.frame(n = 4:5), bandit, replicates = replicates, checkpoint = checkpoint)
}

# Every third expert lacks two tasks.
fixture_patchy_answer <- function(expert, task) {
  lacking <- expert %in% fixture_experts[c(2, 5, 8, 11)] & task %in% c("b", "e")
  replace(fixture_answer(expert, task), lacking, NA)
}
fixture_dropped <- "07"

fixture_simulation <- function() {
  means <- outer(fixture_truth, ifelse(fixture_tasks == "a", 0, 0.45))
  bandit_bernoulli(`colnames<-`(means, fixture_tasks))
}

fixture_comparison <- function(replicates, checkpoint) {
  bandit <- function(n) bandit_gaussian(sparse_instance(n, 5, 2, 2))
  methods <- list(method_sequential(), method_three_step(), method_once(), method_uniform())
  run_experiment(
    data.frame(n = 4),
    bandit,
    methods,
    replicates,
    budget = 1e5,
    checkpoint = checkpoint
  )
}

fixture_three <- stats::setNames(rep(1:3, 4), fixture_experts)
fixture_three_answer <- function(expert, task) {
  stats::rnorm(
    length(expert),
    6 * (match(task, fixture_tasks) %% 3 + 1 == fixture_three[expert]),
    4
  )
}

fixture_run <- function(checkpoint, fails_at = Inf) {
  calls <- 0
  f <- function(expert, task) {
    stopifnot((calls <<- calls + 1) < fails_at)
    fixture_answer(expert, task)
  }
  bandit <- bandit_function(f, fixture_experts, fixture_tasks, 6, chunk_size = 5)
  cluster_experts(bandit, budget = 1e5, checkpoint = checkpoint)
}

# Studies with each kind of noise, and with retries.
fixture_noisy <- local({
  in_trials <- function(fit) sum(!is.na(fit$groups)) > 4
  passes <- function(expert, task) 1 * (fixture_three_answer(expert, task) > 3)
  flaky <- function(expert, task) {
    replace(fixture_answer(expert, task), stats::runif(length(expert)) < 0.3, NA)
  }
  estimated <- method_sequential(noise = "estimated")
  case <- function(answer, truth, ..., is_midway = in_trials) {
    list(answer = answer, truth = truth, study = list(...), is_midway = is_midway)
  }
  list(
    bounded = case(passes, fixture_three, bounds = 0:1, k = 3),
    estimated = case(fixture_answer, fixture_truth, method = estimated),
    `estimated-many` = case(fixture_three_answer, fixture_three, method = estimated, k = 3),
    retry = case(flaky, fixture_truth, sigma = 4, missing = "retry"),
    `retry-three_step` = case(
      flaky,
      fixture_truth,
      sigma = 1,
      method = method_three_step(),
      missing = "retry",
      is_midway = function(fit) fit$rounds >= 11
    )
  )
})

# Loads a stored study, which must show what it showed when it was saved.
load_as_seen <- function(folder, name) {
  study <- load_study(file.path(folder, paste0(name, ".rds")))
  shown <- c(
    list(owed = study_ask(study), answers = raw_answers(study)),
    study_result(study)[c("groups", "queries")]
  )
  testthat::expect_identical(shown, readRDS(file.path(folder, paste0(name, "-seen.rds"))))
  study
}

uniform_study <- function(experts, tasks, each = 1, ...) {
  withr::local_seed(1)
  budget <- each * length(check_ids(experts, "")) * length(check_ids(tasks, ""))
  start_study(experts, tasks, method = method_uniform(), budget = budget, ...)
}

blank_sheet <- function(study, ...) {
  read_responses(write_queries(study, withr::local_tempfile(), ...), blank = "NA")
}

filled_sheet <- function(study, value = seq_len(nrow(sheet))) {
  sheet <- blank_sheet(study)
  sheet$value <- value
  sheet
}

# The two are the same but for the record of corrections.
expect_as_if <- function(corrected, right) {
  corrected$corrected <- right$corrected
  testthat::expect_identical(seal(corrected), right)
}
