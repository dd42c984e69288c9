inst <- two_groups(c(0, 0, 0), c(0, 1, 0), rep(1:2, 10))

# A bandit whose function does `instead` on its call number `when`.
troubled <- function(when, instead, ...) {
  calls <- 0
  spy <- spy_on(gaussian_answers(inst))
  f <- function(expert, task) {
    calls <<- calls + 1
    if (calls == when) instead(expert) else spy$f(expert, task)
  }
  list(bandit = bandit_function(f, 20, 3, sigma = 1, ...), spy = spy)
}

test_that("the function gets the user's ids, in chunks of bounded size", {
  withr::local_seed(1)
  spy <- spy_on(function(expert, task) rnorm(length(expert), expert == "q"))
  bandit <- bandit_function(spy$f, c("p", "q", "r"), c("u", "v"), sigma = 1, chunk_size = 50)
  fit <- cluster_experts(bandit, method = method_uniform(), budget = 600)
  expect_equal(vapply(spy$calls, nrow, 1), rep(50, 12))
  expect_setequal(spy$pairs(), c("p", "q", "r", "u", "v"))
  expect_identical(fit$groups, c(p = 1L, q = 2L, r = 1L))
})

test_that("unusable answers give classed errors", {
  run <- function(f, ...) cluster_experts(bandit_function(f, 4, 2, 1, ...), budget = 100)
  expect_refusal(run(function(e, t) 1), "callback", "one number for each pair")
  expect_refusal(run(function(e, t) as.character(e)), "callback", "one number for each pair")
  expect_refusal(run(function(e, t) factor(e)), "callback")
  expect_refusal(run(function(e, t) e / 0), "callback", "Inf")
  expect_refusal(run(function(e, t) e * NaN), "callback", "NaN")
  expect_refusal(run(function(e, t) e + 1, bounds = 0:1), "callback", "from 0 to 1")
})

test_that("bad function bandits are refused", {
  f <- function(expert, task) expert
  expect_refusal(bandit_function(function(x) x, 3, 3), "argument", "two arguments")
  expect_refusal(bandit_function(f, 0, 3), "argument", "experts")
  expect_refusal(bandit_function(f, c("a", "a"), 3), "argument", "repeats")
  expect_refusal(bandit_function(f, 3, 3, bounds = c(1, 0)), "argument", "bounds")
  expect_refusal(cluster_experts(bandit_function(f, 3, 3), budget = 9), "argument", "sigma")
  expect_refusal(cluster_experts(bandit_function(f, 3, 3, 1)), "argument", "budget")
  expect_equal(bandit_function(f, 3, 2, bounds = c(1, 5))$sigma, c(2, 2))
})

test_that("a failure or an interrupt loses nothing, and the run resumes as if unbroken", {
  withr::local_seed(1)
  unbroken <- cluster_experts(troubled(0, NULL, chunk_size = 7)$bandit, budget = 1e5)
  stops <- list(
    banditclust_error_callback = function(expert) stop("service {down}"),
    banditclust_interrupt = function(expert) rlang::interrupt()
  )
  for (class in names(stops)) {
    set.seed(1)
    source <- troubled(60, stops[[class]], chunk_size = 7)
    problem <- tryCatch(cluster_experts(source$bandit, budget = 1e5), condition = identity)
    expect_s3_class(problem, class)
    expect_equal(nrow(problem$observations), nrow(source$spy$pairs()))
    expect_equal(problem$fit$queries, nrow(source$spy$pairs()))
    expect_identical(problem$fit$status, "in_progress")
    expect_identical(rescued_fit(), problem$fit)
    resumed <- resume_clustering(problem$fit, source$bandit)
    expect_identical(tidy(resumed), tidy(unbroken))
    expect_equal(resumed$queries, nrow(source$spy$pairs()))
  }
})

test_that("the good values beside a bad one are kept", {
  withr::local_seed(1)
  source <- troubled(1, function(expert) c(Inf, numeric(length(expert) - 1)))
  problem <- expect_refusal(cluster_experts(source$bandit, budget = 1e5), "callback")
  expect_equal(problem$rejected$value, Inf)
  expect_equal(problem$observations$value, numeric(problem$fit$queries))
  expect_gt(problem$fit$queries, 0)
})

test_that("resuming refuses another bandit or an edited fit", {
  withr::local_seed(1)
  fit <- cluster_experts(function_bandit(inst), budget = 50)
  expect_refusal(resume_clustering(fit, bandit_gaussian(inst), 10), "argument", "not the one")
  expect_refusal(resume_clustering(fit, function_bandit(inst), -1), "argument", "extra_budget")
  fit$resume$state$method.phase <- 99
  expect_refusal(resume_clustering(fit, function_bandit(inst), 10), "state")
})

test_that("arguments named in the other order get what their names say", {
  bandit <- bandit_function(function(task, expert) 10 * expert + task, 3, 3)
  expect_equal(query_bandit(bandit, 2, 3), 23)
})

test_that("values that come back sorted by name are refused", {
  by_name <- function(expert, task) tapply(nchar(expert), expert, mean)
  bandit <- bandit_function(by_name, c("ccc", "a"), 1)
  expect_refusal(query_bandit(bandit, c("ccc", "a"), 1), "callback", "another order")
  expect_equal(query_bandit(bandit, c("a", "ccc"), 1), c(1, 3))
})
