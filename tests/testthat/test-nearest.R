withr::local_seed(1)
groups <- rep(1:3, 15)
rows <- coin_rows(3, 600)
table <- noisy_copies(rows, groups)
known <- setNames(rep(c("a", "b", "c"), 2), 1:6)

test_that("the Senate is sorted from a tenth of its votes, with the guarantee", {
  withr::local_seed(1)
  fit <- cluster_experts(senate109$votes, method = method_nearest(), budget = 7500)
  expect_true(fit$guaranteed)
  expect_identical(glance(fit)$claim, "nearest")
  expect_gte(mean(!is.na(fit$groups)), 0.95)
  expect_length(false_verdicts(numbered(fit), unname(1 * senate109$votes)), 0)
  expect_gt(length(fit$between), 0)
  expect_true(all(is.na(fit$groups[fit$between])))
  expect_match(printed(fit), "had all 645 tasks been asked of everyone.*at most 0.05")
  expect_match(printed(summary(fit)), "Queries by step")
  limits <- ggplot2::layer_data(plot(fit), 3)
  expect_equal(limits$xmax - limits$xmin, 4 * fit$scores$se)
})

test_that("references are the exemplars and name the groups, even if one is misnamed", {
  withr::local_seed(1)
  fit <- cluster_experts(table, method = method_nearest(), k = 3, known = known[6:1])
  expect_equal(fit$exemplars, data.frame(expert = c(1, 4, 2, 5, 3, 6), group = rep(1:3, each = 2)))
  expect_identical(tidy(fit)$group_name, letters[groups])
  expect_equal(fit$queries_by_step[["search"]], 0)
  expect_match(printed(fit), "from each other, is about 0.[345]")
  truth <- complete_table(table, fit$exemplars)$excess
  expect_equal(fit$group_excess$excess[1], mean(truth[c(1, 4), 2]), tolerance = 0.25)

  known <- c(known, `7` = "a", `8` = "a")
  expect_warning(
    fit <- cluster_experts(table, method = method_nearest(), k = 3, known = known),
    'expert "8" is said to be "a"',
    class = "banditclust_warning_known"
  )
  expect_identical(fit$group_names, c("a", "b", "c"))
})

test_that("a tolerance tells who matches a reference and who matches none", {
  withr::local_seed(1)
  method <- method_nearest(tolerance = 0.15)
  fit <- expect_silent(cluster_experts(table, method = method, known = known[c(1, 2, 4, 5)]))
  expect_identical(tidy(fit)$verdict, c("labelled", "labelled", "unlike all")[groups])
  expect_equal(fit$checks$misfits, which(groups == 3))
  expect_identical(
    glance(fit)[c("status", "claim")],
    data.frame(status = "complete", claim = "match")
  )
  expect_match(printed(fit), "with 15 unlike all")
  expect_setequal(ggplot2::layer_data(plot(fit), 4)$x, tidy(fit)$excess)

  one <- cluster_experts(table, method = method, k = 1, known = known[c(1, 4)])
  expect_identical(unname(one$groups), c(1L, NA, NA)[groups])
  expect_refusal(cluster_experts(table, method = method_nearest(), k = 1), "argument", "from 2")
  # With no reference, the exemplars are central ones.
  most <- cluster_experts(table[c(which(groups == 1), 2), ], method = method, k = 1)
  expect_identical(tidy(most)$verdict, rep(c("labelled", "unlike all"), c(15, 1)))
})

test_that("a margin saves queries", {
  withr::local_seed(1)
  cost <- function(margin) {
    method <- method_nearest(margin = margin)
    mean(replicate(10, nearest_fit(table, method = method, k = 3, known = known)$queries))
  }
  expect_lt(cost(0.25), 0.8 * cost(0))
})

test_that("it is the default for free text, from a function or a study, with a range of k", {
  withr::local_seed(1)
  replies <- matrix(paste("reply", table + 2 * col(table)), nrow(table))
  own <- runif(length(replies)) < 0.1
  replies[own] <- paste("=a slip,", which(own))
  bandit <- table_function(replies, categorical = TRUE)$bandit
  fit <- withr::with_seed(2, cluster_experts(bandit, budget = 1e4, k = 1:6))
  expect_identical(fit$method, method_nearest())
  expect_identical(unname(fit$groups), groups)

  study <- withr::with_seed(2, start_study(45, 600, budget = 1e4, k = 1:6, categorical = TRUE))
  expect_match(printed(study), "looking for exemplars.*at most 10 more rounds")
  sheets <- 0
  while (nrow(owed <- study_ask(study)) > 0) {
    expect_true(all(owed$n == 1))
    study <- load_study(save_study(
      study_tell(study, answers_to(owed, bandit$f)),
      withr::local_tempfile()
    ))
    sheets <- sheets + 1
  }
  fields <- c("groups", "queries", "rounds", "exemplars", "scores")
  expect_identical(study_result(study)[fields], fit[fields])
  expect_equal(sheets, fit$rounds)
  expect_identical(
    default_method(bandit_function(bandit$f, 45, 600, categorical = 1)),
    method_once()
  )
})

test_that("a table's tasks are scaled by their ranges, which newcomers leave as they are", {
  run <- function(data) withr::with_seed(1, cluster_experts(data, method = method_nearest(), k = 3))
  stretched <- sweep(table, 2, 2^(1:600 %% 9), `*`) - 64
  expect_identical(run(stretched)[c("groups", "queries")], run(table)[c("groups", "queries")])
  fit <- run(table)
  more <- add_experts(fit, rbind(table, 1000 * rows[2, ]))
  expect_identical(unname(more$groups), c(groups, 2L))
  expect_refusal(
    add_experts(fit, rbind(replace(table, 1, NA), rows[2, ])),
    "argument",
    "other answers"
  )
})

test_that("what can give no label is refused before anything is spent", {
  source <- table_function(table, bounds = 0:1)
  run <- function(method = method_nearest(), budget = 1e4, ...) {
    cluster_experts(source$bandit, method = method, budget = budget, k = 3, ...)
  }
  expect_refusal(run(budget = 200), "argument", "No label can be proved within")
  expect_refusal(run(budget = 50, known = known), "argument", "No label")
  expect_refusal(run(method_nearest(per_expert = 8)), "argument", "needs 10 queries")
  expect_refusal(run(method_nearest(per_expert = 50, tolerance = 0.1)), "argument", "per_expert")
  expect_refusal(run(method_nearest(2)), "argument", "at least 3")
  expect_refusal(
    start_study(45, 600, method = method_nearest(), budget = 1e4),
    "argument",
    "bounds"
  )
  expect_length(source$spy$calls, 0)
  for (margin in list(-0.1, 0.5, NA, "0", c(0, 0))) {
    expect_refusal(method_nearest(margin = margin), "argument", "margin")
  }
  expect_refusal(method_nearest(tolerance = 0), "argument", "tolerance")
  expect_refusal(method_nearest(rounds = 1), "argument", "rounds")
  expect_refusal(method_nearest(per_expert = 0.5), "argument", "per_expert")
})

test_that("it keeps to its rounds, its cap and a budget in prices, and goes on with more", {
  withr::local_seed(1)
  expect_identical(
    unname(nearest_fit(table, method = method_nearest(2), k = 3, known = known)$groups),
    groups
  )
  capped <- nearest_fit(table, method = method_nearest(per_expert = 60), k = 3, known = known)
  expect_equal(max(capped$queries_by_expert), 60)
  expect_gt(mean(!is.na(capped$groups)), 0.6)

  source <- table_function(table, bounds = 0:1)
  prices <- runif(600, 0.1, 1)
  fit <- cluster_experts(
    source$bandit,
    0.05,
    method_nearest(),
    600,
    k = 3,
    prices = prices,
    known = known
  )
  expect_identical(fit$status, "budget_spent")
  expect_lte(fit$cost, 600)
  # A short budget settles some, rather than half settling all.
  expect_gt(sum(!is.na(fit$groups)), 10)
  expect_identical(resume_clustering(fit, source$bandit)$queries, fit$queries)
  expect_identical(unname(resume_clustering(fit, source$bandit, 5000)$groups), groups)
  expect_equal(anyDuplicated(source$spy$pairs()), 0)
})

test_that("the cost does not grow with the number of tasks", {
  withr::local_seed(1)
  answer <- function(expert, task) table[cbind(expert, (task - 1) %% 600 + 1)]
  cost <- function(tasks) {
    bandit <- bandit_function(answer, 45, tasks, bounds = 0:1)
    mean(replicate(8, silent_fit(bandit, method_nearest(), k = 3, known = known)$queries))
  }
  expect_lt(cost(120000), 1.25 * cost(6000))
})

test_that("a history is never asked again, and a whole one leaves nothing to ask", {
  withr::local_seed(1)
  source <- table_function(table, bounds = 0:1)
  run <- function(history) {
    cluster_experts(source$bandit, 0.05, method_nearest(), 1e4, k = 3, history = history)
  }
  whole <- run(table)
  expect_identical(unname(whole$groups), groups)
  expect_equal(whole$queries, 0)
  part <- run(replace(table, col(table) > 300, NA))
  expect_identical(unname(part$groups), groups)
  expect_gt(min(source$spy$pairs()[, 2]), 300)
})

test_that("newcomers are tried against the same exemplars, for a share of delta", {
  withr::local_seed(1)
  first <- table_function(table[1:40, ], bounds = 0:1)
  fit <- cluster_experts(first$bandit, method = method_nearest(), budget = 1e4, k = 3)
  all <- table_function(table, bounds = 0:1)
  more <- add_experts(fit, all$bandit, 400)
  expect_identical(unname(more$groups), groups)
  expect_identical(more$exemplars, fit$exemplars)
  expect_equal(more$delta, 0.05 * (1 + 5 / 45))
  expect_equal(anyDuplicated(rbind(first$spy$pairs(), all$spy$pairs())), 0)
})

test_that("a failed call is tried again, a dead endpoint is left, and an outage loses nothing", {
  withr::local_seed(1)
  down <- FALSE
  f <- function(expert, task) {
    replace(table[cbind(expert, task)], down | expert == 45 | runif(length(expert)) < 0.05, NA)
  }
  run <- function(f, budget = 1e4) {
    bandit <- bandit_function(f, 45, 600, bounds = 0:1)
    suppressMessages(cluster_experts(bandit, 0.05, method_nearest(), budget, k = 3, known = known))
  }
  fit <- run(f)
  expect_identical(unname(fit$groups), c(groups[-45], NA))
  expect_lte(fit$rounds, 10)
  expect_length(fit$between, 0)
  answers <- raw_answers(fit)
  expect_equal(anyDuplicated(answers[!is.na(answers$value), c("expert", "task")]), 0)
  expect_identical(tidy(fit)$failed, as.double(tabulate(answers$expert[is.na(answers$value)])))

  # Cells that always fail are absent only if the source says so, in a long table or a short one.
  for (tasks in c(600, 12)) {
    patchy <- replace(table, runif(length(table)) < 0.08, NA)[, seq_len(tasks)]
    run_patchy <- function(missing) {
      source <- table_function(patchy, bounds = 0:1, missing = missing)
      silent_fit(source$bandit, method_nearest(), 1e-3, k = 3, known = known)
    }
    fit <- run_patchy("close")
    expect_gt(mean(!is.na(fit$groups)), 0.85)
    expect_length(false_verdicts(fit, patchy), 0)
    expect_lte(fit$rounds, 10)
    fit <- run_patchy("retry")
    expect_length(false_verdicts(fit, table[, seq_len(tasks)]), 0)
    expect_match(printed(fit), 'no answer, give missing = "close"')
  }

  calls <- 0
  failing <- function(expert, task) {
    replace(table[cbind(expert, task)], (calls <<- calls + 1) > 1, NA)
  }
  expect_warning(stopped <- run(failing, 1e5), class = "banditclust_warning_outage")
  expect_equal(stopped$lost_cells, 0)
  resumed <- resume_clustering(stopped, table_function(table, bounds = 0:1)$bandit)
  expect_identical(unname(resumed$groups), groups)
})

test_that("a checkpoint goes on as if unbroken, and experiments run in threads", {
  calls <- 0
  f <- function(expert, task) {
    stopifnot((calls <<- calls + 1) != 9)
    table[cbind(expert, task)]
  }
  run <- function(path) {
    bandit <- bandit_function(f, 45, 600, bounds = 0:1, chunk_size = 200)
    withr::with_seed(1, cluster_experts(bandit, 0.05, method_nearest(), 1e4, path, k = 3))
  }
  path <- withr::local_tempfile()
  expect_refusal(run(path), "callback")
  expect_identical(run(path)[c("groups", "queries")], run(NULL)[c("groups", "queries")])

  bandit <- function(n) bandit_bernoulli(0.1 + 0.8 * rows[rep(1:2, n), ])
  runs <- function(threads) {
    run_experiment(data.frame(n = 10), bandit, method_nearest(), 6, threads = threads, seed = 1)
  }
  expect_equal(summary(runs(1))$error_rate, 0)
  expect_identical(tidy(runs(2))$queries, tidy(runs(1))$queries)
})

test_that("a study outlives an exemplar who leaves, and follows a correction", {
  withr::local_seed(1)
  answer <- function(expert, task) table[cbind(expert, task)]
  study <- start_study(
    45,
    600,
    bounds = 0:1,
    method = method_nearest(),
    budget = 1e4,
    k = 3,
    known = known
  )
  fit <- study_result(finish_study(study_drop(study, 4), answer))
  expect_setequal(fit$exemplars$expert, c(1:3, 5:6))
  expect_identical(unname(fit$groups), replace(groups, 4, NA))
  alone <- study_result(finish_study(study_drop(study, c(1, 4)), answer))
  expect_identical(alone$status, "data_exhausted")

  # The last expert's answers were typed from another's sheet.
  while (nrow(owed <- study_ask(study)) > 0) {
    told <- answers_to(owed, function(expert, task) answer(pmin(expert, 44), task))
    study <- study_tell(study, cbind(told, answer_id = paste(told$expert, told$task)))
  }
  expect_equal(study_result(study)$groups[[45]], 2)
  right <- raw_answers(study)[-1]
  right$value <- answer(right$expert, right$task)
  study <- finish_study(suppressMessages(study_tell(study, right, replace = TRUE)), answer)
  expect_false(study_result(study)$groups[[45]] %in% 2)
})

test_that("its forecast is a budget that settles nearly everyone, and not twice too much", {
  withr::local_seed(1)
  inst <- many_groups(0.1 + 0.8 * rows, groups)
  seed <- .Random.seed
  budget <- budget_forecast(inst, method = method_nearest())
  expect_identical(.Random.seed, seed)
  settled <- function(budget) {
    fits <- replicate(
      10,
      silent_fit(bandit_bernoulli(inst), method_nearest(), 0.05, budget, 3)$groups
    )
    mean(!is.na(fits))
  }
  expect_gt(settled(budget), 0.95)
  expect_lt(settled(budget %/% 2), 0.8)
  expect_lt(budget_forecast(inst, method = method_nearest(), sigma = 0.1), budget)
  expect_equal(budget_forecast(two_groups(0.5, 0.5, 1:2), method = method_nearest()), Inf)
})

test_that("the search goes on until a small group has three exemplars", {
  withr::local_seed(4)
  fewest <- replicate(25, {
    truth <- runif(900) < 0.5
    accuracy <- c(runif(100, 0.85, 0.975), rep(0.5, 20))
    answer <- function(expert, task) (runif(length(task)) < accuracy[expert]) == truth[task]
    bandit <- bandit_function(answer, 120, 900, categorical = TRUE)
    fit <- cluster_experts(bandit, method = method_nearest(8, 150, 0.25), budget = 12000)
    min(table(fit$exemplars$group))
  })
  expect_gte(min(fewest), 3)
})
