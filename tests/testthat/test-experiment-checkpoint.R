test_that("a killed run resumes without redoing or losing finished work", {
  skip_on_cran()
  folder <- withr::local_tempdir()
  run <- function(folder, doomed) {
    library(banditclust)
    Sys.setenv(DOOMED = if (doomed) folder else "")
    made <- 0
    bandit <- function() {
      made <<- made + 1
      # A batch is at most eight times the one before, so three of them leave work undone.
      if (length(list.files(Sys.getenv("DOOMED"), "^runs")) >= 3) {
        tools::pskill(Sys.getpid(), tools::SIGKILL)
      }
      bandit_gaussian(sparse_instance(6, 4, 2, 2))
    }
    runs <- run_experiment(
      data.frame(x = 1),
      bandit,
      replicates = 500,
      checkpoint = folder,
      seed = 1
    )
    list(runs = as.data.frame(runs), made = made)
  }
  batches <- function() list.files(folder, "^runs", full.names = TRUE)
  expect_error(callr::r(run, list(folder, TRUE)))
  saved <- sum(vapply(batches(), function(file) length(readRDS(file)$runs$unit), 0))
  resumed <- callr::r(run, list(folder, FALSE))
  expect_true(saved > 0 && saved < 500)
  # One finished replicate is made again, to see that the settings are the same.
  expect_equal(resumed$made, 500 - saved + 1)
  expect_identical(resumed$runs, callr::r(run, list(NULL, FALSE))$runs)
})

test_that("a finished experiment can be given more replicates", {
  folder <- withr::local_tempdir()
  mixed_runs(2, checkpoint = folder)
  expect_message(more <- mixed_runs(4, checkpoint = folder), "Resuming")
  expect_identical(more, mixed_runs(4))
})

test_that("a folder that belongs to something else is refused, and left as it was", {
  folder <- withr::local_tempdir()
  gap <- 2
  bandit <- function(n) bandit_gaussian(sparse_instance(n, 4, 2, gap))
  run <- function(n = 4, seed = 1, ...) {
    run_experiment(data.frame(n = n), bandit, replicates = 2, checkpoint = folder, seed = seed, ...)
  }
  run()
  files <- list.files(folder, full.names = TRUE)
  before <- tools::md5sum(files)
  expect_refusal(run(n = 5), "checkpoint", "design")
  expect_refusal(run(seed = 2), "checkpoint", "seed")
  expect_refusal(run(delta = 0.1), "checkpoint", "delta")
  expect_refusal(run(methods = method_sequential(1)), "checkpoint", "methods")
  gap <- 3
  expect_refusal(run(), "checkpoint", "bandit function")
  expect_identical(tools::md5sum(list.files(folder, full.names = TRUE)), before)
  gap <- 2
  writeLines("torn", files[2])
  expect_refusal(suppressMessages(run()), "checkpoint", "damaged")
  unlink(files[1])
  expect_refusal(run(), "checkpoint", "other files")
})

test_that("a setting that changes is refused, wherever the bandit function reads it", {
  cfg <- new.env()
  makers <- list(gap = function() cfg$gap)
  factories <- list(
    function(row) bandit_gaussian(sparse_instance(6, 4, 2, if (row == 2) cfg$gap else 1)),
    function(row) bandit_gaussian(as.matrix(sparse_instance(6, 4, 2, makers$gap()))),
    function(row) {
      f <- function(expert, task) stats::rnorm(length(expert), cfg$gap * (expert > 3))
      bandit_function(f, 6, 2, sigma = 1)
    }
  )
  for (factory in factories) {
    folder <- withr::local_tempdir()
    run <- function() {
      suppressMessages(
        run_experiment(
          data.frame(row = 1:2),
          factory,
          replicates = 2,
          budget = 1e4,
          checkpoint = folder
        )
      )
    }
    cfg$gap <- 2
    first <- run()
    cfg$gap <- 2.001
    expect_refusal(run(), "checkpoint", "another experiment")
    cfg$gap <- 2
    expect_identical(run(), first)
  }
})

test_that("runs that failed in an outage are tried again, and no others", {
  service <- new.env()
  bandit <- function(n) {
    f <- function(expert, task) {
      service$asked <- service$asked + length(expert)
      stopifnot(!service$down || length(expert) != 50)
      3 * (expert > 2)
    }
    bandit_function(f, n, 2, sigma = 1)
  }
  run <- function(down, folder) {
    list2env(list(down = down, asked = 0), service)
    methods <- list(method_sequential(), method_uniform())
    design <- data.frame(n = 4:5, budget = 50)
    suppressMessages(run_experiment(design, bandit, methods, 3, checkpoint = folder, seed = 1))
  }
  folder <- withr::local_tempdir()
  expect_warning(run(TRUE, folder), "3 of 12 runs failed")
  resumed <- run(FALSE, folder)
  expect_equal(service$asked, 3 * 50)
  expect_identical(resumed, run(FALSE, NULL))
  expect_identical(run(TRUE, folder), resumed)
})

test_that("a bandit function may read a variable with an accent in its name", {
  skip_if_not(l10n_info()[["UTF-8"]])
  code <- "\u00e9cart <- n <- 4; function() bandit_gaussian(sparse_instance(n, 4, 2, \u00e9cart))"
  bandit <- eval(parse(text = code), new.env())
  folder <- withr::local_tempdir()
  run <- function() run_experiment(data.frame(x = 1), bandit, replicates = 2, checkpoint = folder)
  first <- as.data.frame(run())
  expect_message(expect_identical(as.data.frame(run()), first), "Resuming")
})

test_that("a slow run is made again to check an unfinished experiment, but not a finished one", {
  folder <- withr::local_tempdir()
  calls <- 0
  own <- method_function(function(query, n, d) {
    calls <<- calls + 1
    query(1:n, 1) > 1
  })
  bandit <- function() bandit_gaussian(sparse_instance(6, 4, 2, 2))
  run <- function(replicates) {
    suppressMessages(run_experiment(
      data.frame(x = 1),
      bandit,
      own,
      replicates,
      checkpoint = folder
    ))
  }
  first <- run(2)
  for (file in list.files(folder, "^runs", full.names = TRUE)) {
    runs <- readRDS(file)$runs
    runs$seconds[] <- 3600
    write_saved(list(runs = runs, checksum = checksum(runs)), file)
  }
  expect_identical(run(2), first)
  expect_equal(calls, 2)
  run(3)
  expect_equal(calls, 4)
})
