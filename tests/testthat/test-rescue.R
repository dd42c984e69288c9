inst <- two_groups(c(0, 0, 0), c(0, 2, 0), rep(1:2, 10))

# A bandit whose function calls `trouble()` ahead of its call number `when`.
bandit_with <- function(trouble, when = 9, sd = 1, ...) {
  calls <- 0
  answer <- gaussian_answers(inst, sd)
  f <- function(expert, task) {
    if ((calls <<- calls + 1) == when) {
      trouble()
    }
    answer(expert, task)
  }
  bandit_function(f, 20, 3, sigma = 1, ...)
}

test_that("the fit so far survives every way of leaving the call", {
  unbroken <- withr::with_seed(1, cluster_experts(bandit_with(list), budget = 1e5))
  ways <- list(
    function(run) tryCatch(run(function() warning("slow")), warning = identity),
    function(run) withRestarts(run(function() invokeRestart("leave")), leave = list),
    function(run) callCC(function(leave) run(function() leave(NULL))),
    function(run) tryCatch(run(function() message("note")), message = identity)
  )
  for (leave in ways) {
    withr::local_seed(1)
    last_stop$fit <- NULL
    leave(function(trouble) cluster_experts(bandit_with(trouble), budget = 1e5))
    expect_equal(rescued_fit()$rounds, 8)
    expect_identical(
      resume_clustering(rescued_fit(), bandit_with(list))$evidence,
      unbroken$evidence
    )
  }
})

test_that("a finished fit survives its own warning, caught or made an error", {
  withr::local_seed(1)
  last_stop$fit <- NULL
  tryCatch(cluster_experts(bandit_with(list, sd = 3), budget = 1e5), warning = identity)
  expect_identical(rescued_fit()$status, "complete")
  status <- in_limited_process("true", job = function() {
    options(warn = 2)
    set.seed(1)
    f <- function(expert, task) stats::rnorm(length(expert), 2 * (expert %% 2), 3)
    try(cluster_experts(bandit_function(f, 20, 3, sigma = 1), budget = 1e5), silent = TRUE)
    rescued_fit()$status
  })
  expect_identical(status, "complete")
})

test_that("a time limit is an ordinary error, and keeps the fit", {
  outcomes <- in_limited_process("true", job = function() {
    endless <- bandit_gaussian(matrix(0, 2000, 2000))
    paid <- bandit_function(
      function(expert, task) stats::rnorm(length(expert)),
      2000,
      2000,
      sigma = 1
    )
    # A limit that fires while R loads a package may be swallowed there.
    run_experiment(data.frame(budget = 9), function() endless, replicates = 2, threads = 2)
    # The limit is set at the `call`-th call into the core, and so falls within the endless run.
    limited <- function(core, call, code) {
      package <- asNamespace("banditclust")
      start <- function() if ((call <<- call - 1) == 0) setTimeLimit(Inf, 0.5, TRUE)
      suppressMessages(trace(core, as.call(list(start)), print = FALSE, where = package))
      problem <- tryCatch(code, error = identity, interrupt = identity)
      suppressMessages(untrace(core, where = package))
      inherits(problem, "error") && grepl("time limit", conditionMessage(problem))
    }
    c(
      limited("run_advance", 10, cluster_experts(endless, 1e-9, budget = 1e15)),
      rescued_fit()$source == "gaussian" && rescued_fit()$queries > 0,
      limited("run_tell", 2, cluster_experts(paid, 1e-9, budget = 1e15)),
      rescued_fit()$source == "function" && rescued_fit()$queries > 0,
      limited("run_batch", 1, run_experiment(data.frame(budget = 1e15), function() endless))
    )
  })
  expect_identical(outcomes, rep(TRUE, 5))
})

test_that("a failure says how many pairs will be asked again", {
  withr::local_seed(1)
  bandit <- bandit_with(function() stop("down"), when = 3, chunk_size = 7)
  problem <- expect_refusal(
    cluster_experts(bandit, method = method_uniform(), budget = 60),
    "callback",
    "7 pairs of the last call to `f` will be asked again"
  )
  expect_no_match(conditionMessage(problem), "Nothing is lost")
  expect_equal(nrow(problem$observations), 14)
})

test_that("halving and single steps resume as what they were", {
  pair <- withr::with_seed(1, find_representatives(bandit_with(list), budget = 1e6))
  jobs <- list(
    function(bandit) sequential_halving(bandit, 3000, history = TRUE),
    function(bandit) find_representatives(bandit, budget = 1e6),
    function(bandit) find_task(bandit, pair, budget = 1e7)
  )
  for (job in jobs) {
    unbroken <- withr::with_seed(1, job(bandit_with(list)))
    withr::local_seed(1)
    problem <- expect_refusal(job(bandit_with(function() stop("down"), when = 3)), "callback")
    expect_match(printed(problem$fit), "in_progress")
    expect_identical(problem$fit$guaranteed, inherits(unbroken, "banditclust_step"))
    expect_identical(resume_clustering(problem$fit, bandit_with(list)), unbroken)
  }
})

test_that("uniform sampling that left experts unread goes on with more budget", {
  withr::local_seed(1)
  senate <- bandit_replay(senate109$votes)
  fit <- cluster_experts(senate, method = method_uniform(), budget = 102)
  expect_identical(fit$status, "data_exhausted")
  expect_identical(resume_clustering(fit, senate)$queries, fit$queries)
  more <- resume_clustering(fit, senate, 2000)
  expect_gt(more$queries, 2000)
  expect_lt(sum(is.na(more$groups)), sum(is.na(fit$groups)))
})

test_that("another simulation or table of the same size is refused", {
  withr::local_seed(1)
  other <- permute_instance(inst)
  fit <- cluster_experts(bandit_gaussian(inst), budget = 60)
  expect_refusal(resume_clustering(fit, bandit_gaussian(other), 1e4), "argument", "not the one")
  expect_true(same_partition(resume_clustering(fit, bandit_gaussian(as.matrix(inst)), 1e4), inst))
  table <- function(inst) bandit_replay(as.matrix(inst), sigma = 1)
  fit <- unwarned(cluster_experts(table(inst), method = method_once(), budget = 30))
  expect_refusal(resume_clustering(fit, table(other), 10), "argument", "not the one")
  pair <- find_representatives(bandit_gaussian(inst))
  expect_refusal(find_task(bandit_gaussian(other), pair), "argument", "another bandit")
})

test_that("answers named by accented text are taken, however that text was read", {
  withr::local_seed(1)
  file <- withr::local_tempfile()
  writeBin(charToRaw(enc2utf8("caf\u00e9\n\u00e9t\u00e9\n")), file)
  latin <- rawToChar(as.raw(c(0x63, 0xe9)))
  for (prompts in list(readLines(file), c(latin, "plain"))) {
    for (locale in c("C", Sys.getlocale("LC_CTYPE"))) {
      withr::local_locale(c(LC_CTYPE = locale))
      f <- function(expert, task) {
        sapply(prompts[task], function(prompt) stats::rnorm(1)) + 4 * (expert %% 2)
      }
      fit <- cluster_experts(bandit_function(f, 6, 2, sigma = 1), budget = 1e4)
      expect_identical(unname(fit$groups), rep(1:2, 3))
    }
  }
})

test_that("a check that fails after the last answer loses none", {
  withr::local_seed(1)
  spy <- spy_on(gaussian_answers(inst))
  bandit <- bandit_function(spy$f, length(inst$groups), length(inst$mu_a), sigma = 1)
  package <- asNamespace("banditclust")
  suppressMessages(trace("check_model", quote(stop("broken")), print = FALSE, where = package))
  withr::defer(suppressMessages(untrace("check_model", where = package)))
  expect_error(cluster_experts(bandit, budget = 1e5), "broken")
  expect_equal(nrow(raw_answers(rescued_fit())), nrow(spy$pairs()))
  expect_false(rescued_fit()$guaranteed)
})
