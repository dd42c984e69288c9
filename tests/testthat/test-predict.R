test_that("80 senators predict the other 22", {
  withr::local_seed(1)
  republican <- senate109$members$party == "R"
  wrong <- replicate(20, {
    known <- sample(102, 80)
    fit <- silent_fit(bandit_replay(senate109$votes[known, ]), method_once(), budget = 800)
    theirs <- which.max(tapply(republican[known], fit$groups, mean))
    sum((predict(fit, senate109$votes[-known, ])$group == theirs) != republican[-known])
  })
  expect_lte(mean(wrong), 2)
})

test_that("a fit's own answers, repeats and all, get about the fit's own chances", {
  withr::local_seed(1)
  inst <- many_groups(rbind(c(0, 0, 0), c(1, 0, 1), c(0, 1, 1)), rep(1:3, 200))
  answer <- function(expert, task) {
    value <- gaussian_answers(inst, 0.7)(expert, task)
    ifelse(task == 3, value > 0.5, 100 + 10 * value)
  }
  fit <- silent_fit(bandit_function(answer, 600, 3), method_mixture(), budget = 6000, k = 3)
  found <- predict(fit, raw_answers(fit))
  found <- found[order(found$expert), ]
  expect_gt(mean(found$group == fit$groups), 0.98)
  expect_lt(mean(abs(found$confidence - fit$confidence)), 0.01)
})

test_that("tasks are matched by id, and cells may be missing", {
  withr::local_seed(1)
  fit <- cluster_experts(bandit_replay(iris[1:4]), method = method_once(), k = 3)
  flowers <- iris[c(1, 51, 101), 1:4]
  expect_identical(predict(fit, flowers[4:1]), predict(fit, flowers))
  flowers[1, ] <- NA
  flowers[2, 1:2] <- NA
  expect_message(found <- predict(fit, cbind(flowers, Stem = 1)), "Stem")
  expect_identical(found$group, c(NA, 2L, 3L))
  expect_identical(is.na(found$confidence), c(TRUE, FALSE, FALSE))
  expect_refusal(predict(fit, cbind(a = 1:2)), "data", "none of the fit's tasks")
  expect_warning(predict(fit, cbind(Petal.Width = 999)), "999", class = "banditclust_warning_wild")
  expect_refusal(predict(fit, 1:4), "argument", "newdata")
})

test_that("other fits say what to use, and a stopped fit without a model gets one", {
  withr::local_seed(1)
  expect_refusal(predict(cluster_experts(fixture_simulation()), iris), "argument", "add_experts")
  fit <- cluster_experts(bandit_replay(senate109$votes), method = method_once(), budget = 1020)
  bare <- fit
  bare$model <- NULL
  expect_identical(predict(bare, senate109$votes), predict(fit, senate109$votes))
  bare$resume <- NULL
  expect_refusal(predict(bare, senate109$votes), "argument", "kept no model")
})
