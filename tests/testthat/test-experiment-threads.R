test_that("one and two threads give identical results, for every method and bandit", {
  bandit <- function(kind) {
    inst <- sparse_instance(20, 10, 5, 0.6, baseline = 0.2)
    switch(
      kind,
      gaussian = bandit_gaussian(inst, 0.3),
      bernoulli = bandit_bernoulli(inst),
      uniform = bandit_uniform(inst, 0.5),
      replay = bandit_replay(cbind(as.matrix(inst), as.matrix(inst) + 0.1), pools = rep(1:10, 2))
    )
  }
  design <- data.frame(kind = c("gaussian", "bernoulli", "uniform", "replay"), budget = 1e6)
  run <- function(threads) {
    run_experiment(design, bandit, all_methods, 20, threads = threads, seed = 1)
  }
  expect_identical(run(2), run(1))
  expect_identical(mixed_runs(threads = 2), mixed_runs())
})

test_that("threads that cannot start are named as the cause", {
  # With each stack this large, the address space has room for R but not for many threads.
  outcome <- in_limited_process(
    "ulimit -s 500000; ulimit -v 3000000; export OPENBLAS_NUM_THREADS=1",
    job = function() {
      bandit <- function() bandit_gaussian(sparse_instance(4, 2, 1, 3))
      problem <- tryCatch(
        run_experiment(data.frame(x = 1), bandit, threads = 256),
        error = identity
      )
      c(class(problem)[1], conditionMessage(problem), class(problem$parent)[1])
    }
  )
  expect_identical(outcome[1], "banditclust_error_limit")
  expect_match(outcome[2], "fewer `threads`.*checkpoint")
  expect_identical(outcome[3], "banditclust::NoThreads")
})
