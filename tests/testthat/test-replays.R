# Each call gives a cell's first, second, ... answer, drawn once by `f`, for the `cached` experts.
behind_cache <- function(f, cached = NULL) {
  kept <- new.env()
  function(expert, task) {
    key <- paste(expert, task, occurrence(expert, task))
    value <- f(expert, task)
    known <- unlist(mget(key, kept, ifnotfound = list(NA)), use.names = FALSE)
    hit <- !is.na(known) & (is.null(cached) | expert %in% cached)
    value[hit] <- known[hit]
    list2env(stats::setNames(as.list(value), key), kept)
    value
  }
}
service <- function(rest = 0.5, high = 0.9, low = 0.1) {
  two_groups(rep(c(high, rest), c(5, 25)), rep(c(low, rest), c(5, 25)), rep(1:2, 10))
}
run_on <- function(f, ...) silent_fit(bandit_function(f, 20, 30, bounds = 0:1, ...), budget = 2e4)

test_that("a service behind a cache is not missed in 22% of runs; the benchmarks have more", {
  withr::local_seed(1)
  noticed <- replicate(40, length(run_on(behind_cache(coins(service())))$checks$replayed) > 0)
  expect_rate_at_most(sum(!noticed), 40, 0.02)
})

test_that("replays are named in a warning, in small calls, with failures and in a study", {
  withr::local_seed(1)
  cached <- function() behind_cache(coins(service()))
  bandit <- bandit_function(cached(), 20, 30, bounds = 0:1, chunk_size = 2)
  expect_warning(fit <- cluster_experts(bandit, budget = 2e4), "replayed.*cache")
  expect_identical(fit[c("guaranteed", "checked")], list(guaranteed = FALSE, checked = "failed"))
  expect_match(run_on(failing(cached(), 0.1), missing = "retry")$caveats, "replayed", all = FALSE)
  study <- start_study(20, 30, bounds = 0:1, method = method_sequential(0.5), budget = 2e4)
  expect_warning(study_result(finish_study(study, cached())), "replayed")
})

test_that("one cached expert among fresh ones is named", {
  withr::local_seed(1)
  inst <- two_groups(0, 0.4, rep(1:2, 5))
  bandit <- bandit_function(behind_cache(gaussian_answers(inst), 7), 10, 1, sigma = 1)
  expect_identical(silent_fit(bandit)$checks$replayed, 7L)
})

test_that("fresh answers are not taken for replayed in 6% of runs", {
  withr::local_seed(1)
  sorted <- function(expert, task) ave(coins(service())(expert, task), expert, task, FUN = sort)
  worlds <- list(coins(service()), coins(service(0.99, 1, 0.7)), sorted)
  flagged <- vapply(rep(worlds, c(40, 40, 10)), function(f) !is.null(run_on(f)$checks$replayed), NA)
  expect_rate_at_most(sum(flagged), 90, 1e-3)
})
