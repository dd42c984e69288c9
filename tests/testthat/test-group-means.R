test_that("every method's group means are near the true ones, in the same columns", {
  withr::local_seed(1)
  inst <- two_groups(rep(c(0.1, 0.8), 30), rep(c(0.9, 0.2), 30), rep(1:2, 20))
  ask <- function(expert, task) {
    5 + 10 * (runif(length(expert)) < as.matrix(inst)[cbind(expert, task)])
  }
  bandit <- bandit_function(ask, 40, 60, bounds = c(5, 15))
  tables <- lapply(c(all_methods, list(method_nearest())), function(method) {
    fit <- silent_fit(bandit, method, budget = if (method$name == "three_step") 1e6 else 6000)
    means <- tidy(fit, "groups")
    truth <- 5 + 10 * as.matrix(inst)[cbind(match(means$group, fit$groups), means$task)]
    expect_setequal(means$group, 1:2)
    expect_lt(weighted.mean(abs(means$mean - truth), means$n), 1)
    expect_true(all(means$lower <= truth & truth <= means$upper, na.rm = TRUE))
    means
  })
  expect_false(anyNA(tables$sequential$lower))
  expect_s3_class(do.call(rbind, tables), "data.frame")
  own <- cluster_experts(bandit, 0.05, method_function(function(query, n, d) inst$groups), 9)
  expect_identical(tidy(own, "groups"), tables$sequential[0, ])
  expect_refusal(tidy(own, "tasks"), "argument", "groups")
})

test_that("a categorical task has the share of its most telling option", {
  withr::local_seed(1)
  replies <- rbind(rep("yes", 200), rep("no", 200))[rep(1:2, 8), ]
  for (method in list(method_once(), method_nearest())) {
    fit <- cluster_experts(replies, method = method, categorical = TRUE)
    means <- tidy(fit, "groups")
    expect_equal(means$mean, 1 * (means$option == c("yes", "no")[means$group]), tolerance = 0.01)
  }
})
