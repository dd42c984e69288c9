# What every method owes on every bandit.
inst <- two_groups(rep(0.02, 30), rep(0.98, 30), setNames(rep(c(2, 1, 1), 4), month.abb))
means <- as.matrix(inst)
bandits <- list(
  gaussian = bandit_gaussian(inst, 0.3),
  matrix = bandit_gaussian(means, seq(0.1, 0.3, length.out = 30)),
  bernoulli = bandit_bernoulli(inst),
  uniform = bandit_uniform(inst, 0.4),
  replay = bandit_replay(cbind(means - 0.02, means + 0.02), bounds = 0:1, pools = rep(1:30, 2)),
  `function` = bandit_function(
    function(expert, task) runif(length(expert)) < means[expert, 1],
    month.abb,
    30,
    bounds = 0:1
  )
)

expect_sound_accounts <- function(fit, budget) {
  testthat::expect_type(fit$queries, "double")
  testthat::expect_lte(fit$queries, budget)
  totals <- vapply(fit[paste0("queries_by_", c("step", "expert", "task"))], sum, 0)
  testthat::expect_equal(unname(totals), rep(fit$queries, 3))
}

for (method in all_methods) {
  for (kind in names(bandits)) {
    test_that(paste(method$name, "keeps the contract on a", kind, "bandit"), {
      budget <- if (method_traits(method)$guarantee) 1e6 else 3600
      run <- function(budget) {
        withr::with_seed(2, cluster_experts(bandits[[kind]], 0.01, method, budget))
      }
      fit <- run(budget)
      expect_identical(fit$groups, setNames(rep(c(1L, 2L, 2L), 4), month.abb))
      expect_identical(fit$status, "complete")
      expect_identical(fit$guaranteed, method_traits(method)$guarantee && kind != "replay")
      expect_identical(run(budget), fit)
      expect_identical(tidy(fit)$expert, month.abb)
      expect_identical(glance(fit)$queries, fit$queries)
      expect_match(printed(summary(fit)), "Queries by step")
      expect_s3_class(ggplot2::ggplot_build(plot(fit)), "ggplot_built")
      expect_sound_accounts(fit, budget)

      for (short in c(1, 7, 40)) {
        stopped <- unwarned(run(short))
        expect_sound_accounts(stopped, short)
        resumed <- withr::with_seed(2, resume_clustering(stopped, bandits[[kind]], budget))
        expect_true(same_partition(resumed, inst))
        expect_sound_accounts(resumed, budget + short)
      }
    })
  }

  test_that(paste(method$name, "asks a function exactly what it reports, and no closed cell"), {
    withr::local_seed(1)
    for (case in 1:25) {
      world <- sparse_instance(sample(2:15, 1), d <- sample(6, 1), sample(0:d, 1), 3)
      missing <- array(
        runif(length(world$groups) * d) < sample(c(0, 0.3, 1), 1),
        dim(as.matrix(world))
      )
      spy <- spy_on(gaussian_answers(world, missing = missing))
      budget <- round(10^runif(1, 0, 4))
      bandit <- bandit_function(spy$f, length(world$groups), d, sigma = 1, missing = "close")
      fit <- (if (method_traits(method)$guarantee) identity else unwarned)(
        cluster_experts(bandit, 1e-3, method, budget)
      )
      expect_equal(fit$queries, NROW(spy$pairs()))
      expect_sound_accounts(fit, budget)
      lost <- do.call(
        rbind,
        lapply(spy$calls, function(pairs) unique(pairs[missing[pairs], , drop = FALSE]))
      )
      expect_equal(anyDuplicated(lost), 0)
      expect_true(all(is.na(fit$groups[rowSums(!missing) == 0])))
      expect_true(!method_traits(method)$guarantee || no_wrong_label(fit, world))
    }
  })

  test_that(paste(method$name, "is blind to baselines"), {
    run <- function(baseline) {
      withr::local_seed(1)
      world <- sparse_instance(20, 10, 8, 6, baseline = baseline)
      fit <- cluster_experts(bandit_gaussian(world), 0.05, method, 1e5)
      expect_true(same_partition(fit, world))
      fit$queries
    }
    # Such baselines round the answers, which can move a fitted model by a query or two.
    expect_equal(run(1e9 * (-4:5)), run(0), tolerance = 0.005)
  })
}

for (method in pac_methods) {
  test_that(paste(method$name, "handles the smallest cases and huge counts"), {
    withr::local_seed(1)
    for (world in list(
      two_groups(0, 1, 1:2),
      two_groups(0, 1, c(1, 2, 2)),
      sparse_instance(40, 5, 2, 2, 0.01)
    )) {
      expect_true(same_partition(cluster_experts(bandit_gaussian(world), 1e-3, method), world))
    }
    world <- two_groups(0, 1e-4, c(1, 2, 1))
    fit <- cluster_experts(bandit_gaussian(world), 1e-3, method, budget = 1e15)
    expect_gt(fit$queries, 2^31)
    expect_true(same_partition(fit, world))
  })

  test_that(paste(method$name, "ends as no_split on one group"), {
    withr::local_seed(1)
    fit <- cluster_experts(bandit_gaussian(matrix(3, 20, 10)), 1e-3, method)
    expect_identical(fit$status, "no_split")
    expect_true(all(is.na(fit$groups)))
    expect_gt(fit$queries, 5e8)
    expect_match(printed(fit), "does not prove that there is one group")
  })
}

test_that("bad arguments to the main job are refused", {
  for (delta in list(0, 1, -1, NA, "0.05", c(0.1, 0.2))) {
    expect_refusal(cluster_experts(bandits$gaussian, delta), "argument", "delta")
  }
  for (budget in list(0, 1.5, Inf, NA)) {
    expect_refusal(cluster_experts(bandits$gaussian, budget = budget), "argument", "budget")
  }
  expect_refusal(cluster_experts("bandit"), "argument", "bandit_replay")
  expect_refusal(cluster_experts(bandits$gaussian, method = method_once), "argument", "brackets")
  expect_refusal(cluster_experts(bandits$gaussian, method = method_uniform()), "argument", "budget")
  expect_refusal(method_sequential(haste = 2), "argument", "haste")
  expect_refusal(method_once(confidence = 1), "argument", "confidence")
  huge <- bandit_gaussian(sparse_instance(1e4, 1e4, 1, 1))
  expect_refusal(cluster_experts(huge, method = method_once()), "limit")
})
