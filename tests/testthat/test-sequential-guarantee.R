hard_worlds <- list(
  gaussian = function() bandit_gaussian(sparse_instance(60, 5, 2, 0.5)),
  uniform = function() bandit_uniform(sparse_instance(60, 5, 2, 0.5), 1),
  bernoulli = function() bandit_bernoulli(sparse_instance(60, 5, 2, 0.2, baseline = 0.4)),
  sigmas = function() bandit_gaussian(sparse_instance(30, 4, 4, 1), c(0.5, 2, 10, 100)),
  two = function() bandit_gaussian(sparse_instance(2, 5, 1, 1)),
  three = function() bandit_gaussian(sparse_instance(3, 5, 1, 0.5)),
  one_task = function() bandit_gaussian(sparse_instance(40, 1, 1, 0.3)),
  loner = function() bandit_gaussian(sparse_instance(30, 5, 2, 1, theta = 0.01))
)

test_that("the error rate is at most delta, and every run ends", {
  design <- expand.grid(delta = c(0.5, 0.2, 0.05), world = names(hard_worlds))
  methods <- list(patient = method_sequential(), hasty = method_sequential(1))
  bandit <- function(world) hard_worlds[[world]]()
  found <- summary(run_experiment(design, bandit, methods, 500, seed = 1))
  expect_equal(found$completed, found$runs)
  for (row in seq_len(nrow(found))) {
    expect_rate_at_most(found$wrong[row], 500, found$delta[row])
  }
  # The check has teeth only if errors do occur.
  expect_gt(sum(found$wrong), 100)
})

test_that("one group is split in at most delta of runs", {
  design <- expand.grid(delta = c(0.5, 0.05), n = c(2, 3, 30))
  bandit <- function(n) bandit_gaussian(matrix(0, n, 3))
  found <- summary(run_experiment(design, bandit, replicates = 500, budget = 1e6, seed = 1))
  for (row in seq_len(nrow(found))) {
    expect_rate_at_most(found$wrong[row], 500, found$delta[row])
  }
})

test_that("labels and limits hold when answers go missing because they are low", {
  withr::local_seed(1)
  runs <- replicate(200, {
    inst <- sparse_instance(100, 3, 3, 1)
    honest <- gaussian_answers(inst)
    shy <- function(expert, task) {
      value <- honest(expert, task)
      replace(value, value < -2.2 & expert > 6, NA)
    }
    bandit <- bandit_function(shy, 100, 3, sigma = 1)
    fit <- cluster_experts(bandit, 0.1, unchecked(0.3), 2e4)
    c(is_faultless(fit, inst), sum(!is.na(fit$groups)), sum(is.na(raw_answers(fit)$value)))
  })
  expect_rate_at_most(sum(!runs[1, ]), 200, 0.1)
  # The check has teeth only if experts are labelled, and answers do go missing.
  expect_gt(mean(runs[2, ]), 50)
  expect_gt(mean(runs[3, ]), 10)
})

test_that("extending the budget again and again spends no more delta, and starves nothing", {
  withr::local_seed(1)
  faultless <- replicate(150, {
    inst <- sparse_instance(10, 2, 1, 1)
    bandit <- bandit_gaussian(inst)
    fit <- cluster_experts(bandit, 0.2, budget = 20)
    while (fit$status != "complete" && fit$budget < 2e4) {
      fit <- resume_clustering(fit, bandit, 37)
    }
    expect_identical(fit$status, "complete")
    is_faultless(fit, inst)
  })
  expect_rate_at_most(sum(!faultless), 150, 0.2)
})

# The formulas of vignette("proof"), written apart from the core.
proof_width <- function(draws, rho, m, delta_c) {
  sqrt((draws + rho) * (log(1 + draws / rho) + 2 * log(2 * m * (m + 1) / delta_c))) / draws
}

# By how much `b` meets the better of the two rules. It is zero for the least `b` that does.
proof_slack <- function(b, to_limit, to_mean, draws, rho, m, alpha, eta) {
  p <- c(0.03, 0.08, 0.2, 0.4, 0.7, 0.95)
  divergence <- p * log(p / eta) + (1 - p) * log((1 - p) / (1 - eta))
  joint <- 2 *
    b *
    to_mean -
    2 * b^2 * (draws + rho) / draws^2 / p -
    divergence -
    p * log(m * (m + 1) * sqrt(1 + draws / rho))
  max(2 * b * to_limit + log(1 - eta), joint) + log(alpha)
}

test_that("the core's limits and boundaries are those of the proof", {
  withr::local_seed(1)
  n <- 200
  delta_c <- 0.1 * 0.05
  answer <- gaussian_answers(sparse_instance(n, 1, 1, 1))
  study <- start_study(n, 1, sigma = 1, delta = 0.1, method = unchecked(), budget = 1e6)
  slacks <- margins <- NULL
  while (nrow(owed <- study_ask(study)) > 0) {
    state <- study$state
    if (length(state$method.wave.active) > 0) {
      of <- function(field) state[[paste0("method.certificates.", field)]]
      sides <- function(field) c(of(paste0("first.", field)), of(paste0("second.", field)))
      mid <- state$method.wave.mid
      width <- proof_width(sides("count"), of("rho"), of("number"), delta_c)
      margins <- c(
        margins,
        width - (sides("upper") - sides("mean")),
        width - (sides("mean") - sides("lower"))
      )
      slacks <- c(
        slacks,
        mapply(
          proof_slack,
          b = rev(state$method.wave.boundary),
          to_limit = pmax(sides("lower") - mid, mid - sides("upper")),
          to_mean = abs(sides("mean") - mid),
          draws = sides("count"),
          MoreArgs = list(of("rho"), of("number"), 0.95 * (0.1 - delta_c) / n, 2 / sqrt(n))
        )
      )
    }
    study <- study_tell(study, answers_to(owed, answer))
  }
  expect_gt(length(slacks), 20)
  expect_lt(max(abs(slacks)), 1e-9)
  # Running intersections are never wider than the latest interval, and often equal to it.
  expect_gt(min(margins), -1e-9)
  expect_gt(mean(margins < 1e-9), 0.5)
})
