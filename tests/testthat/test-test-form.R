# Tasks 1 to 4 have the widest gaps, but share their noise. Tasks 5 to 8 have their own.
panel <- function(n) {
  side <- rep_len(c(-1, 1), n)
  shared <- 1.1 * side + rnorm(n) + matrix(rnorm(4 * n, sd = 0.5), n)
  cbind(shared, 0.85 * side + matrix(rnorm(4 * n), n), matrix(rnorm(4 * n), n))
}
panel_fit <- withr::with_seed(1, cluster_experts(panel(500)))
differing <- function(rows, answers) {
  labels <- predict(panel_fit, answers)
  mean(labels$guess[order(labels$expert)] != predict(panel_fit, rows)$guess)
}

adaptive_test <- function(fit, rows, ...) {
  answers <- NULL
  while (nrow(asked <- next_tasks(fit, answers, seq_len(nrow(rows)), ...)) > 0) {
    answers <- rbind(answers, cbind(asked, value = rows[as.matrix(asked)]))
  }
  answers
}

test_that("a short form does not repeat itself, and knows its error", {
  withr::local_seed(2)
  rows <- `colnames<-`(panel(3000), 1:12)
  form <- short_form(panel_fit, 4, table = TRUE)
  expect_identical(short_form(panel_fit, 4), form$task)
  expect_identical(short_form(panel_fit, 2), form$task[1:2])
  expect_gte(sum(form$task %in% 5:8), 2)
  error <- differing(rows, rows[, form$task])
  expect_lt(error, 0.7 * differing(rows, rows[, panel_fit$task_ranking$task[1:4]]))
  expect_lt(abs(log(form$error[4] / error)), log(2))
  expect_s3_class(ggplot2::ggplot_build(plot(form)), "ggplot_built")
  expect_setequal(short_form(panel_fit, 100), 1:12)
})

test_that("a short form heeds prices, and leaves the generator alone", {
  withr::local_seed(1)
  before <- .Random.seed
  form <- short_form(panel_fit, 3, prices = rep(c(20, 1, 1), each = 4), table = TRUE)
  expect_true(all(form$task %in% 5:8))
  expect_equal(form$cost, 1:3)
  expect_identical(.Random.seed, before)
})

test_that("the adaptive test keeps its confidence, and beats a form as long", {
  withr::local_seed(2)
  rows <- `colnames<-`(panel(1000), 1:12)
  answers <- adaptive_test(panel_fit, rows)
  expect_equal(anyDuplicated(answers[1:2]), 0)
  expect_rate_at_most(1000 * differing(rows, answers), 1000, 0.03)
  form <- short_form(panel_fit, round(nrow(answers) / 1000))
  expect_lt(differing(rows, answers), 0.7 * differing(rows, rows[, form]))
  expect_gt(nrow(adaptive_test(panel_fit, rows[1:99, ], confidence = 0.999)), nrow(answers) / 10)
})

test_that("no task comes again after NA, and the test ends when they run out", {
  answers <- adaptive_test(panel_fit, matrix(NA_real_, 2, 12), size = 5)
  expect_identical(sort(answers$task), rep(1:12, each = 2))
})

test_that("experts may come at any time, to a fit that was saved", {
  path <- withr::local_tempfile()
  saveRDS(panel_fit, path)
  answers <- data.frame(
    expert = c("sure", "sure", "sure", "torn"),
    task = c(1, 5, 6, 1),
    value = c(2, 2, 2, 0)
  )
  asked <- next_tasks(readRDS(path), answers, c("new", "torn"), size = 2)
  expect_identical(asked$expert, c("torn", "torn", "new", "new"))
  expect_false(1 %in% asked$task[1:2])
  expect_identical(asked, next_tasks(panel_fit, answers, "new", size = 2))
  expect_identical(next_tasks(panel_fit, answers[0, ], "new"), next_tasks(panel_fit, NULL, "new"))
})

test_that("options serve as tasks too", {
  withr::local_seed(1)
  side <- rep(1:2, 60)
  table <- replicate(9, sample(c("AA", "AT", "TT"), 120, TRUE))
  table[, 2:4] <- ifelse(runif(360) < 0.9, c("AA", "TT")[side], "AT")
  fit <- cluster_experts(table[1:100, ], categorical = TRUE)
  expect_setequal(short_form(fit, 3), 2:4)
  labels <- predict(fit, adaptive_test(fit, table[101:120, ]))
  expect_true(same_partition(labels$guess[order(labels$expert)], side[101:120]))
})

test_that("bad input is refused", {
  withr::local_seed(1)
  proved <- cluster_experts(bandit_gaussian(sparse_instance(10, 4, 2, 2)))
  expect_refusal(short_form(proved, 2), "argument", "method_mixture")
  expect_refusal(next_tasks(proved, NULL, 1), "argument", "method_mixture")
  expect_refusal(short_form(panel_fit, 0), "argument", "size")
  expect_refusal(short_form(panel_fit), "argument", "size")
  expect_refusal(next_tasks(panel_fit, NULL), "argument", "experts")
  expect_refusal(next_tasks(panel_fit, NULL, "a", size = "two"), "argument", "size")
  expect_refusal(next_tasks(panel_fit, NULL, "a", confidence = 95), "argument", "confidence")
  expect_refusal(
    next_tasks(panel_fit, data.frame(expert = 1, task = "q", value = 1)),
    "data",
    "none"
  )
  one <- unwarned(cluster_experts(matrix(rnorm(400), 100), k = 1:2))
  expect_refusal(short_form(one, 2), "argument", "one group")
})

test_that("an adaptive test chooses only among the given tasks", {
  withr::local_seed(1)
  fit <- cluster_experts(senate109$votes[1:40, 1:60])
  allowed <- setdiff(fit$tasks, next_tasks(fit, experts = "new", size = 5)$task)
  asked <- next_tasks(fit, experts = "new", size = 3, tasks = allowed)$task
  expect_length(intersect(asked, allowed), 3)
})

test_that("a form and a next task come only from the tasks that are offered", {
  fit <- cluster_experts(senate109$votes[, 1:60])
  offered <- fit$tasks[31:40]
  expect_true(all(short_form(fit, 4, tasks = offered) %in% offered))
  expect_setequal(short_form(fit, 20, table = TRUE, tasks = offered[1:3])$task, offered[1:3])
  expect_true(all(next_tasks(fit, experts = "new", size = 4, tasks = offered)$task %in% offered))
  expect_refusal(short_form(fit, 4, tasks = "none"), "argument", "none")
})

test_that("with no further experts, next_tasks() serves those who have answers", {
  fit <- cluster_experts(senate109$votes[, 1:60])
  answers <- data.frame(expert = "new", task = fit$task_ranking$task[60], value = 1)
  expect_identical(next_tasks(fit, answers, character()), next_tasks(fit, answers))
  expect_identical(dim(next_tasks(fit, experts = character())), c(0L, 2L))
})

test_that("a form's error is not flattered by the rows that chose it", {
  withr::local_seed(1)
  draw <- function(n) matrix(rbinom(n * 300, 1, c(0.25, 0.75)), n)
  errors <- replicate(6, {
    fit <- cluster_experts(draw(40))
    form <- short_form(fit, 3, table = TRUE)
    later <- `colnames<-`(draw(400), 1:300)
    c(form$error[3], mean(predict(fit, later[, form$task])$guess != predict(fit, later)$guess))
  })
  expect_gt(mean(errors[1, ]), 0.7 * mean(errors[2, ]))
  expect_lt(mean(errors[1, ]), 1.4 * mean(errors[2, ]))
})
