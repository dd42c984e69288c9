batched <- function(bandit, budget, k = 2, delta = 0.05, ..., history = NULL) {
  cluster_experts(bandit, delta, method_batched(...), budget, k = k, history = history)
}

# Each group has four tasks of its own, and each cell a deviation.
varied_means <- function(truth, tau = 0.2, d = 24) {
  1.5 * outer(truth, ceiling(seq_len(d) / 4), `==`) + rnorm(length(truth) * d, sd = tau)
}
on_a_line <- function(places) outer(places, c(2, 2, 2, 0, 0))

test_that("it certifies experts who vary, within its rounds, and stops when it has", {
  withr::local_seed(1)
  for (k in 2:4) {
    truth <- rep_len(seq_len(k), 60)
    exact <- replicate(15, {
      means <- varied_means(truth)
      fit <- batched(bandit_gaussian(means), 2e4, k, rounds = 10)
      expect_lte(fit$rounds, 10)
      expect_lt(fit$queries, 2e4)
      expect_true(fit$guaranteed)
      expect_true(all(rowSums(in_cores(fit, means)) <= 1))
      same_partition(fit, truth) && cores_claim_holds(fit, means) && fit$status == "complete"
    })
    expect_rate_at_most(sum(!exact), 15, 0.05)
  }
})

test_that("the claim holds on any means in all but 5% of runs (14% would show)", {
  withr::local_seed(1)
  worlds <- list(
    continuum = function() runif(60, -0.5, 1.5),
    near_faces = function() c(rep(0:1, 24), rep(c(0.24, 0.26, 0.74, 0.76), 3)),
    three = function() rep(c(0, 1, 1.6), 20),
    one = function() numeric(60)
  )
  false <- 0
  for (name in names(worlds)) {
    runs <- replicate(40, {
      means <- on_a_line(worlds[[name]]())
      binary <- runif(1) < 0.5
      means <- if (binary) 0.3 + means / 5 else means
      bandit <- if (binary) bandit_bernoulli(means) else bandit_gaussian(means)
      fit <- silent_fit(bandit, method_batched(), 0.05, 3e4)
      c(false = !cores_claim_holds(fit, means), silent = all(is.na(fit$groups)))
    })
    false <- false + sum(runs["false", ])
    expect_rate_at_most(sum(runs["silent", ] != (name == "one")), 40, 0.1)
  }
  expect_rate_at_most(false, 160, 0.05)
})

# False claims are far rarer than delta, so counting them would miss a threshold that is somewhat
# low. With no noise in the answers, the most evidence that they can give is known.
test_that("no label is given on less evidence than its share of delta asks", {
  withr::local_seed(1)
  means <- cbind(rep(c(0, 0.4), 100))
  study <- start_study(200, 1, 1, delta = 0.3, method = method_batched(30), budget = 1e5)
  answer <- function(expert, task) means[expert]
  while (nrow(owed <- study_ask(study)) > 0) {
    if (study_fit(study)$queries_by_step[["classify"]] == 0) {
      before <- study_fit(study)
    }
    study <- study_tell(study, answers_to(owed, answer))
  }
  fit <- study_fit(study)
  expect_false(anyNA(fit$groups))
  edges <- with(fit$cores, threshold / weight)
  fresh <- fit$queries_by_expert - before$queries_by_expert
  evidence <- fresh * (means - edges[3 - fit$groups])^2 / 2
  expect_gte(min(evidence), log(200 / 0.3))
  expect_lt(min(evidence), 1.3 * log(200 / 0.3))
  own <- (fresh * (means - edges[fit$groups])^2 / 2)[fit$representatives]
  expect_gte(min(own), log(2 / 0.3))
})

test_that("it takes two experts, and many groups in its fewest rounds", {
  withr::local_seed(1)
  pair <- two_groups(numeric(5), rep(2, 5), 1:2)
  expect_true(same_partition(batched(bandit_gaussian(pair), 3000), pair))
  # Most experts come to the only round of trials with every group in doubt.
  means <- varied_means(rep(1:4, 100), 0)
  fit <- batched(bandit_gaussian(means), 2e5, 4, rounds = 3)
  expect_gt(sum(!is.na(fit$groups)), 100)
  expect_true(cores_claim_holds(fit, means))
})

test_that("it finds a gap that takes thousands of draws a cell to see", {
  withr::local_seed(1)
  for (gap in c(0.08, 0.01)) {
    exact <- replicate(10, {
      inst <- sparse_instance(40, 30, 15, gap, 0.25)
      same_partition(
        silent_fit(bandit_gaussian(inst), method_batched(), budget = 12000 / gap^2),
        inst
      )
    })
    expect_gte(sum(exact), 8)
  }
})

test_that("the cores are in the answers' own units", {
  withr::local_seed(1)
  means <- on_a_line(rep(0:1, 10))
  sigma <- c(10, 0.1, 1, 1, 1)
  scaled <- sweep(means, 2, sigma, `*`) + 100
  bounded <- function(expert, task) {
    20 + 10 * rbinom(length(expert), 1, 0.1 + 0.4 * means[cbind(expert, task)])
  }
  cases <- list(
    list(bandit_gaussian(scaled, sigma), scaled),
    list(bandit_function(bounded, 20, 5, bounds = c(20, 30)), 21 + 4 * means)
  )
  for (case in cases) {
    fit <- batched(case[[1]], 2e4)
    expect_named(fit$cores, c("group", "face", "task", "weight", "threshold"))
    own <- fit$cores[fit$cores$group == 1, ]
    depths <- case[[2]][1:2, own$task, drop = FALSE] %*% own$weight - own$threshold[1]
    expect_equal(c(depths), c(0.25, -0.75), tolerance = 0.2)
    expect_equal(mean(fit$scores$score[fit$groups == 2]), 1, tolerance = 0.2)
  }
})

test_that("an expert between the groups is named, and has a guess", {
  withr::local_seed(1)
  fit <- batched(bandit_gaussian(on_a_line(c(rep(0:1, 30), 0.5))), 3e4, rounds = 12)
  expect_identical(fit$between, 61L)
  expect_identical(unname(is.na(fit$groups)), 1:61 == 61)
  expect_false(anyNA(fit$guess))
  expect_match(printed(fit), "with 1 undecided \\(1 between groups")
  expect_match(printed(fit), "no expert with a label is a typical member of another group")
  expect_setequal(ggplot2::layer_data(plot(fit), 4)$x, fit$scores$score)
})

test_that("a range finds the number of groups, and too large a k gives no label", {
  withr::local_seed(1)
  truth <- rep(1:3, 20)
  runs <- replicate(10, {
    bandit <- bandit_gaussian(varied_means(truth, 0))
    c(!same_partition(batched(bandit, 3e4, 2:6, rounds = 10), truth), batched(bandit, 3e4, 4)$k > 1)
  })
  expect_rate_at_most(sum(runs[1, ]), 10, 0.05)
  expect_rate_at_most(sum(runs[2, ]), 10, 0.05)
})

test_that("a run that is cut short keeps its labels, and goes on with more rounds", {
  withr::local_seed(1)
  truth <- rep(1:2, 150)
  bandit <- bandit_gaussian(varied_means(truth, 0.1))
  fit <- batched(bandit, 5500, rounds = 5)
  expect_true(fit$status %in% c("rounds_spent", "budget_spent"))
  labelled <- !is.na(fit$groups)
  expect_gt(sum(labelled), 50)
  expect_identical(resume_clustering(fit, bandit)$queries, fit$queries)
  more <- resume_clustering(fit, bandit, 2e4)
  expect_lte(more$rounds, 10)
  expect_true(same_partition(more, truth))
  expect_true(same_partition(more$groups[labelled], fit$groups[labelled]))
})

test_that("no expert is asked more than its cap", {
  withr::local_seed(1)
  truth <- rep(1:2, 50)
  bandit <- bandit_gaussian(varied_means(truth, 0))
  for (cap in c(3, 60, 300)) {
    fit <- batched(bandit, 2e4, per_expert = cap)
    expect_lte(max(fit$queries_by_expert), cap)
    expect_true(no_wrong_label(fit, list(groups = truth)))
  }
  expect_true(same_partition(fit, truth))
})

test_that("a core still counts as a group if all its experts are misfits", {
  withr::local_seed(1)
  bandit <- bandit_gaussian(varied_means(rep(1:3, 10)))
  fit <- batched(bandit, 2e4, k = 3)
  run <- stored_run(fit)
  run$state$method.misfits <- which(fit$groups == 3) - 1
  later <- stored_fit(bandit, run$plan, run$state, NULL)
  expect_equal(c(later$k, max(later$cores$group), max(later$groups, na.rm = TRUE)), c(3, 3, 2))
  expect_match(printed(later), "10 unlike all")
})

test_that("lost cells get other scores, and failed queries are made up for", {
  withr::local_seed(1)
  truth <- rep(1:2, 30)
  runs <- replicate(8, {
    means <- varied_means(truth, 0.1)
    answer <- gaussian_answers(means)
    patchy <- gaussian_answers(means, missing = array(runif(length(means)) < 0.1, dim(means)))
    flaky <- function(expert, task) replace(answer(expert, task), runif(length(expert)) < 0.3, NA)
    fits <- suppressMessages(list(
      batched(bandit_function(patchy, 60, 24, sigma = 1), 2e4, rounds = 20),
      batched(bandit_function(flaky, 60, 24, sigma = 1, missing = "retry"), 2e4, rounds = 12)
    ))
    vapply(fits, function(fit) c(!cores_claim_holds(fit, means), sum(is.na(fit$groups))), c(0, 0))
  })
  expect_rate_at_most(sum(runs[1, , ]), 16, 0.05)
  expect_rate_at_most(sum(runs[2, , ]), 16 * 60, 0.02)
})

test_that("answers that are withheld for their values cannot spoil the claim", {
  withr::local_seed(1)
  means <- on_a_line(rep(0:1, 15))
  # The first experts' answers pass only when they look like the other group's.
  censored <- function(expert, task) {
    value <- gaussian_answers(means)(expert, task)
    mean <- stats::ave(value, expert, task)
    replace(value, expert %in% c(1, 3, 5) & task <= 3 & mean < 0.3, NA)
  }
  false <- replicate(20, {
    fit <- suppressMessages(batched(bandit_function(censored, 30, 5, sigma = 1), 6000, delta = 0.2))
    !cores_claim_holds(fit, means)
  })
  expect_rate_at_most(sum(false), 20, 0.2)
})

test_that("newcomers are tried against the cores, which stay", {
  withr::local_seed(2)
  truth <- rep_len(1:3, 70)
  means <- varied_means(truth, 0.1)
  fit <- batched(bandit_gaussian(means[1:60, ]), 2e4, 3, rounds = 10)
  more <- add_experts(fit, bandit_gaussian(means), 3000)
  expect_identical(more$cores, fit$cores)
  expect_identical(unname(more$groups), truth)
  expect_identical(more$queries_by_expert[1:60], fit$queries_by_expert)
  expect_equal(more$delta, 0.05 * (1 + 10 / 70))
})

test_that("a history shows it where to look", {
  withr::local_seed(1)
  exact <- replicate(10, {
    inst <- sparse_instance(20, 3000, 3, 3)
    means <- as.matrix(inst)
    history <- means + rnorm(length(means), sd = 0.5)
    same_partition(batched(bandit_gaussian(inst), 1500, history = history), inst)
  })
  expect_rate_at_most(sum(!exact), 10, 0.05)
})

test_that("a study has a sheet a round, and its forecast suffices", {
  withr::local_seed(1)
  inst <- sparse_instance(40, 12, 4, 1.5)
  budgets <- vapply(
    c(4, 8, 12),
    function(rounds) budget_forecast(inst, method = method_batched(rounds)),
    0
  )
  expect_identical(order(budgets), 3:1)
  study <- start_study(40, 12, 1, method = method_batched(), budget = budgets[2])
  expect_match(printed(study), "exploring.*at most 8 more rounds")
  fit <- study_result(finish_study(study, gaussian_answers(inst)))
  expect_true(same_partition(fit, inst))
  expect_lte(fit$rounds, 8)
  expect_identical(fit$rounds, as.double(max(raw_answers(fit)$round)))
})

test_that("noise beyond sigma voids the guarantee", {
  withr::local_seed(1)
  bandit <- bandit_function(gaussian_answers(on_a_line(rep(0:1, 10)), sd = 2), 20, 5, sigma = 1)
  expect_warning(fit <- batched(bandit, 5000), "sigma", class = "banditclust_warning_model")
  expect_false(fit$guaranteed)
})

test_that("what it cannot serve is refused, with the method to use", {
  expect_refusal(batched(bandit_replay(senate109$votes), 1000), "argument", "method_once")
  expect_refusal(batched(bandit_function(function(...) 0, 9, 2), 100), "argument", "method_mixture")
  expect_refusal(batched(bandit_gaussian(diag(30)), 100, 21), "limit", "method_sequential")
  expect_refusal(batched(bandit_gaussian(diag(30)), NULL), "argument", "budget")
  expect_refusal(method_batched(2), "argument", "rounds")
  expect_refusal(method_batched(per_expert = 0), "argument", "per_expert")
})
