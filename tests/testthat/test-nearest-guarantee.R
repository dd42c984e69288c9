# The claim of the nearest method, judged on the complete table.

# Two references who disagree on every task, and experts at these shares of the way between.
on_the_line <- function(shares, d) {
  rbind(0, 1, t(vapply(shares, function(share) sample(seq_len(d) <= share * d), logical(d))))
}
references <- c(`1` = "a", `2` = "b")

test_that("experts just past a boundary get a false label in at most delta of runs, not 0.65", {
  withr::local_seed(1)
  table <- on_the_line(rep(c(0.497, 0.503), 15), 301)
  failed <- replicate(200, {
    fit <- nearest_fit(table, delta = 0.5, known = references)
    any(fit$groups != 1 + (rowMeans(table) > 0.5), na.rm = TRUE)
  })
  expect_rate_at_most(sum(failed), 200, 0.5)
  # Else the test could not notice a lower threshold.
  expect_gt(sum(failed), 10)
})

test_that("the same holds at the edge of a margin and of a tolerance", {
  withr::local_seed(1)
  table <- on_the_line(rep(0.249, 30), 1000)
  failed <- replicate(200, {
    fit <- nearest_fit(
      table,
      method = method_nearest(margin = 0.25),
      delta = 0.5,
      known = references
    )
    any(fit$groups[-2] == 2, na.rm = TRUE)
  })
  expect_rate_at_most(sum(failed), 200, 0.5)

  table <- on_the_line(rep(c(0.199, 0.201), 15), 1000)[-2, ]
  method <- method_nearest(tolerance = 0.2)
  failed <- replicate(200, {
    verdict <- tidy(nearest_fit(
      table,
      method = method,
      delta = 0.5,
      k = 1,
      known = references[1]
    ))$verdict
    any(verdict == ifelse(rowMeans(table) > 0.2, "labelled", "unlike all"))
  })
  expect_rate_at_most(sum(failed), 200, 0.5)
  expect_gt(sum(failed), 10)
})

test_that("many faint tasks can outweigh a few plain ones", {
  withr::local_seed(1)
  # Forty tasks put the third expert in the first group, and the faint ones in the second.
  plain <- seq_len(600) <= 40
  table <- rbind(ifelse(plain, 0, 0.43), ifelse(plain, 1, 0.57), !plain)
  labels <- replicate(100, nearest_fit(table, delta = 0.1, known = references)$groups[[3]])
  expect_rate_at_most(sum(labels == 1, na.rm = TRUE), 100, 0.1)
  expect_gt(mean(labels %in% 2), 0.8)
})

test_that("one informative task is found, and then the labels are exact", {
  withr::local_seed(1)
  table <- matrix(rep(rbinom(300, 1, 0.5), each = 20), 20)
  table[, 137] <- 0:1
  fit <- nearest_fit(table, delta = 1e-9, known = references)
  expect_equal(unname(fit$groups), rep(1:2, 10))
  # That task, and a few that would show a misfit.
  expect_lte(max(fit$queries_by_expert[-(1:2)]), 10)
})

test_that("no verdict is false on tables of any kind, and only references are asked twice", {
  withr::local_seed(1)
  settled <- NULL
  for (case in 1:60) {
    k <- sample(2:4, 1)
    d <- sample(c(1, 5, 40, 200), 1)
    groups <- rep_len(seq_len(k), sample(8:20, 1))
    categorical <- case %% 2 == 0
    rows <- matrix(if (categorical) sample(letters[1:4], k * d, TRUE) else runif(k * d), k)
    table <- noisy_copies(rows, groups, runif(1, 0.5, 1))
    # Whether a cell is missing depends on its answer.
    table[table == rows[1] & case %% 3 == 0 | table > rows[k] & runif(length(table)) < 0.1] <- NA
    method <- method_nearest(
      rounds = sample(c(3, 10), 1),
      margin = if (k == 2) sample(c(0, 0.3), 1) else 0,
      tolerance = if (case %% 5 == 0) runif(1, 0.05, 0.5)
    )
    known <- if (case %% 4 < 2) setNames(groups[1:8], 1:8)
    source <- table_function(table, bounds = 0:1, categorical = categorical, missing = "close")
    budget <- round(length(table) * runif(1, 0.5, 1.5))
    fit <- silent_fit(source$bandit, method, 1e-4, budget, k, known = known)
    expect_length(false_verdicts(fit, table, categorical), 0)
    twice <- source$spy$pairs()[duplicated(source$spy$pairs()), "expert"]
    expect_length(setdiff(twice, if (!is.null(method$tolerance)) fit$exemplars$expert), 0)
    expect_equal(fit$queries, NROW(source$spy$pairs()))
    expect_lte(fit$queries, budget)
    expect_lte(fit$rounds, method$rounds)
    settled <- c(settled, tidy(fit)$verdict != "undecided")
  }
  expect_gt(mean(settled), 0.4)
})

test_that("one group gets no label and a warning, in all but 5% of runs", {
  withr::local_seed(1)
  table <- function() noisy_copies(coin_rows(1, 100), rep(1, 40), 0.6)
  expect_warning(
    fit <- cluster_experts(table(), method = method_nearest()),
    "do not bear out",
    class = "banditclust_warning_model"
  )
  expect_identical(fit$status, "no_split")
  expect_identical(glance(fit)$claim, "none")
  labelled <- replicate(60, any(!is.na(nearest_fit(table())$groups)))
  expect_rate_at_most(sum(labelled), 60, 0.05)
})

test_that("tolerated mistakes save queries, and more are made in at most delta of runs", {
  withr::local_seed(1)
  table <- on_the_line(rep(c(0.497, 0.503), 15), 301)
  failed <- replicate(100, {
    fit <- nearest_fit(table, delta = 0.2, known = references, mistakes = 0.1)
    sum(fit$groups != 1 + (rowMeans(table) > 0.5), na.rm = TRUE) > 3
  })
  expect_rate_at_most(sum(failed), 100, 0.2)
  table <- noisy_copies(coin_rows(2, 500), rep(1:2, 200))
  cost <- function(share) {
    mean(replicate(5, nearest_fit(table, known = references, mistakes = share)$queries))
  }
  expect_lt(cost(0.05), 0.85 * cost(0))
})

test_that("a leaver, a late worker or an outage makes no hole in the table", {
  withr::local_seed(1)
  # Any few holes could tip these experts over.
  table <- on_the_line(rep(0.45, 4), 40)[c(1, 2, 1, 3:6), ]
  known <- c(references, `3` = "a")
  answer <- function(expert, task) table[cbind(expert, task)]
  is_right <- function(fit) length(false_verdicts(fit, table)) == 0
  upset <- function(change, missing) {
    study <- start_study(
      7,
      40,
      NULL,
      0:1,
      0.001,
      method_nearest(),
      1000,
      missing = missing,
      known = known
    )
    for (round in seq_len(sample(0:3, 1))) {
      study <- suppressMessages(study_tell(study, answers_to(study_ask(study), answer)))
    }
    is_right(study_result(finish_study(change(study), answer)))
  }
  late <- function(study) {
    owed <- study_ask(study)
    study_close_round(study_tell(
      study,
      answers_to(owed[owed$expert > 2 & owed$expert < 6, ], answer)
    ))
  }
  expect_true(all(replicate(20, upset(function(study) study_drop(study, sample(7, 2)), "close"))))
  expect_true(all(replicate(20, upset(function(study) late(late(study)), "retry"))))
  expect_refusal(upset(late, "close"), "argument", "retry")

  outage <- function(from) {
    asked <- 0
    f <- function(expert, task) {
      asked <<- asked + seq_along(expert)
      on.exit(asked <<- max(asked))
      replace(answer(expert, task), asked > from & asked < from + 60, NA)
    }
    is_right(silent_fit(
      bandit_function(f, 7, 40, bounds = 0:1),
      method_nearest(),
      0.001,
      known = known
    ))
  }
  expect_true(all(vapply(seq(5, 250, 7), outage, NA)))
})

test_that("no label is given on less evidence than its share of delta asks", {
  withr::local_seed(1)
  # Each answer of a perfect copy at most doubles the odds, since the tasks are so many.
  copies <- bandit_function(function(expert, task) 1 - expert %% 2, 256, 1e5, bounds = 0:1)
  run <- function(cap) silent_fit(copies, method_nearest(100, cap), 0.25, 1e5, known = references)
  expect_true(all(is.na(run(log2(256 / 0.25))$groups)))
  expect_false(anyNA(run(1.3 * log2(256 / 0.25))$groups))
})
