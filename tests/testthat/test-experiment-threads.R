test_that("one and two threads give identical results, for every method and bandit", {
  bandit <- function(kind) {
    inst <- sparse_instance(20, 10, 5, 0.6, baseline = 0.2)
    switch(
      kind,
      gaussian = bandit_gaussian(inst, 0.3),
      bernoulli = bandit_bernoulli(inst),
      uniform = bandit_uniform(inst, 0.5),
      replay = bandit_replay(as.matrix(inst))
    )
  }
  design <- data.frame(kind = c("gaussian", "bernoulli", "uniform", "replay"), budget = 1e6)
  run <- function(threads) {
    run_experiment(design, bandit, all_methods, 20, threads = threads, seed = 1)
  }
  expect_identical(run(2), run(1))
  expect_identical(mixed_runs(threads = 2), mixed_runs())
})
