small <- function(n = 6) bandit_gaussian(sparse_instance(n, 4, 2, 2))

test_that("an experiment has a row for each run, with the design beside it", {
  runs <- mixed_runs()
  expect_equal(nrow(runs), 4 * 2 * 6)
  expect_named(runs, c("n", "kind", run_columns(c(usual_steps, "verify")), measures, "cost"))
  expect_true(all(runs$correct[runs$method == "sequential"]))
  expect_equal(runs$queries[runs$method == "once"], 6 * runs$n[runs$method == "once"])
})

test_that("methods meet the same bandit, and replicates a new one", {
  made <- 0
  bandit <- function() {
    made <<- made + 1
    small()
  }
  twins <- list(a = method_sequential(), b = method_sequential())
  runs <- as.data.frame(run_experiment(data.frame(x = 1), bandit, twins, 20, seed = 1))
  expect_equal(made, 20)
  expect_identical(runs$queries[runs$method == "a"], runs$queries[runs$method == "b"])
  expect_gt(length(unique(runs$queries)), 10)
})

test_that("delta and budget may be design columns", {
  design <- data.frame(delta = c(0.5, 1e-9, 0.5), budget = c(1e6, 1e6, 10))
  found <- summary(run_experiment(design, small, replicates = 30, seed = 1))
  expect_gt(found$mean[2], 2 * found$mean[1])
  expect_equal(found$unfinished, c(0, 0, 30))
  expect_true(found$median[3] == 10 && found$q95[3] == 10)
  expect_identical(found$mean_completed[3], NA_real_)
})

test_that("a failing replicate is recorded and does not sink the rest", {
  bandit <- function(n) if (n == 3) stop("no {luck}") else small(n)
  expect_warning(
    experiment <- run_experiment(data.frame(n = 3:4), bandit, replicates = 2, seed = 1),
    "2 of 4 runs failed"
  )
  runs <- as.data.frame(experiment)
  expect_identical(runs$status, rep(c("failed", "complete"), each = 2))
  expect_identical(runs$message, rep(c("no {luck}", NA), each = 2))
  expect_match(printed(experiment), "Failed")
  expect_identical(summary(experiment)$exact_rate, c(0, 1))
})

test_that("the summary agrees with the runs", {
  design <- data.frame(delta = 0.5, budget = 1300)
  bandit <- function() bandit_gaussian(sparse_instance(40, 2, 2, 0.7))
  experiment <- run_experiment(design, bandit, replicates = 200, seed = 1)
  runs <- as.data.frame(experiment)
  found <- summary(experiment)
  expect_true(found$wrong > 0 && found$unfinished > 0 && found$completed > 0)
  expect_equal(found$mean, mean(runs$queries))
  expect_equal(found$se, sd(runs$queries) / sqrt(200))
  expect_equal(found$mean_completed, mean(runs$queries[runs$status == "complete"]))
  expect_equal(found$q_delta, sort(runs$queries)[100])
  expect_equal(found$mean_search + found$mean_task + found$mean_classify, found$mean)
  expect_equal(c(found$error_lower, found$error_upper), c(binom.test(found$wrong, 200)$conf.int))
})

test_that("a given seed leaves R's generator alone", {
  withr::local_seed(1)
  before <- .Random.seed
  run_experiment(data.frame(n = 4), small, replicates = 2, seed = 5)
  expect_identical(.Random.seed, before)
})

test_that("progress goes through progressr", {
  withr::local_options(progressr.enable = TRUE)
  steps <- 0
  progressr::with_progress(
    withCallingHandlers(
      run_experiment(data.frame(n = 4), small, replicates = 7, seed = 1),
      progression = function(p) steps <<- steps + (p$type == "update") * p$amount
    ),
    handlers = progressr::handler_void()
  )
  expect_equal(steps, 7)
})

test_that("bad experiments are refused before they start", {
  design <- data.frame(n = 4)
  expect_refusal(run_experiment(list(n = 4), small), "argument", "design")
  expect_refusal(run_experiment(design, small()), "argument", "function")
  expect_refusal(run_experiment(design, function(m) small(m)), "argument", "no such column")
  expect_refusal(run_experiment(data.frame(delta = 2), small), "argument", "delta")
  expect_refusal(run_experiment(data.frame(method = 1), small), "argument", "Rename")
  expect_refusal(run_experiment(design, small, method_uniform()), "argument", "budget")
  expect_refusal(run_experiment(design, small, list(mean)), "argument", "method_function")
  expect_message(run_experiment(data.frame(k = 3), small, replicates = 1, seed = 1), "2 groups")
  expect_refusal(run_experiment(design, small, replicates = 1e9), "limit")
})

test_that("each run has its measures, and an unfinished one is no success", {
  bandit <- function() bandit_gaussian(two_groups(0, 1, rep(1:2, each = 4)))
  giving <- function(labels) method_function(function(query, n, d) labels)
  methods <- list(
    exact = giving(rep(2:1, each = 4)),
    near = giving(c(1, 1, 1, 2, 2, 2, 2, NA)),
    starved = method_sequential()
  )
  experiment <- run_experiment(data.frame(x = 1), bandit, methods, 20, budget = 5, seed = 1)
  found <- summary(experiment)
  expect_equal(found$exact_rate, c(1, 0, 0))
  expect_equal(c(found$exact_lower[3], found$exact_upper[3]), c(binom.test(0, 20)$conf.int))
  expect_equal(found$mean_misplaced, c(0, 1, 0))
  expect_equal(found$mean_undecided, c(0, 1, 8))
  # Of 28 pairs, 12 are together in truth, 9 in the labels, and 6 in both.
  expect_equal(found$mean_ari, c(1, (6 - 108 / 28) / (10.5 - 108 / 28), 0))
  short <- summary(experiment, short = TRUE)
  expect_named(short, c("Method", "Exact (%)", "Queries", "Misplaced", "Undecided", "ARI"))
  expect_identical(short$`Exact (%)`[3], "0.0 [0.0, 16.8]")

  experiment$runs[measures] <- NULL
  expect_equal(summary(experiment)$mean_ari, c(1, NA, NA))
})

test_that("a design keeps a column that is named like a measure", {
  experiment <- run_experiment(data.frame(ari = 7, exact_rate = 8), small, replicates = 2, seed = 1)
  expect_equal(
    as.data.frame(experiment)[1, c("design_ari", "ari")],
    data.frame(design_ari = 7, ari = 1)
  )
  expect_equal(summary(experiment)$design_exact_rate, 8)
})

test_that("a method's own budget comes before the design's, and that before the common one", {
  methods <- list(a = method_uniform(), b = method_uniform())
  spent <- function(design, budget) {
    summary(run_experiment(design, small, methods, 2, budget = budget, seed = 1))$mean
  }
  plain <- data.frame(n = 6)
  expect_equal(spent(plain, c(b = 48, a = 24)), c(24, 48))
  expect_equal(spent(plain, list(96, b = 48)), c(96, 48))
  expect_equal(spent(data.frame(budget = 72), c(96, b = 48)), c(72, 48))
  expect_message(expect_equal(spent(plain, c(total = 24)), c(24, 24)), "No method is named")
  for (bad in list(c(a = 24), c(24, 48), c(a = 24, c = 24), c(a = 1, b = 0), "24", numeric())) {
    expect_refusal(spent(plain, bad), "argument", "budget")
  }
})

test_that("run_again() gives the fit of any run, and leaves R's generator alone", {
  withr::local_seed(1)
  design <- expand.grid(n = c(5, 9), kind = c("simulated", "function"))
  own <- method_function(function(query, n, d) query(1:n, sample(d, 1), sample(9, 1)) > 1, "own")
  methods <- list(method_sequential(), method_mixture(), own)
  experiment <- run_experiment(design, mixed_factory, methods, 2, budget = c(2000, mixture = 60))
  before <- .Random.seed
  for (run in split(experiment$runs, seq_len(24))) {
    fit <- expect_silent(unwarned(run_again(experiment, run$row, run$replicate, run$method)))
    expect_equal(c(fit$queries, fit$rounds), c(run$queries, run$rounds))
    expect_identical(same_partition(unname(fit$groups), fit$truth), run$correct)
  }
  expect_identical(.Random.seed, before)
  expect_refusal(run_again(experiment, 5), "argument", "row")
  expect_refusal(run_again(experiment, 1, 3), "argument", "replicate")
  expect_refusal(run_again(experiment, 1, 1, "other"), "argument", "method")

  size <- 6
  experiment <- run_experiment(data.frame(x = 1), function() small(size), replicates = 1)
  size <- 30
  expect_warning(run_again(experiment), "differs", class = "banditclust_warning")
})

test_that("a summary can have the methods as columns, and shows a method's own budget", {
  experiment <- run_experiment(
    data.frame(n = 6, budget = c(100, 400)),
    small,
    list(method_sequential(), even = method_uniform()),
    replicates = 5,
    budget = c(sequential = 1e4),
    seed = 1
  )
  short <- summary(experiment, short = TRUE)
  expect_equal(short$`Own budget`, rep(c("10,000", ""), 2))
  expect_equal(summary(experiment)$own_budget, rep(c(1e4, NA), 2))
  wide <- summary(experiment, wide = TRUE)
  expect_named(wide, c("budget", "Figure", "sequential (budget 10,000)", "even"))
  expect_equal(wide$budget, rep(c(100, 400), each = 2))
  expect_equal(wide$even[wide$Figure == "Queries"], short$Queries[short$Method == "even"])
  expect_equal(summary(experiment, wide = "ari")$even, short$ARI[short$Method == "even"])
  expect_refusal(summary(experiment, wide = "speed"), "argument", "wide")

  expect_identical(tidy(experiment, level = 0.8), summary(experiment, level = 0.8))
  expect_equal(
    unlist(glance(experiment)[c("settings", "runs", "queries")]),
    c(settings = 2, runs = 20, queries = sum(as.data.frame(experiment)$queries))
  )
})
