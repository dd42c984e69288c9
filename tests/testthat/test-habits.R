flowers <- function(...) withr::with_seed(1, cluster_experts(..., k = 3))

test_that("a data frame or a matrix is a recorded table, which is read once by default", {
  expected <- flowers(bandit_replay(iris[1:4]), method = method_once())
  expect_identical(flowers(iris[1:4]), expected)
  expect_identical(flowers(bandit_replay(iris[1:4])), expected)
  expect_identical(flowers(as.matrix(iris[1:4]))$chances, expected$chances)
  expect_identical(flowers(tibble::as_tibble(iris[1:4]))$chances, expected$chances)
  expect_equal(
    glance(flowers(iris[1:4], method = method_uniform(), budget = 600))$method,
    "uniform"
  )
  expect_refusal(cluster_experts(1:10), "argument", "a data frame, a matrix or a bandit")
  expect_refusal(cluster_experts(), "argument", "missing")
})

test_that("a table that needs options says which function takes them", {
  expect_message(expect_message(flowers(iris), "Species"), "bandit_replay")
  words <- data.frame(q1 = c("a", "b", "a"), q2 = c("x", "x", "y"))
  expect_refusal(cluster_experts(words), "data", "bandit_replay.*categorical")
})

test_that("a data frame's columns may be categorical, and amounts among them are pointed out", {
  expected <- flowers(bandit_replay(iris, categorical = "Species"), method = method_once())
  expect_identical(flowers(iris, categorical = "Species"), expected)
  expect_identical(flowers(bandit_replay(iris, categorical = "Species")), expected)
  expect_warning(bandit_replay(iris, categorical = TRUE), "Sepal.Length.*no order")
  expect_refusal(flowers(bandit_replay(iris[1:4]), categorical = TRUE), "argument", "to the bandit")
  expect_refusal(add_experts(expected, "new"), "argument", "not just ids")
})

test_that("a table also serves to resume, add experts, audit and compare", {
  withr::local_seed(1)
  short <- unwarned(cluster_experts(iris[1:140, 1:4], k = 3, budget = 300))
  fit <- resume_clustering(short, iris[1:140, 1:4], 260)
  expect_equal(fit$queries, 560)
  expect_equal(add_experts(fit, iris[1:4])$added, 141:150)
  expect_s3_class(audit_groups(fit, iris[1:4], 500), "banditclust_audit")
  bandit <- function() list(bandit = iris[1:4], truth = iris$Species)
  runs <- run_experiment(data.frame(x = 1), bandit, method_once(), 2, k = 3)
  expect_gt(summary(runs)$mean_ari, 0.8)
})

test_that("every fit has the same columns, of the same types", {
  withr::local_seed(1)
  two <- bandit_gaussian(two_groups(c(0, 0), c(3, 3), rep(1:2, 10)))
  fits <- lapply(all_methods, function(method) silent_fit(two, method, budget = 2e4))
  fits$four <- cluster_experts(bandit_gaussian(many_groups(3 * diag(4), rep(1:4, 5))), k = 4)
  fits$stopped <- cluster_experts(two, budget = 2)
  fits$own <- cluster_experts(two, method = method_function(function(query, n, d) 1:n %% 2))
  fits$study <- start_study(20, 2, sigma = 1, budget = 100, prices = 1:2, known = c(`1` = "a"))
  for (as_frame in list(glance, tidy, augment, predict)) {
    types <- lapply(fits, function(fit) vapply(as_frame(fit), typeof, ""))
    expect_length(unique(types), 1)
  }
  twelve <- cluster_experts(bandit_gaussian(many_groups(5 * diag(12), rep(1:12, 2))), k = 12)
  expect_named(glance(twelve), names(glance(fits$four)))
})

test_that("fitted() and predict() give a fit's own labels", {
  withr::local_seed(1)
  bandit <- bandit_gaussian(two_groups(0, 1, rep(1:2, 50)))
  fit <- cluster_experts(bandit, budget = 1500, known = c(`1` = "low"))
  expect_true(anyNA(fit$groups) && !all(is.na(fit$groups)))
  expect_identical(fitted(fit), fit$groups)
  expect_equal(predict(fit)$group, unname(fit$groups))
  expect_equal(predict(fit)$fits, ifelse(is.na(unname(fit$groups)), NA, TRUE))
  fit <- flowers(iris[1:4])
  expect_named(predict(fit), names(predict(fit, iris[1:4])))
  fit$checks$misfits <- 7L
  expect_equal(which(!predict(fit)$fits), 7)
})

test_that("prints do not pass off a default as a setting, or a mixture's labels as decided", {
  expect_equal(printed(method_once()), "Method: read-once method")
  expect_match(printed(method_once(0.9)), "confidence = 0.9")
  withr::local_seed(1)
  study <- start_study(10, 4, method = method_mixture(rounds = 3), budget = 200)
  owed <- study_ask(study)
  answers <- owed[rep(seq_len(nrow(owed)), owed$n), c("expert", "task")]
  study <- study_tell(
    study,
    cbind(answers, value = stats::rnorm(nrow(answers), answers$expert %% 2))
  )
  expect_match(printed(study), "Provisional labels: [0-9]+ of 10")
})

test_that("messages say whether a budget is a total or an addition", {
  withr::local_seed(1)
  bandit <- function(n) bandit_function(function(expert, task) 9 * (expert %% 2), n, 2, sigma = 1)
  expect_refusal(cluster_experts(bandit(6)), "argument", "in all")
  fit <- silent_fit(bandit(6), budget = 500)
  expect_refusal(add_experts(fit, bandit(8)), "argument", paste("addition.*fit's", fit$queries))
  expect_match(printed(unwarned(cluster_experts(iris[1:4], budget = 300))), "an extra_budget")
})

test_that("common slips are met with the remedy", {
  expect_refusal(cluster_experts(iris[1:4], 3), "argument", "k = 3")
  expect_refusal(cluster_experts(iris[1:4], known = c(x = "a")), "argument", "and 145 more")
  expect_match(printed(silent_fit(fixture_simulation(), budget = 2)), "no_split.*extra_budget")
})

test_that("a study's default method suits its tasks", {
  expect_equal(start_study(5, 3, categorical = TRUE, budget = 100)$plan$method, method_nearest())
  expect_equal(start_study(5, 3, 1, method = NULL, budget = 100)$plan$method, method_sequential())
})
