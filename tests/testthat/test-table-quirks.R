test_that("a column of weights, counts or ids does not sort a table, whatever its name", {
  withr::local_seed(1)
  survey <- survey_table()
  half <- rep(c(FALSE, FALSE, TRUE, TRUE), 50)
  columns <- list(
    weight = ifelse(half, 0.6, 2.5) + rnorm(200, sd = 0.05),
    Freq = rpois(200, ifelse(half, 2, 60)),
    x9 = ifelse(half, 0, 7000) + sample(90, 200, TRUE)
  )
  for (name in names(columns)) {
    data <- cbind(survey$data, columns[name])
    expect_message(fit <- cluster_experts(data), paste0("no task: column .", name))
    expect_identical(fit$set_aside, name)
    expect_lte(misplaced_in(fit, survey$truth), 12)
  }
  expect_output(print(fit), "Left out, as no task")
  expect_identical(predict(fit, data)$guess, predict(fit, survey$data)$guess)
  expect_identical(suppressMessages(resume_clustering(fit, data))$groups, fit$groups)
})

test_that("such columns are found among amounts, under a range of k, in pairs and on a budget", {
  withr::local_seed(2)
  truth <- rep(1:2, 100)
  data <- as.data.frame(matrix(rnorm(1600, 2 * truth), 200))
  data$batch <- sample(c(10, 50), 200, TRUE) + rnorm(200)
  fit <- suppressMessages(cluster_experts(data, k = 1:6))
  expect_identical(c(fit$k, misplaced_in(fit, truth) < 4), c(2L, 1L))
  fit <- suppressMessages(cluster_experts(data, budget = 1200))
  expect_lte(misplaced_in(fit, truth), 10)
  data$plate <- sample(c(1, 9), 200, TRUE) + rnorm(200, sd = 0.1)
  fit <- suppressMessages(cluster_experts(data))
  expect_true("plate" %in% fit$set_aside)
  expect_lte(misplaced_in(fit, truth), 3)
})

test_that("a task that was chosen, or that nothing contradicts, is kept", {
  withr::local_seed(3)
  truth <- rep(1:2, each = 100)
  data <- cbind(survey_table()$data, weight = rnorm(200, truth, 0.01))
  expect_no_message(fit <- cluster_experts(bandit_replay(data, tasks = names(data))))
  expect_equal(misplaced_in(fit, truth), 0)
  needle <- cbind(rnorm(200, 8 * truth), matrix(rnorm(2000), 200))
  expect_message(fit <- cluster_experts(needle), "alone tells")
  expect_equal(misplaced_in(fit, truth), 0)
  expect_identical(fit$lone_task, 1L)
  expect_no_message(cluster_experts(iris[1:4], k = 3))
})

test_that("a weight and its multiple are set aside together", {
  withr::local_seed(1)
  survey <- survey_table(d = 8)
  weight <- sample(c(0.6, 2.5), 200, TRUE) * exp(rnorm(200, 0, 0.05))
  data <- cbind(survey$data, weight, people = 1200 * weight)
  fit <- suppressMessages(cluster_experts(data, k = 1:4))
  expect_setequal(fit$set_aside, c("weight", "people"))
  expect_lte(misplaced_in(fit, survey$truth), 8)
})

test_that("a task is kept if others go with it, or are only skewed noise", {
  expect_length(unwarned(cluster_experts(datasets::swiss))$set_aside, 0)
  withr::local_seed(1)
  truth <- rep(1:2, 100)
  data <- data.frame(marker = rnorm(200, 8 * truth), matrix(rexp(1000), 200))
  fit <- suppressMessages(cluster_experts(data))
  expect_length(fit$set_aside, 0)
  expect_equal(misplaced_in(fit, truth), 0)
})

test_that("a matrix's column of ids is read as a data frame's is", {
  withr::local_seed(4)
  survey <- survey_table(120)
  data <- cbind(nr = c(1:60, 701:760), survey$data)
  expect_message(fit <- cluster_experts(as.matrix(data)), "ids are taken from")
  expect_equal(fit$groups, suppressMessages(cluster_experts(data))$groups)
  expect_identical(fit$tasks, names(survey$data))
})

test_that("spellings of one option are one, in the fit and in all that follows it", {
  withr::local_seed(5)
  truth <- rep(1:2, 50)
  counts <- dosages(allele_frequencies(2, 100, 0.15), truth)
  clean <- cluster_experts(spelled_as(counts, c("0/0", "0/1", "1/1")), categorical = TRUE)
  spellings <- list(
    list(c("0/0", "0/1", "1/1"), c("0/0", "1/0", "1/1")),
    list(c("0/0", "0/1", "1/1"), c("0|0", "1 | 0", "1|1")),
    list(c("AA", "AG", "GG"), c("aa", "ga", "gg")),
    list(c("AA", "Aa", "aa"), c("AA", "aA", "aa")),
    list(c("no", "not sure", "yes"), c("No", "Not  Sure", "YES"))
  )
  for (words in spellings) {
    data <- rbind(spelled_as(counts[1:60, ], words[[1]]), spelled_as(counts[61:100, ], words[[2]]))
    expect_message(fit <- cluster_experts(data, categorical = TRUE), "Taking")
    expect_identical(fit$groups, clean$groups)
    expect_identical(nrow(fit$options), nrow(clean$options))
    later <- spelled_as(counts[1:4, ], words[[2]])
    expect_equal(suppressMessages(predict(fit, later))$group, truth[1:4])
  }
  part <- suppressMessages(cluster_experts(data, categorical = TRUE, budget = 3000))
  whole <- suppressMessages(resume_clustering(part, bandit_replay(data, categorical = TRUE), 7000))
  expect_equal(misplaced_in(whole, truth), 0)
  more <- suppressMessages(add_experts(fit, `rownames<-`(later, 101:104)))
  expect_equal(unname(more$groups[101:104]), truth[1:4])
  expect_identical(suppressMessages(augment(fit, as.data.frame(data)))$.group, unname(fit$groups))
})

test_that("rankings, cased alleles and text for references keep their spelling", {
  options_of <- function(words, ...) {
    data <- matrix(words, 12, 40)
    expect_no_message(fit <- suppressWarnings(cluster_experts(data, categorical = TRUE, ...)))
    unique(fit$options$option)
  }
  expect_setequal(options_of(c("AB", "BA", "AC")), c("AB", "BA", "AC"))
  expect_setequal(options_of(c("AA", "aa")), c("AA", "aa"))
  known <- c(`1` = "plain", `2` = "loud")
  expect_setequal(
    options_of(c("yes", "YES"), method = method_nearest(), known = known),
    c("yes", "YES")
  )
})

test_that("groups that rest on two words for one option draw a message", {
  withr::local_seed(6)
  counts <- dosages(allele_frequencies(1, 60, 0.1), rep(1, 40))
  data <- rbind(
    spelled_as(counts[1:20, ], c("0/0", "0/1", "1/1")),
    spelled_as(counts[21:40, ], c("0/0", "het", "1/1"))
  )
  expect_message(cluster_experts(data, categorical = TRUE), "If those mean the same")
})

test_that("a factor does not stand in for plain groups", {
  plain <- matrix(rep(letters[1:4], each = 5), 20, 250)
  fit <- cluster_experts(plain, k = 1:6, categorical = TRUE)
  expect_equal(unname(fit$groups), rep(1:4, each = 5))
  expect_identical(fit$k_table$k[which.max(fit$k_table$score)], 4L)
  for (groups in c(3, 5)) {
    truth <- rep(seq_len(groups), each = 5)
    fit <- cluster_experts(matrix(letters[truth], length(truth), 40), k = 1:8, categorical = TRUE)
    expect_equal(unname(fit$groups), truth)
  }
  withr::local_seed(1)
  truth <- rep(1:7, each = 10)
  copies <- matrix(rbinom(280, 1, 0.5), 7)[truth, ]
  expect_equal(unname(cluster_experts(copies, k = 1:8)$groups), truth)
  withr::local_seed(7)
  truth <- rep(1:4, each = 8)
  on_a_line <- outer(truth, rnorm(150, 0, 1.5)) + rnorm(32 * 150)
  expect_equal(unname(cluster_experts(on_a_line, k = 1:6)$groups), truth)
})

test_that("predict() refuses answers that are coded in another way", {
  votes <- senate109$votes[, 1:80]
  fit <- cluster_experts(votes)
  expect_refusal(predict(fit, votes + 1), "data", "value 2 in")
  expect_refusal(predict(fit, 2 * votes - 1), "data", "value -1 in")
  expect_refusal(predict(fit, 100 * votes), "data", "value 100 in")
  expect_refusal(predict(cluster_experts(2 * votes - 1), votes), "data", "value 0 in")
  withr::local_seed(8)
  ratings <- matrix(1 + rbinom(1000, 4, c(0.25, 0.75)), 100)
  fit <- cluster_experts(ratings)
  expect_refusal(predict(fit, ratings - 1), "data", "value 0 in")
  expect_refusal(predict(fit, (ratings + 1) / 2), "data", "value 1.5")
  expect_refusal(add_experts(fit, `rownames<-`(ratings - 1, 101:200)), "data", "value 0 in")
  expect_refusal(
    predict(cluster_experts(ratings, categorical = TRUE), ratings + 2),
    "data",
    "option"
  )
  expect_identical(predict(fit, ratings)$guess, unname(fit$guess))
})
