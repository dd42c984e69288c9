# Three kinds of expert, and last a fourth kind's only one.
kinds <- c(rep(1:3, 22), 4)
kind_means <- function() matrix(stats::rnorm(4 * 20, sd = 1.5), 4)[kinds, ]

test_that("newcomers join a mixture's groups, and a stranger is named", {
  withr::local_seed(1)
  runs <- replicate(10, {
    means <- kind_means()
    fit <- mixed(bandit_gaussian(means[1:60, ]), 900, 3, rounds = 4)
    more <- unwarned(add_experts(fit, bandit_gaussian(means), 300))
    expect_lte(more$queries, 1200)
    expect_identical(more$groups[1:60], fit$groups)
    expect_false(anyNA(more$guess))
    c(
      missed = !67 %in% more$checks$misfits || !is.na(more$groups[[67]]),
      wrong = sum(!(more$groups[61:66] == more$groups[1:6]) %in% TRUE)
    )
  })
  expect_rate_at_most(sum(runs["missed", ]), 10, 0.05)
  expect_rate_at_most(sum(runs["wrong", ]), 60, 0.02)
})

test_that("a study takes newcomers at any time, and warns of a stranger", {
  withr::local_seed(1)
  answer <- gaussian_answers(kind_means() * ifelse(kinds == 4, 2, 1))
  start <- start_study(60, 20, method = method_mixture(rounds = 4), budget = 900, k = 3)
  ended <- finish_study(start, answer)
  for (study in list(start, ended)) {
    study <- finish_study(study_extend(add_experts(study, 61:67), 300), answer)
    expect_warning(fit <- study_result(study), "67", class = "banditclust_warning_model")
    expect_true(same_partition(fit$groups[1:66], kinds[1:66]))
  }
  expect_identical(fit$groups[1:60], study_result(ended)$groups)
})

test_that("a study mostly names a stranger who is no further off than the groups are", {
  withr::local_seed(1)
  missed <- replicate(10, {
    answer <- gaussian_answers(kind_means())
    start <- start_study(60, 20, method = method_mixture(rounds = 4), budget = 900, k = 3)
    vapply(list(start, finish_study(start, answer)), FUN.VALUE = NA, function(study) {
      study <- finish_study(study_extend(add_experts(study, 61:67), 300), answer)
      !67 %in% unwarned(study_result(study))$checks$misfits
    })
  })
  expect_rate_at_most(sum(missed[1, ]), 10, 0.15)
  expect_rate_at_most(sum(missed[2, ]), 10, 0.15)
})

test_that("predict() does not force a stranger into a group", {
  withr::local_seed(1)
  data <- kind_means() + stats::rnorm(67 * 20)
  predicted <- predict(mixed(bandit_replay(data[1:60, ]), 1200, 3), data[61:67, ])
  expect_identical(predicted$fits, 1:7 < 7)
  expect_identical(is.na(predicted$group), 1:7 == 7)
  expect_false(anyNA(predicted$guess))
})

test_that("a newcomer who differs only on the tasks where the groups do is followed up", {
  withr::local_seed(1)
  misfits <- replicate(12, simplify = FALSE, {
    hard <- rep(rnorm(60, 0.7), each = 4) + rnorm(240, sd = 1.3)
    chances <- cbind(matrix(plogis(hard), 4), matrix(0.97, 4, 140))[c(rep(1:3, 15), 4), ]
    founders <- bandit_bernoulli(chances[1:42, ])
    fit <- silent_fit(founders, method_mixture(rounds = 6), k = 3, budget = 6000)
    suppressWarnings(add_experts(fit, bandit_bernoulli(chances), 1000))$checks$misfits
  })
  expect_gte(sum(unlist(misfits) == 46), qbinom(0.01, 12, 0.85))
  expect_lte(sum(unlist(misfits) != 46), qbinom(0.99, 12 * 45, 0.002))
})
