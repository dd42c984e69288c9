count_wrong <- function(groups, truth) min(sum(groups != truth), sum(groups == truth))

read_once <- function(table, budget = NULL, ...) {
  cluster_experts(bandit_replay(table), method = method_once(...), budget = budget)
}

noisy_table <- function(inst) as.matrix(inst) + rnorm(length(inst$groups) * length(inst$mu_a))

test_that("no cell is asked twice, even across an extension", {
  withr::local_seed(1)
  spy <- spy_on(gaussian_answers(sparse_instance(50, 40, 10, 2)))
  bandit <- bandit_function(spy$f, 50, 40)
  fit <- unwarned(cluster_experts(bandit, method = method_once(), budget = 400))
  expect_identical(fit$status, "budget_spent")
  expect_false(anyNA(fit$groups))
  fit <- resume_clustering(fit, bandit, 1e4)
  expect_identical(fit$status, "complete")
  expect_equal(fit$queries, 2000)
  expect_equal(anyDuplicated(spy$pairs()), 0)
})

test_that("ten votes a member sort the Senate", {
  withr::local_seed(1)
  party <- senate109$members$party
  wrong <- replicate(50, {
    groups <- unwarned(read_once(senate109$votes, 1020))$groups
    judged <- party != "Indep" & !is.na(groups)
    count_wrong(groups[judged] == 1, party[judged] == "D") + sum(is.na(groups))
  })
  expect_lte(mean(wrong), 3.4)
})

test_that("labels of 95% confidence are right at least 93% of the time", {
  withr::local_seed(1)
  counts <- replicate(40, {
    inst <- sparse_instance(150, 40, 30, runif(30, 0.3, 1.5), theta = 0.35)
    fit <- unwarned(read_once(noisy_table(inst), 1500))
    sure <- fit$confidence >= 0.95
    c(count_wrong(fit$groups[sure], inst$groups[sure]), sum(sure))
  })
  expect_gt(sum(counts[2, ]), 2000)
  expect_lt(sum(counts[1, ]) / sum(counts[2, ]), 0.07)
})

test_that("scales change nothing, and the ranking gives each gap's direction", {
  withr::local_seed(1)
  table <- noisy_table(two_groups(numeric(8), c(4, -3, 2, 0, 0, 0, 0, 0), rep(1:2, 100)))
  scales <- 2^c(-20, 20, 0, 30, 1:4)
  plain <- withr::with_seed(1, read_once(table, 1000))
  scaled <- withr::with_seed(1, read_once(sweep(table, 2, scales, `*`), 1000))
  expect_identical(scaled$groups, plain$groups)
  expect_identical(scaled$task_ranking$task[1:3], 1:3)
  expect_equal(scaled$task_ranking$gap[1:3] / scales[1:3], c(4, -3, 2), tolerance = 0.2)
})

test_that("constant columns, empty rows and sparse tables are handled", {
  withr::local_seed(1)
  inst <- sparse_instance(200, 150, 150, 4)
  table <- 1 * (noisy_table(inst) > 2)
  table[runif(length(table)) > 0.08] <- NA
  table <- cbind(table, 7, NA)
  table[3, ] <- NA
  fit <- read_once(table)
  expect_identical(fit$status, "data_exhausted")
  expect_equal(fit$queries, sum(!is.na(table)))
  expect_identical(unname(which(is.na(fit$groups))), 3L)
  expect_lte(count_wrong(fit$groups[-3], inst$groups[-3]), 2)
  expect_equal(fit$task_ranking$separation[fit$task_ranking$task == 151], 0, tolerance = 1e-6)
  expect_equal(unname(unwarned(read_once(matrix(1, 4, 3)))$confidence), rep(0.5, 4))
})

test_that("a requested confidence stops the run early", {
  withr::local_seed(1)
  fit <- read_once(noisy_table(sparse_instance(100, 200, 150, 2)), confidence = 0.99)
  expect_identical(fit$status, "complete")
  expect_gte(min(fit$confidence), 0.99)
  expect_lt(fit$queries, 2000)
})

test_that("plain splits are found in small tables, and among many idle tasks", {
  withr::local_seed(1)
  for (shape in list(list(10, 4, 1, 100), list(8, 3, 2, 20), list(100, 20, 1, 8))) {
    exact <- replicate(20, {
      inst <- do.call(sparse_instance, c(shape, theta = 0.4))
      same_partition(read_once(noisy_table(inst)), inst)
    })
    expect_rate_at_most(sum(!exact), 20, 0.05)
  }
})

scattered_table <- function(k, n = 200, d = 20) {
  truth <- sample(rep_len(seq_len(k), n))
  list(truth = truth, data = matrix(rnorm(k * d, sd = 1.5), k)[truth, ] + rnorm(n * d))
}

test_that("method_once() is the mixture method with one read a cell", {
  bandit <- bandit_gaussian(withr::with_seed(1, sparse_instance(50, 20, 10, 2)))
  run <- function(method) withr::with_seed(1, cluster_experts(bandit, 0.05, method, 400))
  fields <- c("chances", "queries_by_task", "task_ranking")
  expect_identical(run(method_once())[fields], run(method_mixture(repeats = 1))[fields])
})

test_that("the caps are never passed, with failed queries and extensions too", {
  withr::local_seed(1)
  for (case in 1:40) {
    inst <- sparse_instance(n <- sample(4:30, 1), d <- sample(8, 1), 1, 2)
    caps <- list(rounds = sample(6, 1), per_expert = sample(30, 1), repeats = sample(12, 1))
    caps[runif(3) < 0.3] <- Inf
    answer <- gaussian_answers(inst)
    failing <- function(expert, task) replace(answer(expert, task), runif(length(task)) < 0.1, NA)
    bandit <- bandit_function(failing, n, d, missing = "retry")
    method <- do.call(method_mixture, Filter(is.finite, caps))
    fit <- silent_fit(bandit, method, budget = sample(600, 1), k = 2:sample(2:4, 1))
    first <- fit$rounds
    fit <- suppressMessages(suppressWarnings(resume_clustering(fit, bandit, 200)))
    answers <- stats::na.omit(raw_answers(fit)[c("round", "expert", "task", "value")])
    expect_lte(max(table(unique(answers$round) > first)), caps$rounds)
    expect_lte(max(fit$queries_by_expert), caps$per_expert)
    expect_lte(max(0, table(answers$expert, answers$task)), caps$repeats)
  }
  for (cap in c("rounds", "per_expert", "repeats")) {
    for (bad in list(0, 1.5, NA, "2", 1:2)) {
      expect_refusal(do.call(method_mixture, setNames(list(bad), cap)), "argument", cap)
    }
  }
})

test_that("five rounds sort workers who vary, and one round reads everyone evenly", {
  withr::local_seed(1)
  accuracy <- function() c(runif(240, 0.8, 0.95), runif(60, 0.45, 0.6))
  wrong <- replicate(60, {
    fit <- mixed(bandit_bernoulli(matrix(accuracy(), 300, 20)), 6000, rounds = 5, per_expert = 60)
    misplaced(fit, rep(1:2, c(240, 60)))
  })
  expect_lte(mean(wrong), 5)
  fit <- mixed(bandit_bernoulli(matrix(accuracy(), 300, 20)), 12000, rounds = 1)
  expect_equal(range(fit$queries_by_expert), c(40, 40))
})

test_that("it learns noise and deviations, and repeats only while that pays", {
  withr::local_seed(1)
  run <- function(sigma, tau) {
    means <- as.matrix(sparse_instance(300, 30, 30, 0.6 * sqrt(sigma^2 + tau^2)))
    spy <- spy_on(gaussian_answers(means + rnorm(9000, sd = tau), sigma))
    fit <- mixed(bandit_function(spy$f, 300, 30), 6000)
    c(colMeans(fit$task_ranking[c("sigma", "tau")]), again = mean(duplicated(spy$pairs())))
  }
  noisy <- run(2, 1)
  expect_equal(noisy[1:2], c(sigma = 2, tau = 1), tolerance = 0.25)
  expect_gt(noisy[["again"]], 0.1)
  fixed <- run(0, 1)
  expect_equal(fixed[1:2], c(sigma = 0, tau = 1), tolerance = 0.1)
  expect_lt(fixed[["again"]], 0.01)
})

test_that("repeats find groups that single reads would not", {
  withr::local_seed(1)
  inst <- sparse_instance(100, 20, 5, 0.4)
  expect_lte(misplaced(mixed(bandit_gaussian(inst), 4e4), inst$groups), 2)
})

test_that("a table of nearly all passes is sorted", {
  withr::local_seed(1)
  means <- as.matrix(two_groups(rep(0.97, 200), rep(c(0.3, 0.97), c(5, 195)), rep(1:2, 30)))
  wrong <- replicate(10, {
    misplaced(mixed(bandit_replay(matrix(rbinom(12000, 1, means), 60)), 12000), rep(1:2, 30))
  })
  expect_lte(mean(wrong), 3)
})

test_that("it picks the number of groups, and does not flag them", {
  withr::local_seed(1)
  found <- vapply(rep(2:6, 4), FUN.VALUE = logical(2), function(k) {
    fit <- mixed(bandit_replay(scattered_table(k)$data), 2000, 2:8)
    c(fit$k != k, fit$checks$one_group || fit$checks$continuum)
  })
  expect_rate_at_most(sum(found[1, ]), 20, 0.1)
  expect_rate_at_most(sum(found[2, ]), 20, 0.05)
})

test_that("the evidence for each k is shown, and one group is an answer", {
  withr::local_seed(1)
  fit <- mixed(bandit_replay(scattered_table(3)$data), 2000, 1:8)
  expect_identical(fit$k_table$k, 1:5)
  expect_identical(fit$k_table$k[fit$k_table$score == 0], fit$k)
  expect_no_match(printed(fit), "top of the range")
  expect_match(printed(cluster_experts(datasets::iris[1:4], k = 1:2)), "top of the range")
  expect_equal(ggplot2::layer_data(plot(fit, "k"))$y, fit$k_table$score)
  noise <- bandit_replay(matrix(rnorm(2000), 100))
  expect_no_warning(one <- cluster_experts(noise, method = method_once(), k = 1:4))
  expect_equal(unname(one$groups), rep(1, 100))
  expect_match(printed(one), "One group")
  expect_equal(glance(one)$expected_wrong, 0)
  expect_equal(predict(one, matrix(0, 2, 20))$group, c(1, 1))
  refused <- function() cluster_experts(noise, method = method_sequential(), k = 1:3)
  expect_refusal(refused(), "argument", "method_mixture")
})

test_that("it expects about as many wrong labels as it has, where ability varies in a group", {
  withr::local_seed(1)
  counts <- replicate(8, {
    truth <- rep(1:2, 100)
    leaning <- outer(truth - 1, sample(c(-1.2, 1.2), 40, TRUE))
    chances <- stats::plogis(rnorm(200, 2 - truth, 0.6) + leaning)
    fit <- mixed(bandit_replay(matrix(rbinom(8000, 1, chances), 200)), 5000, rounds = 4)
    expect_equal(glance(fit)$expected_wrong, sum(1 - fit$confidence[!is.na(fit$groups)]))
    expect_match(printed(fit), "Expected wrong labels")
    c(misplaced(fit, truth), glance(fit)$expected_wrong)
  })
  expect_gt(sum(counts[1, ]), 40)
  expect_lt(abs(log(sum(counts[1, ]) / sum(counts[2, ]))), log(1.6))
})

test_that("one group and a continuum draw a warning", {
  withr::local_seed(1)
  flagged <- replicate(10, mixed(bandit_replay(matrix(rnorm(4000), 200)), 4000)$checked == "failed")
  expect_rate_at_most(sum(!flagged), 10, 0.02)
  one_factor <- function(loading) outer(rnorm(500), rep(loading, 20)) + rnorm(1e4)
  warned <- function(data, pattern) {
    expect_warning(fit <- read_once(data), pattern, class = "banditclust_warning_model")
    expect_match(printed(fit), pattern)
  }
  warned(one_factor(0), "no better than one group")
  warned(one_factor(1), "continuum")
  missed <- replicate(20, !mixed(bandit_replay(one_factor(1)), 5000)$checks$continuum)
  expect_rate_at_most(sum(missed), 20, 0.1)
})

test_that("chances and profiles follow the fit's numbering of the groups", {
  withr::local_seed(1)
  table <- scattered_table(4)
  table$data[7, ] <- NA
  bandit <- bandit_replay(table$data)
  fit <- cluster_experts(bandit, method = method_mixture(), k = 4)
  expect_identical(max.col(fit$chances), unname(fit$groups))
  expect_equal(unname(rowSums(fit$chances)), replace(rep(1, 200), 7, NA))
  expect_identical(fit$confidence, apply(fit$chances, 1, max))
  expect_identical(unique(fit$profiles$task), fit$task_ranking$task)
  uniform <- cluster_experts(bandit, method = method_uniform(), k = 4, budget = 4000)
  for (one in list(fit, uniform)) {
    means <- apply(table$data, 2, tapply, one$groups, mean)
    expected <- means[cbind(one$profiles$group, one$profiles$task)]
    expect_equal(one$profiles$mean, expected, tolerance = 0.01)
    expect_equal(nrow(ggplot2::layer_data(plot(one, "groups"))), 24)
    expect_match(printed(summary(one)), "group_4")
  }
  expect_equal(nrow(ggplot2::layer_data(plot(fit, "mixture"))), 4 * 199)
  expect_refusal(plot(uniform, "mixture"), "argument", "method_mixture")
})

test_that("a mixture that is too large is refused", {
  wide <- bandit_gaussian(sparse_instance(100, 2e4, 1, 1))
  expect_refusal(cluster_experts(wide, method = method_mixture(), k = 100), "limit", "square")
})

test_that("a fit says that its caps stopped it short, and one with no answers has no figure", {
  withr::local_seed(1)
  fit <- mixed(bandit_gaussian(sparse_instance(50, 5, 5, 1)), 300, confidence = 0.99, rounds = 2)
  expect_match(printed(fit), "all its rounds.*labels are less sure")
  study <- start_study(10, 3, method = method_mixture(), budget = 200)
  for (type in c("groups", "mixture")) {
    expect_refusal(plot(study, type), "argument", "no answers")
  }
})

test_that("pure noise is taken for one group, or flagged (a rate of 60% unflagged would show)", {
  withr::local_seed(1)
  noise <- function() bandit_replay(matrix(stats::rnorm(2400), 200))
  for (k in list(2, 1:2)) {
    fits <- replicate(10, mixed(noise(), 1200, k), simplify = FALSE)
    misled <- vapply(fits, function(fit) fit$k > 1 && !fit$checks$one_group, NA)
    expect_rate_at_most(sum(misled), 10, 0.1)
  }
})
