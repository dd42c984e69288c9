inst <- two_groups(c(0, 0, 0), c(0, 1.5, 0), rep(1:2, 10))

checkpointed <- function(path, f = gaussian_answers(inst), ..., budget = 1e5, seed = 1) {
  withr::local_seed(seed)
  bandit <- bandit_function(f, 20, 3, sigma = 1, chunk_size = 5)
  suppressMessages(cluster_experts(bandit, ..., budget = budget, checkpoint = path))
}

test_that("20 kills each resume to the unbroken run's result, asking one call again at most", {
  skip_on_cran()
  skip_on_os("windows")
  withr::local_seed(1)
  counter <- spy_on(gaussian_answers(inst))
  unbroken <- checkpointed(NULL, counter$f)
  for (when in c(1, sample(length(counter$calls), 19))) {
    path <- withr::local_tempfile()
    doomed <- spy_on(function(expert, task) {
      if (length(doomed$calls) == when) {
        tools::pskill(Sys.getpid(), tools::SIGKILL)
      }
      gaussian_answers(inst)(expert, task)
    })
    suppressWarnings(parallel::mccollect(parallel::mcparallel(checkpointed(path, doomed$f))))
    spy <- spy_on(gaussian_answers(inst))
    expect_identical(checkpointed(path, spy$f, seed = 2), unbroken)
    expect_identical(spy$calls, counter$calls[when:length(counter$calls)])
  }
})

failing_at <- function(when) {
  calls <- 0
  function(expert, task) {
    stopifnot((calls <<- calls + 1) < when)
    gaussian_answers(inst)(expert, task)
  }
}

test_that("every method goes on after a failure, and a finished run asks nothing", {
  for (method in all_methods) {
    path <- withr::local_tempfile()
    run <- function(path, ...) checkpointed(path, ..., method = method, budget = 3000)
    expect_refusal(run(path, failing_at(5)), "callback", "same call goes on")
    expect_refusal(run(path, failing_at(3)), "callback")
    unwarned(expect_identical(run(path), run(NULL)))
    unwarned(expect_identical(run(path, failing_at(0)), run(NULL)))
  }
})

test_that("a record that a kill cut short is asked again, and other damage is refused", {
  withr::local_seed(1)
  path <- withr::local_tempfile()
  expect_refusal(checkpointed(path, failing_at(30)), "callback")
  bytes <- readBin(path, "raw", 1e7)
  unbroken <- checkpointed(NULL)
  for (kept in length(bytes) - sample(length(bytes) %/% 2, 10)) {
    writeBin(bytes[seq_len(kept)], path)
    expect_identical(checkpointed(path), unbroken)
  }
  for (place in c(1, 24, 31, 47, sample(length(bytes), 40))) {
    writeBin(replace(bytes, place, xor(bytes[place], as.raw(4))), path)
    expect_refusal(checkpointed(path), "checkpoint", "damaged")
  }
})

test_that("a larger budget extends the run, and other settings are refused", {
  path <- withr::local_tempfile()
  short <- checkpointed(path, budget = 100)
  before <- tools::md5sum(path)
  expect_refusal(checkpointed(path, delta = 0.1), "checkpoint", "delta")
  expect_refusal(checkpointed(path, method = method_sequential(1)), "checkpoint", "method")
  expect_refusal(checkpointed(path, budget = 50), "checkpoint", "lowered")
  expect_identical(tools::md5sum(path), before)
  whole <- checkpointed(path)
  expect_identical(whole$status, "complete")
  expect_true(all(raw_answers(short)$value %in% raw_answers(whole)$value))

  saveRDS(mtcars, path)
  expect_refusal(checkpointed(path), "checkpoint", "not a checkpoint")
  expect_identical(readRDS(path), mtcars)
  expect_refusal(cluster_experts(bandit_gaussian(inst), checkpoint = path), "argument", "function")
  expect_refusal(checkpointed(file.path(tempfile(), "run.rds"), failing_at(0)), "file")
})

test_that("a checkpoint that cannot grow stops the run, and the fit has every answer", {
  outcome <- in_limited_process(
    "trap '' XFSZ; ulimit -f 40",
    withr::local_tempfile(),
    job = function(path) {
      asked <- 0
      f <- function(expert, task) {
        asked <<- asked + length(expert)
        stats::rnorm(length(expert))
      }
      bandit <- bandit_function(f, 20, 3, sigma = 1)
      problem <- tryCatch(
        cluster_experts(bandit, budget = 1e5, checkpoint = path),
        error = identity
      )
      list(class(problem)[1], asked > 0 && asked == rescued_fit()$queries)
    }
  )
  expect_identical(outcome, list("banditclust_error_file", TRUE))
})

test_that("what is written stays in proportion to the run's length", {
  written <- function(budget) {
    path <- withr::local_tempfile()
    sizes <- 0
    f <- function(expert, task) {
      sizes <<- c(sizes, file.size(path))
      stats::rnorm(length(expert))
    }
    checkpointed(path, f, method = method_uniform(), budget = budget)
    # A file that has shrunk was written anew.
    sum(ifelse(diff(sizes) > 0, diff(sizes), sizes[-1]))
  }
  expect_lt(written(12000), 4.5 * written(3000))
})
