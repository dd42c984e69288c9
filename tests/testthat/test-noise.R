expect_error_rates <- function(found) {
  expect_equal(found$completed, found$runs)
  for (row in seq_len(nrow(found))) {
    expect_rate_at_most(found$wrong[row], found$runs[row], found$delta[row])
  }
}

# Every cell of a group has the same values, so the table meets the model.
level_table <- function(n, cells) {
  values <- rep_len(cells, n)
  data.frame(expert = rep(seq_len(n), lengths(values)), task = 1, value = unlist(values))
}

test_that("bounded noise errs in at most delta of runs, whatever the values within the bounds", {
  tables <- list(
    graded = level_table(40, list(c(2, 5, 6, 9), c(5, 8, 9, 10))),
    spikes = level_table(40, list(c(rep(0.1, 99), 10), c(rep(0.1, 19), 10))),
    ends = level_table(40, list(10, c(10, 10, 10, 0))),
    four = level_table(40, list(0, c(0, 1, 8), c(3, 8, 9), 10))
  )
  design <- expand.grid(delta = c(0.5, 0.05), table = names(tables), stringsAsFactors = FALSE)
  design$k <- ifelse(design$table == "four", 4, 2)
  bandits <- lapply(tables, bandit_replay, bounds = c(0, 10))
  bandit <- function(table, k) list(bandit = bandits[[table]], truth = rep_len(1:k, 40))
  found <- summary(run_experiment(design, bandit, with_noise(NULL), 200, k = "k", seed = 1))
  expect_error_rates(found)

  # The check has teeth only if errors do occur, as they do when the answers are coins.
  coin <- function() bandit_bernoulli(two_groups(0.05, 0.12, rep(1:2, 100)))
  found <- summary(run_experiment(data.frame(delta = 0.5), coin, replicates = 300, seed = 1))
  expect_error_rates(found)
  expect_gt(found$wrong, 5)
})

test_that("estimated noise errs in at most delta of runs, and splits one group no more often", {
  design <- expand.grid(delta = c(0.8, 0.5, 0.05), k = c(2, 4), gap = c(0.7, 30))
  bandit <- function(k, gap) bandit_gaussian(groups_instance(60, k, gap, "levels", 3), c(1, 2, 50))
  found <- summary(run_experiment(design, bandit, with_noise("estimated"), 200, k = "k", seed = 1))
  expect_error_rates(found)
  expect_gt(sum(found$wrong), 5)

  alike <- function() bandit_gaussian(matrix(0, 3, 2))
  found <- run_experiment(
    data.frame(delta = 0.5),
    alike,
    with_noise("estimated"),
    300,
    budget = 1e5,
    seed = 1
  )
  expect_rate_at_most(summary(found)$wrong, 300, 0.5)
})

test_that("labels, limits and scales hold when the groups' variances differ ninefold", {
  withr::local_seed(1)
  for (k in c(2, 4)) {
    inst <- many_groups(matrix(3 * 1:k), rep_len(1:k, 16))
    sd <- rep_len(c(1, 3), 16)
    f <- function(expert, task) rnorm(length(expert), 3 * inst$groups[expert], sd[expert])
    runs <- replicate(40, {
      fit <- silent_fit(bandit_function(f, 16, 1), with_noise("estimated", 0.7), 0.2, k = k)
      c(is_faultless(fit, inst) && all(fit$limits$sigma_upper > sd[1:k]), fit$limits$sigma[1:2])
    })
    expect_rate_at_most(sum(!runs[1, ]), 40, 0.2)
    expect_equal(rowMeans(runs[2:3, ]), c(1, 3), tolerance = 0.05)
  }
})

test_that("multiplying a task's values by a constant changes nothing but the scales reported", {
  inst <- withr::with_seed(1, groups_instance(20, 3, 2, d = 6))
  factors <- c(1e-6, 3, 1, 700, 0.01, 1e9)
  run <- function(factors, k) {
    withr::local_seed(2)
    answer <- gaussian_answers(as.matrix(inst)[inst$groups <= k, ])
    f <- function(expert, task) factors[task] * answer(expert, task)
    bandit <- bandit_function(f, sum(inst$groups <= k), 6)
    cluster_experts(bandit, method = method_sequential(0.3, "estimated"), budget = 1e5, k = k)
  }
  for (k in 2:3) {
    plain <- run(rep(1, 6), k)
    scaled <- run(factors, k)
    same <- c("groups", "queries_by_expert", "queries_by_task", "guaranteed")
    expect_identical(scaled[same], plain[same])
    expect_equal(scaled$limits[-(1:3)] / factors[plain$limits$task], plain$limits[-(1:3)])
  }
})

test_that("bounded noise is the default with bounds alone, and is far cheaper near them", {
  withr::local_seed(1)
  inst <- two_groups(0.01, 0.08, rep(1:2, 10))
  noise_of <- function(bandit) {
    suppressMessages(cluster_experts(bandit, method = method_sequential(), budget = 50)$noise)
  }
  expect_identical(noise_of(bandit_bernoulli(inst)), "bounded")
  expect_identical(noise_of(bandit_function(coins(inst), 20, 1, bounds = 0:1)), "bounded")
  expect_identical(noise_of(bandit_function(coins(inst), 20, 1, 0.5, 0:1)), "known")
  expect_identical(noise_of(bandit_replay(diag(2), bounds = 0:1)), "bounded")
  expect_identical(study_result(start_study(2, 1, bounds = 0:1, budget = 9))$noise, "bounded")

  methods <- list(bounded = method_sequential(), known = method_sequential(noise = "known"))
  bandit <- function() bandit_bernoulli(inst)
  found <- summary(run_experiment(data.frame(delta = 0.05), bandit, methods, 50, seed = 1))
  expect_lt(found$mean[1], found$mean[2] / 3)
  expect_equal(budget_forecast(inst, bounds = 0:1), found$mean[1], tolerance = 0.4)
  expect_identical(
    budget_forecast(inst, method = methods$known, bounds = 0:1),
    budget_forecast(inst, sigma = 0.5)
  )
  expect_refusal(budget_forecast(inst, bounds = 1:2), "argument", "from 1 to 2")
})

test_that("limits stay within the bounds, on the answers' own scale, and reach means at them", {
  withr::local_seed(1)
  inst <- many_groups(matrix(c(-0.3, 0.1, 0.7)), rep(1:3, 5))
  f <- function(expert, task) c(-0.3, 0.7)[1 + coins((as.matrix(inst) + 0.3))(expert, task)]
  fit <- cluster_experts(bandit_function(f, 15, 1, bounds = c(-0.3, 0.7)), budget = 1e5, k = 3)
  expect_true(fit$guaranteed && is_faultless(fit, inst))
  expect_identical(range(fit$limits[c("lower", "upper")]), c(-0.3, 0.7))
  expect_equal(range(fit$evidence$mean[-fit$representatives]), c(-0.3, 0.7))
  expect_match(printed(fit), "within the bounds")

  certain <- cluster_experts(bandit_bernoulli(two_groups(c(1, 0), c(1, 1), rep(1:2, 50))))
  expect_identical(unname(certain$groups), rep(1:2, 50))
  expect_identical(
    cluster_experts(bandit_bernoulli(matrix(1, 5, 2)), budget = 1e7)$status,
    "no_split"
  )
})

test_that("the check and the audit work under bounded and estimated noise", {
  withr::local_seed(1)
  three <- many_groups(cbind(c(0.99, 0.6, 0.6), c(0.99, 0.99, 0.75)), rep(1:3, 10))
  two <- many_groups(three$centres[1:2, ], rep(1:2, 15))
  bandits <- list(
    bounded = function(inst) bandit_function(coins(inst), 30, 2, bounds = 0:1),
    estimated = function(inst) bandit_function(gaussian_answers(inst, 0.2), 30, 2)
  )
  for (noise in names(bandits)) {
    run <- function(inst) silent_fit(bandits[[noise]](inst), method_sequential(0.7, noise, 1))
    expect_rate_at_most(sum(replicate(30, run(three)$guaranteed)), 30, 0.1)
    expect_rate_at_most(sum(replicate(60, !run(two)$guaranteed)), 60, 0.02)
    audit <- function(inst) audit_groups(run(inst), bandits[[noise]](inst), 6000)$passed
    expect_identical(c(audit(two), audit(three)), c(TRUE, FALSE))
  }
})

test_that("a noise that the bandit cannot have is refused, with a remedy", {
  inst <- two_groups(0.2, 0.8, 1:2)
  run <- function(bandit, noise) cluster_experts(bandit, method = with_noise(noise), budget = 1e4)
  expect_refusal(run(bandit_function(coins(inst), 2, 1), NULL), "argument", 'noise = "estimated"')
  expect_refusal(run(bandit_gaussian(inst), "bounded"), "argument", "bounds")
  expect_refusal(run(bandit_bernoulli(inst), "estimated"), "argument", "Bernoulli")
  expect_refusal(run(bandit_uniform(inst, 1), "estimated"), "argument", "uniform")
  expect_refusal(run(bandit_replay(diag(3)), "estimated"), "data", "tied.*bounded")
  expect_refusal(method_sequential(noise = "normal"), "argument", "estimated")

  bounded <- function(high) bandit_function(coins(inst), 2, 1, 0.5, c(0, high))
  fit <- cluster_experts(bounded(1), method = with_noise("bounded"), budget = 3)
  expect_refusal(resume_clustering(fit, bounded(2)), "argument", "bounds")
})

test_that("tied answers stop a run early, and warn in a study", {
  withr::local_seed(1)
  answer <- coins(two_groups(c(0.4, 0.5), c(0.5, 0.5), rep(1:2, 10)))
  problem <- expect_refusal(
    cluster_experts(bandit_function(answer, 20, 2), method = with_noise("estimated"), budget = 1e6),
    "data",
    "bounded"
  )
  expect_true(problem$fit$queries < 500 && nrow(problem$observations) == problem$fit$queries)

  study <- start_study(20, 2, method = with_noise("estimated", 1), budget = 3000)
  expect_warning(study <- finish_study(study, answer), "tied")
  expect_warning(fit <- study_result(study), "tied")
  expect_false(fit$guaranteed)
})

test_that("heavy or lopsided tails and coarse rounding are flagged, and Gaussian answers are not", {
  withr::local_seed(1)
  flagged <- function(noise) {
    f <- function(expert, task) expert %% 2 + noise(length(expert))
    fit <- silent_fit(bandit_function(f, 30, 1), with_noise("estimated", 1))
    lengths(fit$checks[c("ties", "tails")]) > 0 & !fit$guaranteed
  }
  rate <- function(noise, runs = 10) unname(rowMeans(replicate(runs, flagged(noise))))
  expect_identical(rate(function(n) rt(n, 3)), c(0, 1))
  expect_identical(rate(rlnorm), c(0, 1))
  expect_identical(rate(function(n) round(rnorm(n, sd = 1.3)))[1], 1)
  expect_identical(rate(function(n) round(rnorm(n), 1), 50), c(0, 0))
  for (size in c(30, 100, 400)) {
    expect_rate_at_most(sum(replicate(2000, has_wild_tails(rnorm(size), 1))), 2000, 3e-4)
  }

  bandit <- bandit_function(function(expert, task) rlnorm(length(expert), expert %% 2), 30, 1)
  expect_warning(
    cluster_experts(bandit, method = with_noise("estimated", 1), budget = 1e6),
    "logarithms",
    class = "banditclust_warning_model"
  )
})

test_that("a task on which one group never varies does not stall a run with estimated noise", {
  withr::local_seed(1)
  f <- function(expert, task) {
    odd <- expert %% 2 == 1
    replace(rnorm(length(expert), 0.35 * odd), odd & task == 7, 6)
  }
  # Most runs meet that task early, and are refused for its ties.
  statuses <- replicate(8, {
    run <- function() {
      cluster_experts(bandit_function(f, 100, 300), 0.05, with_noise("estimated"), 1e5)
    }
    tryCatch(unwarned(run())$status, banditclust_error_data = function(problem) "refused")
  })
  expect_setequal(statuses, c("complete", "refused"))
})

test_that("no trial against a group that always passes runs away", {
  bandit <- function(k) bandit_bernoulli(many_groups(cbind(c(1, 0.5, 0)[1:k]), rep_len(1:k, 12)))
  design <- data.frame(k = 2:3)
  runs <- run_experiment(
    design,
    bandit,
    method_sequential(1),
    1500,
    k = "k",
    seed = 1,
    budget = 1e6
  )
  expect_lt(max(as.data.frame(runs)$queries), 2e4)
})
