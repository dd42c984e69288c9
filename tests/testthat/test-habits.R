flowers <- function(...) withr::with_seed(1, cluster_experts(..., k = 3))

test_that("a data frame or a matrix is a recorded table, which is read once by default", {
  expected <- flowers(bandit_replay(iris[1:4]), method = method_once())
  expect_identical(flowers(iris[1:4]), expected)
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
  expect_refusal(cluster_experts(words), "data", "categorical.*bandit_replay")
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
