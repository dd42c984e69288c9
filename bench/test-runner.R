# Tests the runner on small benchmarks of its own.   Rscript bench/test-runner.R
source("tools/setup.R")
library(testthat)
for (file in Sys.glob("bench/runner/*.R")) {
  source(file)
}

# Its costs have the mean `level` and vary by a fifth. Another `stream` gives other draws.
toy <- function(
  level = 100,
  stream = 0,
  cases = list(first = case(quick = TRUE), second = case())
) {
  run <- function() c(cost = rnorm(stream + 1, level, 20)[stream + 1], done = runif(1) < 90 / level)
  figures <- list(cost = lower(~cost, TRUE), `done (%)` = higher(~done))
  c(benchmark("job", cases, run, 400, figures), name = "toy")
}
quiet_measure <- function(...) suppressMessages(measure(...))
baseline <- quiet_measure(toy())
stored <- function(name) baseline
worse_in <- function(benchmark) {
  regressions(list(quiet_measure(benchmark, quick = TRUE)), list(benchmark), stored)
}

test_that("a figure has the standard error of a mean, or of a ratio", {
  runs <- cbind(x = c(1, 2, 6), twice = c(2, 4, 12))
  found <- figures_of(runs, list(mean = lower(~x), `ratio (%)` = shown(~ x / twice)))
  expect_equal(found$value, c(3, 50))
  expect_equal(found$se, c(sd(c(1, 2, 6)) / sqrt(3), 0), tolerance = 1e-2)
})

test_that("the check names a tenth more cost, and neither luck nor a gain", {
  expect_match(worse_in(toy(110))[1], "toy, first: `cost` was")
  expect_match(worse_in(toy(130))[2], "`done \\(%\\)` was")
  expect_length(worse_in(toy(90)), 0)
  expect_lte(sum(lengths(lapply(1:20, function(stream) worse_in(toy(stream = stream)))) > 0), 3)
})

test_that("a check with nothing to compare fails, and so does a run that fails", {
  expect_error(worse_in(toy(cases = list(new = case(quick = TRUE)))), "no stored figures")
  expect_error(worse_in(toy(cases = list(first = case()))), "nothing was checked")
  broken <- replace(toy(), "run", list(function() stop("It broke.")))
  expect_error(suppressWarnings(quiet_measure(broken)), "It broke")
})

test_that("a case that lacks its data is skipped, and keeps its figures", {
  withr::local_dir(withr::local_tempdir())
  dir.create("bench/results", recursive = TRUE)
  store_figures(baseline, toy())
  partly <- toy(50, cases = list(first = case(needs = "data/unheard-of"), second = case()))
  expect_message(expect_message(found <- measure(partly), "skipping first"), "toy: ")
  store_figures(found, partly)
  expect_equal(stored_figures("toy")$value, c(baseline$value[1:2], found$value))
})

test_that("a table is written in its place, and one that was edited is noticed", {
  page <- withr::local_tempfile(
    lines = c("Before.", "<!-- bench: toy -->", "<!-- end -->", "After.")
  )
  write <- function(...) write_tables(list(toy = toy()), page, ..., stored = stored)
  expect_identical(write(), page)
  lines <- readLines(page)
  expect_identical(
    lines[c(1, 3, length(lines))],
    c("Before.", "| job | cost | done (%) |", "After.")
  )
  expect_length(write(dry_run = TRUE), 0)
  writeLines(sub("[(]1[)]", "(2)", lines), page)
  expect_identical(write(dry_run = TRUE), page)
  expect_error(write_tables(list(), page), "just one table")
})
