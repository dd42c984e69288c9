inst <- two_groups(c(0.1, 0.5), c(0.9, 0.5), rep(2:1, 6))
means <- as.matrix(inst)

by_first_task <- function(query, n, d, budget, ...) {
  query(1, d)
  found <- query(seq_len(n), 1, times = (budget - 1) %/% n)
  ifelse(found > mean(range(found, na.rm = TRUE)), "high", "low")
}

run_own <- function(f, bandit = bandit_gaussian(inst, 0.2), budget = 601, ...) {
  cluster_experts(bandit, method = method_function(f, "own"), budget = budget, ...)
}

test_that("a method of your own runs on every bandit, and is counted", {
  withr::local_seed(1)
  spy <- spy_on(gaussian_answers(inst, 0.2))
  bandits <- list(
    bandit_gaussian(inst, 0.2),
    bandit_bernoulli(inst),
    bandit_uniform(means, 0.3),
    bandit_replay(means),
    bandit_function(spy$f, 12, 2)
  )
  for (bandit in bandits) {
    fit <- cluster_experts(bandit, method = method_function(by_first_task), budget = 601)
    expect_identical(unname(fit$groups), rep(1:2, 6))
    expect_equal(unname(c(fit$queries, fit$rounds, fit$queries_by_task)), c(601, 2, 600, 1))
    expect_identical(
      glance(fit)[1:3],
      data.frame(method = "by_first_task", status = "complete", guaranteed = FALSE)
    )
    expect_match(printed(summary(fit)), "method \"by_first_task\".*No guarantee")
    expect_s3_class(ggplot2::ggplot_build(plot(fit)), "ggplot_built")
  }
  expect_equal(c(nrow(spy$pairs()), nrow(raw_answers(fit))), c(601, 601))
})

test_that("it gets the problem, raw means, and NA for a missing cell", {
  seen <- NULL
  looking <- function(query, n, d, ...) {
    seen <<- list(n, d, list(...), query(c(1, 2, 2), c(1, 1, 2), c(1, 3, 9)), query(integer(), 1))
    c(3, NA, 1, rep(2, 9))
  }
  fit <- run_own(looking, bandit_replay(replace(means, 14, NA), sigma = 5), 4, delta = 0.2)
  problem <- list(delta = 0.2, budget = 4, k = 2, sigma = c(5, 5))
  expect_equal(seen, list(12, 2, problem, c(0.9, 0.1, NA), double()))
  expect_identical(unname(fit$groups[1:4]), c(1L, NA, 2L, 3L))
  expect_equal(
    fit[c("status", "queries", "rounds")],
    list(status = "undecided", queries = 4, rounds = 1)
  )
})

test_that("the budget is enforced, and may be caught", {
  greedy <- function(query, n, d) {
    repeat {
      query(1:2, 1, 100)
    }
  }
  fit <- run_own(greedy)
  expect_equal(fit[c("status", "queries")], list(status = "budget_spent", queries = 600))
  expect_true(all(is.na(fit$groups)))
  careful <- function(query, n, d) {
    tryCatch(greedy(query), banditclust_error_budget = function(problem) seq_len(n) %% 2)
  }
  expect_true(same_partition(run_own(careful), inst))
})

test_that("it is seeded, and cannot come upon the true means", {
  guessing <- function(query, n, d) sample(2, n, TRUE)
  expect_identical(withr::with_seed(1, run_own(guessing)), withr::with_seed(1, run_own(guessing)))
  expect_false(identical(
    withr::with_seed(1, run_own(guessing))$groups,
    withr::with_seed(2, run_own(guessing))$groups
  ))
  held <- NULL
  run_own(function(query, n, d) {
    held <<- c(as.list(environment(query)), as.list(environment(environment(query)$ask)))
    rep(1, n)
  })
  expect_false(any(vapply(held, is.list, NA)))
})

test_that("its faults give clear messages, and keep the paid answers", {
  refused <- function(f, pattern) expect_refusal(run_own(f), "callback", pattern)
  refused(function(query, ...) query(13, 1), "`expert` must be whole numbers from 1 to 12, not 13")
  refused(function(query, ...) query(1, c(1, NA)), "`task` must be .* not NA")
  refused(function(query, ...) query("a", 1), "`expert` must be")
  refused(function(query, ...) query(1, 1, 0.5), "`times` must be")
  refused(function(query, ...) query(1:3, 1:2), "lengths 3, 2")
  refused(function(query, ...) 1:3, "returned 1, 2, 3 for 12 experts")
  refused(function(query, ...) stop("no {idea}"), "The method failed.*no \\{idea\\}")
  failing <- function(query, ...) stop(query(1:3, 1))
  expect_equal(
    nrow(expect_refusal(run_own(failing, function_bandit(inst)), "callback")$observations),
    3
  )
  down <- bandit_function(function(expert, task) stop("down"), 12, 2)
  expect_refusal(
    run_own(function(query, n, d) rep(class(try(query(1, 1))), n), down),
    "callback",
    "down"
  )
  expect_refusal(method_function(function(query) 1), "argument", "`query`, `n` and `d`")
})

test_that("what needs a stored state refuses it, and says why", {
  own <- method_function(by_first_task)
  expect_refusal(
    start_study(4, 2, method = own, budget = 9),
    "argument",
    "live study.*saved between rounds"
  )
  expect_refusal(
    run_own(by_first_task, function_bandit(inst), checkpoint = tempfile()),
    "argument",
    "checkpoint"
  )
  short <- run_own(function(query, ...) query(1, 1, 1e6))
  expect_refusal(resume_clustering(short, bandit_gaussian(inst, 0.2), 9), "argument", "resumed")
  expect_refusal(budget_forecast(inst, method = own), "argument", "forecast")
})

own_experiment <- function(...) {
  methods <- list(
    method_sequential(),
    method_function(
      function(query, n, d) if (n == 5) stop("odd") else query(1:n, 1, 9) + stats::runif(1) > 2,
      "mine"
    )
  )
  bandit <- function(n) bandit_gaussian(sparse_instance(n, 1, 1, 3))
  run_experiment(data.frame(n = 4:5), bandit, methods, 5, seed = 1, ...)
}
environment(own_experiment) <- globalenv()

test_that("in an experiment it has its name, and a failure fails that run only", {
  expect_warning(experiment <- own_experiment(), "5 of 20 runs failed")
  found <- summary(experiment)
  expect_identical(found$method, rep(c("sequential", "mine"), 2))
  expect_equal(found$failed, c(0, 0, 0, 5))
  expect_equal(found$mean[2], 36)
  expect_identical(levels(plot(experiment)$data$method), c("sequential", "mine"))
  skip_on_cran()
  withr::defer(future::plan("sequential"))
  future::plan("multisession", workers = 2)
  expect_identical(suppressWarnings(own_experiment())$runs, experiment$runs)
})

test_that("a checkpoint knows the method's code and what it reads", {
  folder <- withr::local_tempdir()
  cfg <- list2env(list(times = 2))
  run <- function(f) {
    bandit <- function() bandit_gaussian(sparse_instance(4, 1, 1, 3))
    suppressMessages(run_experiment(
      data.frame(x = 1),
      bandit,
      method_function(f),
      2,
      checkpoint = folder
    ))
  }
  reading <- function(query, n, d) query(1:n, 1, cfg$times) > 1
  expect_identical(run(reading), run(reading))
  expect_refusal(run(function(query, n, d) rep(1, n)), "checkpoint", "methods")
  cfg$times <- 3
  expect_refusal(run(reading), "checkpoint", "another experiment")
})

test_that("progress counts the queries made before it first shows", {
  bandit <- bandit_gaussian(two_groups(0, 1, 1:2))
  plan <- new_plan(bandit, method_function(function(...) 1:2), 0.05, 100, 2)
  showing <- FALSE
  shown <- NULL
  with_run(bandit, plan, NULL, function(run, setup) {
    ask <- new_asker(run, NULL, function(queries) if (showing) shown <<- queries)
    ask(1, 1, 5)
    showing <<- TRUE
    ask(2, 1, 2)
  })
  expect_equal(shown, 7)
})

test_that("a method that sets the seed does not fix a simulating function's answers", {
  seen <- NULL
  own <- method_function(function(query, n, d) {
    set.seed(1)
    first <- query(1, 1)
    set.seed(1)
    seen <<- c(seen, first, query(1, 1), stats::runif(1))
    seq_len(n)
  })
  bandit <- function() bandit_function(function(expert, task) stats::rnorm(length(expert)), 2, 1)
  run_experiment(data.frame(budget = 9), bandit, own, replicates = 10, seed = 1)
  withr::with_seed(1, replicate(2, cluster_experts(bandit(), method = own, budget = 9)))
  seen <- matrix(seen, 3)
  expect_length(unique(c(seen[1:2, ])), 24)
  expect_identical(unique(seen[3, ]), withr::with_seed(1, stats::runif(1)))
})
