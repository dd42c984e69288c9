# Which column of a table is what.

answers <- withr::with_seed(1, as.data.frame(matrix(stats::rbinom(1200, 1, 0.5), 120)))
tasks_of <- function(...) suppressMessages(bandit_replay(...))$tasks

test_that("ids are told by what they are, under any name and in any place", {
  withr::local_seed(1)
  batches <- c(1001:1060, 2001:2060)
  codes <- list(
    batches,
    sample(batches) + 0,
    sample(c(101:190, 701:790), 120),
    sprintf("%04d", 7 * 1:120)
  )
  for (ids in c(codes, list(as.Date("2024-01-01") + 1:120))) {
    for (name in c("pid", "caseid", "Worker Number")) {
      column <- stats::setNames(data.frame(ids), name)
      for (table in list(cbind(column, answers), cbind(answers, column))) {
        bandit <- suppressMessages(bandit_replay(table))
        expect_identical(id_text(bandit$experts), id_text(ids))
        expect_identical(bandit$tasks, names(answers))
      }
    }
  }
  expect_message(bandit_replay(cbind(pid = batches, answers)), "ids are taken from column \"pid\"")
  named <- `rownames<-`(cbind(pid = batches, answers), paste0("w", 1:120))
  expect_message(expect_identical(bandit_replay(named)$tasks, names(answers)), "ids.*pid")
})

test_that("a column that may hold ids or values is refused until it is named", {
  withr::local_seed(1)
  table <- cbind(key = sample(9e4, 120), answers)
  expect_refusal(bandit_replay(table), "data", "\"key\" may hold ids or values.*`expert`.*`tasks`")
  expect_refusal(bandit_replay(cbind(answers, key = 1e7 + table$key)), "data", "ids or values")
  expect_identical(bandit_replay(table, expert = "key")$experts, table$key)
  fit <- silent_fit(bandit_replay(table, tasks = names(table)), method_once())
  expect_equal(nrow(predict(fit, table)), 120)
})

test_that("counts, rankings and sorted measures are tasks", {
  withr::local_seed(1)
  counts <- as.data.frame(replicate(8, sample(1e6, 12)))
  ranks <- stats::setNames(
    as.data.frame(replicate(5, sample(30))),
    c("ann", "bo", "cy", "di", "ed")
  )
  sorted <- cbind(age = sort(sample(18:70, 120, TRUE)), answers)
  for (table in list(stats::setNames(counts, letters[1:8]), ranks, sorted, faithful, quakes)) {
    expect_identical(expect_silent(bandit_replay(table))$tasks, names(table))
  }
})

test_that("a long table is never read as wide", {
  withr::local_seed(1)
  long <- expand.grid(subj = 1:30, item = 1:8)
  long$score <- stats::rnorm(240)
  renamed <- stats::setNames(long, c("a", "b", "c"))
  for (table in list(
    long,
    renamed[sample(240, 150), 3:1],
    cbind(X = 1:480, rbind(renamed, renamed))
  )) {
    expect_refusal(bandit_replay(table), "data", "long.*`expert`, `task` and `value`")
  }
  expect_refusal(bandit_replay(long[long$subj < 4, ]), "data", "is long")
  expect_length(bandit_replay(long, expert = "subj", task = "item", value = "score")$experts, 30)
  for (size in rep(c(20, 60, 400), 10)) {
    expect_length(tasks_of(as.data.frame(matrix(sample(9, 4 * size, TRUE), size))), 4)
  }
})

test_that("what a platform or augment() has added is left out, with a message", {
  withr::local_seed(1)
  noted <- function(...) {
    stats::setNames(as.data.frame(matrix(runif(120 * ...length()), 120)), c(...))
  }
  exports <- list(
    noted("Progress", "Finished", "Duration (in seconds)", "LocationLatitude", "LocationLongitude"),
    noted("Status", "Duration..in.seconds.", "Q1_Page.Submit"),
    noted("Reward", "WorkTimeInSeconds", "MaxAssignments"),
    noted("lastpage", "seed")
  )
  for (export in exports) {
    expect_message(bandit <- bandit_replay(cbind(export, answers)), names(export)[1], fixed = TRUE)
    expect_identical(bandit$tasks, names(answers))
  }
  expect_identical(tasks_of(noted("Progress", "Reward")), c("Progress", "Reward"))
  expect_identical(tasks_of(exports[[4]], tasks = "seed"), "seed")
  again <- augment(silent_fit(bandit_replay(answers), method_once()), answers)
  expect_message(expect_identical(bandit_replay(again)$tasks, names(answers)), ".confidence")
})

test_that("one id in two spellings is one expert, or draws a message", {
  lines <- c("expert,task,value", "101,u,1", "102,u,0", "101.00,v,1", "102.00,v,0")
  expect_message(read <- read_csv_text(lines), "read as one")
  expect_identical(read$expert, c("101", "102", "101", "102"))
  expect_message(read <- read_csv_text(sub("101.00", "0101", lines[-5])), "kept apart")
  expect_length(unique(read$expert), 3)
  expect_silent(read_csv_text(c(lines[1], "p,1.1,1", "p,1.10,0")))
})

test_that("an option's text stays as it is", {
  words <- c("Na", "NA", "3.1", "3.10", "007", "7", "true", "1e3")
  frame <- data.frame(expert = letters[1:8], q = words, age = c("1.50", 2:8))
  for (table in list(frame, `rownames<-`(as.matrix(frame[-1]), frame$expert))) {
    bandit <- bandit_replay(table, categorical = "q")
    expect_identical(query_bandit(bandit, frame$expert, "q"), words)
    expect_identical(query_bandit(bandit, "a", "age"), 1.5)
  }
  echo <- bandit_function(function(expert, task) words[expert], 8, 1, categorical = TRUE)
  expect_identical(query_bandit(echo, 1:8, 1), words)
  lines <- c("expert,q", paste0(frame$expert, ",\"", words, "\""))
  expect_identical(read_csv_text(lines, categorical = TRUE, na = character())$value, words)
  expect_identical(read_csv_text(lines, categorical = TRUE)$value, replace(words, 2, NA))
})

test_that("a failed call among options draws the warning that it does among amounts", {
  withr::local_seed(1)
  for (options in list(c("AA", "AG", "GG"), 0:2)) {
    calls <- matrix(sample(options, 600, TRUE), 30)
    expect_silent(bandit_replay(calls, categorical = TRUE))
    for (code in c("./.", "No Call", "-9", "--")) {
      failed <- replace(calls, 7 * 1:60, code)
      expect_warning(bandit_replay(failed, categorical = TRUE), code, fixed = TRUE)
      bandit <- expect_silent(bandit_replay(failed, categorical = TRUE, na = code))
      expect_length(bandit$record$value, 540)
    }
  }
})
