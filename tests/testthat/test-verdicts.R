# A label means what its reader takes it to mean.

coin_bandit <- function(chances, ask = function(cells) runif(nrow(cells)) < chances[cells]) {
  bandit_function(function(i, t) ask(cbind(i, t)), nrow(chances), ncol(chances), bounds = 0:1)
}
model_rows <- function(served, d = 50, sd = 1.5) {
  plogis(
    matrix(rnorm(max(served) * d, sd = sd), ncol = d)[served, ] +
      rnorm(length(served) * d, sd = 0.2)
  )
}
in_rounds <- function(bandit, budget, ...) silent_fit(bandit, method_batched(10), 0.05, budget, ...)

for (method in list(method_batched(10), method_nearest(), method_mixture())) {
  test_that(paste("the", method$name, "method names no broken or foreign endpoint"), {
    withr::local_seed(1)
    runs <- replicate(12, {
      chances <- rbind(model_rows(c(rep(1:2, 20), 3), 150, 3), 0, 1)
      fit <- silent_fit(
        bandit_bernoulli(chances),
        method,
        0.05,
        8000,
        known = c(`1` = "a", `2` = "b")
      )
      verdicts <- tidy(fit)
      # A reference who loses its label names no group. That counts among the lost.
      is_named <- verdicts$verdict == "labelled" & fit$groups %in% fit$groups[1:2]
      expect_identical(is_named, !is.na(verdicts$group_name))
      expect_identical(which(verdicts$verdict == "unlike all"), fit$checks$misfits)
      c(missed = sum(verdicts$verdict[41:43] != "unlike all"), lost = sum(is.na(fit$groups[1:40])))
    })
    expect_rate_at_most(sum(runs["missed", ]), 36, 0.05)
    expect_rate_at_most(sum(runs["lost", ]), 480, 0.01)
  })
}

test_that("a misfit leaves the batched method's guarantee whole, and needs no more rounds", {
  withr::local_seed(1)
  bandit <- coin_bandit(rbind(model_rows(rep(1:2, 20)), 0))
  fit <- expect_silent(cluster_experts(bandit, 0.05, method_batched(10), 1e4, known = c(`1` = "a")))
  expect_identical(
    glance(fit)[c("status", "claim")],
    data.frame(status = "complete", claim = "cores")
  )
  expect_match(
    printed(fit),
    "with 1 unlike all.*names are taken on trust.*typical goes by [0-9]+ tasks"
  )
  expect_false(predict(fit)$fits[41])
})

test_that("every method has a claim, which is none without a guarantee or a label", {
  withr::local_seed(1)
  bandit <- bandit_gaussian(sparse_instance(20, 20, 10, 2))
  claim <- function(method, budget = 1e4) glance(silent_fit(bandit, method, 0.05, budget))$claim
  methods <- all_methods[c("sequential", "batched", "mixture", "uniform")]
  expect_identical(unname(vapply(methods, claim, "")), c("exact", "cores", "none", "none"))
  expect_identical(claim(method_batched(), 50), "none")
})

test_that("the batched method notices a further group, a continuum and fixed answers", {
  withr::local_seed(1)
  cached <- function(served) {
    chances <- model_rows(served, sd = 1)
    kept <- runif(length(chances)) < chances
    coin_bandit(chances, function(cells) {
      ifelse(runif(nrow(cells)) < 0.05, runif(nrow(cells)) < chances[cells], kept[cells])
    })
  }
  three <- function() coin_bandit(model_rows(rep(1:3, 20)))
  skills <- function() coin_bandit(matrix(pmin(rnorm(200, 0.7, 0.1), 1), 200, 20))
  missed <- replicate(10, {
    c(
      is.null(in_rounds(three(), 2e4)$checks$further_group),
      in_rounds(skills(), 6e4)$guaranteed,
      !in_rounds(cached(rep(1:2, 20)), 1e4)$checks$fixed,
      !in_rounds(cached(rep(1, 40)), 5000)$checks$fixed
    )
  })
  for (case in 1:4) {
    expect_rate_at_most(sum(missed[case, ]), 10, 0.1)
  }
  warned <- function(bandit, pattern) {
    run <- function() cluster_experts(bandit, 0.05, method_batched(10), 6e4)
    expect_warning(fit <- run(), pattern, class = "banditclust_warning_model")
    expect_identical(
      glance(fit)[c("checked", "claim")],
      data.frame(checked = "failed", claim = "none")
    )
  }
  warned(three(), "larger")
  warned(cached(rep(1:2, 20)), "method_nearest")
  warned(skills(), "continuum")
})

test_that("sound jobs fail its checks in at most 2% of runs (12% would show)", {
  withr::local_seed(1)
  failed <- replicate(40, {
    workers <- matrix(c(runif(80, 0.8, 0.95), runif(20, 0.45, 0.6)), 100, 10)
    bandits <- list(coin_bandit(workers), coin_bandit(model_rows(rep(1:2, 20))))
    vapply(bandits, function(bandit) in_rounds(bandit, 2e4)$checked == "failed", NA)
  })
  expect_rate_at_most(sum(failed), 80, 0.02)
})

test_that("an expert who departs from its group on two tasks keeps its label", {
  withr::local_seed(1)
  truth <- rep(1:2, 50)
  runs <- replicate(20, {
    chances <- model_rows(truth)
    chances[cbind(rep(1:100, each = 2), c(replicate(100, sample(50, 2))))] <- rbinom(200, 1, 0.5)
    fit <- in_rounds(bandit_bernoulli(chances), 3e4)
    c(!no_wrong_label(fit, list(groups = truth)), nrow(fit$cores) / 2, sum(is.na(fit$groups)))
  })
  expect_rate_at_most(sum(runs[1, ]), 20, 0.02)
  expect_gte(median(runs[2, ]), 8)
  expect_rate_at_most(sum(runs[3, ]), 2000, 0.01)
})

test_that("the batched method finds a group that is too rare for its panel", {
  withr::local_seed(1)
  missed <- replicate(10, {
    inst <- sparse_instance(1000, 200, 40, 2, 0.005)
    !same_partition(silent_fit(bandit_gaussian(inst), method_batched(12), budget = 1e5), inst)
  })
  expect_rate_at_most(sum(missed), 10, 0.1)
})

test_that("under a cap it labels without representatives, and then claims less", {
  withr::local_seed(1)
  accuracy <- cbind(c(runif(180, 0.85, 0.95), rep(0.45, 20)))
  method <- method_batched(per_expert = 100)
  fits <- replicate(6, silent_fit(bandit_bernoulli(accuracy), method, budget = 2e4), FALSE)
  for (fit in fits) {
    expect_true(no_wrong_label(fit, list(groups = 1 + (accuracy < 0.5))))
    expect_lte(max(fit$queries_by_expert), 100)
  }
  expect_gt(mean(!is.na(sapply(fits, fitted))), 0.85)
  expect_true(fit$cores_assumed)
  expect_no_match(printed(fit), "each group has a typical member")

  guess <- two_groups(0.9, 0.45, rep(1:2, c(180, 20)))
  expect_lte(budget_forecast(guess, method = method, bounds = 0:1), 2e4)
  expect_equal(budget_forecast(guess, method = method_batched(per_expert = 20), bounds = 0:1), Inf)
  tight <- method_batched(per_expert = 5)
  expect_refusal(
    cluster_experts(bandit_bernoulli(accuracy), 0.05, tight, 1000),
    "argument",
    "No label"
  )
})

test_that("forecasts hold if the useful tasks are the dearest", {
  withr::local_seed(1)
  inst <- sparse_instance(40, 60, 6, 1.5)
  prices <- sort(exp(runif(60, 0, 4)))[rank(abs(inst$mu_b - inst$mu_a), ties.method = "first")]
  run <- function(...) silent_fit(bandit_gaussian(inst), ..., prices = prices)
  budget <- budget_forecast(inst, method = method_batched(), prices = prices)
  short <- function(budget) {
    sum(replicate(20, run(method_batched(), budget = budget)$status != "complete"))
  }
  expect_rate_at_most(short(budget), 20, 0.1)
  expect_gt(short(budget / 2), 4)
  expect_lt(abs(log2(budget_forecast(inst, prices = prices) / mean(replicate(20, run()$cost)))), 1)
})

test_that("the sequential method's check mostly takes the label of a dead endpoint", {
  withr::local_seed(1)
  runs <- replicate(20, {
    chances <- rbind(plogis(matrix(rnorm(300, sd = 3), 2))[rep(1:2, 20), ], 0)
    verdicts <- tidy(silent_fit(coin_bandit(chances), budget = 1e4))$verdict
    c(missed = verdicts[41] == "labelled", lost = sum(verdicts[1:40] == "unlike all"))
  })
  expect_rate_at_most(sum(runs["missed", ]), 20, 0.2)
  expect_rate_at_most(sum(runs["lost", ]), 800, 0.005)
})
