# Runs that are wrong and still guaranteed, and runs that are right and flagged.
check_errors <- function(runs, world, k = 2) {
  rowSums(replicate(runs, {
    made <- world()
    fit <- silent_fit(made$bandit, method_sequential(0.5), k = k)
    right <- same_partition(unname(fit$groups), made$truth)
    c(missed = !right && fit$guaranteed, false = right && !fit$guaranteed, wrong = !right)
  }))
}
world_of <- function(inst, means = inst) list(bandit = matrix_bandit(means), truth = inst$groups)

test_that("a sound model is not flagged in 7% of runs; the benchmarks measure the 1%", {
  withr::local_seed(1)
  two <- check_errors(120, function() world_of(groups_instance(30, 2, 1.5)))
  three <- check_errors(80, function() world_of(groups_instance(30, 3, 2)), k = 3)
  expect_rate_at_most(two[["false"]] + three[["false"]], 200, 0.01)
})

test_that("further groups, unequal experts or fixed answers do not pass in half of the runs", {
  withr::local_seed(1)
  worlds <- list(
    function() world_of(groups_instance(100, 4, 1.5)),
    function() world_of(groups_instance(100, 4, 1, "levels")),
    function() {
      inst <- sparse_instance(200, 50, 10, 1)
      world_of(inst, as.matrix(inst) + stats::rnorm(1e4, sd = 0.25))
    },
    function() {
      inst <- sparse_instance(100, 50, 25, 0.6, baseline = 0.2)
      answers <- matrix(stats::rbinom(5000, 1, as.matrix(inst)), 100)
      f <- function(expert, task) answers[cbind(expert, task)]
      list(bandit = bandit_function(f, 100, 50, bounds = 0:1), truth = inst$groups)
    }
  )
  for (world in worlds) {
    errors <- check_errors(25, world)
    expect_gt(errors[["wrong"]], 10)
    expect_rate_at_most(errors[["missed"]], 25, 0.1)
  }
})

test_that("a third group of equal size does not pass the default check in 27% of runs", {
  withr::local_seed(1)
  centres <- outer(1:3, ceiling(1:100 / 10), `==`) * 1
  errors <- check_errors(60, function() world_of(many_groups(centres, sample(rep(1:3, 20)))))
  expect_rate_at_most(errors[["missed"]], 60, 0.07)
})

test_that("a finding warns, and says what to do next", {
  withr::local_seed(1)
  inst <- groups_instance(100, 3, 2)
  expect_warning(
    fit <- cluster_experts(matrix_bandit(inst), budget = 1e5),
    "larger `k`",
    class = "banditclust_warning_model"
  )
  expect_false(fit$guaranteed)
  expect_identical(fit$checked, "failed")
  expect_true(diff(inst$groups[fit$checks$further_group$experts]) != 0)
  expect_warning(fit <- cluster_experts(bandit_gaussian(inst)), "means form 3 groups")
  expect_false(fit$guaranteed)
  expect_warning(
    cluster_experts(bandit_gaussian(as.matrix(inst)), method = method_three_step()),
    "3 groups"
  )
})

test_that("drift after the labelling is found", {
  inst <- withr::with_seed(1, groups_instance(100, 2, 1))
  run <- function(from) {
    asked <- 0
    f <- function(expert, task) {
      asked <<- asked + length(expert)
      gaussian_answers(inst)(expert, task) + (asked > from)
    }
    withr::with_seed(1, silent_fit(bandit_function(f, 100, 6, sigma = 1)))
  }
  steady <- run(Inf)
  expect_true(steady$guaranteed)
  expect_match(run(steady$queries - steady$checks$queries)$caveats, "drifted")
})

test_that("the check keeps to its share, its rounds and the budget, and print() says so", {
  bandit <- matrix_bandit(withr::with_seed(1, groups_instance(100, 2, 1)))
  run <- function(verify, budget = 1e6) {
    withr::with_seed(
      1,
      cluster_experts(bandit, method = method_sequential(verify = verify), budget = budget)
    )
  }
  plain <- run(0)
  checked <- run(0.3)
  expect_identical(checked$groups, plain$groups)
  expect_equal(checked$queries, plain$queries + checked$queries_by_step[["verify"]])
  expect_true(
    checked$checks$queries <= 0.3 * plain$queries && checked$checks$queries > 0.2 * plain$queries
  )
  expect_lte(checked$rounds, plain$rounds + 21)
  by_default <- run(NULL)$checks$queries
  expect_true(by_default > checked$checks$queries && by_default <= 1.2 * plain$queries)
  expect_match(printed(checked), "It assumes at most 2 groups.*checked on [0-9,]+ queries")
  expect_match(printed(plain), "not checked")
  for (spare in c(0, 1, 5, 40)) {
    short <- run(NULL, plain$queries + spare)
    expect_true(short$status == "complete" && short$queries <= plain$queries + spare)
    expect_identical(glance(short)$checked, if (spare < 2) "skipped" else "cut short")
    expect_match(printed(short), if (spare < 2) "ended before the check" else "cut short")
    expect_no_match(printed(short), "no fault")
    expect_identical(resume_clustering(short, bandit)$checked, short$checked)
    whole <- withr::with_seed(1, resume_clustering(short, bandit, short$checks$wanted))
    expect_identical(whole[c("groups", "checked")], checked[c("groups", "checked")])
  }
  expect_identical(c(plain$checked, checked$checked), c("skipped", "passed"))
  expect_identical(run(NULL, plain$queries %/% 2)$checked, "skipped")
  expect_refusal(method_sequential(verify = -1), "argument", "verify")
})

test_that("repeats that never vary are pointed out", {
  withr::local_seed(1)
  bandit <- bandit_function(function(expert, task) expert %% 2, 20, 3, bounds = 0:1)
  expect_message(fit <- cluster_experts(bandit, budget = 1e4), "never varied")
  expect_true(fit$guaranteed)
})

test_that("a group's draws are spread over its experts", {
  withr::local_seed(1)
  loads <- replicate(20, {
    queries <- cluster_experts(bandit_gaussian(sparse_instance(1000, 200, 10, 1)))$queries_by_expert
    max(queries) / stats::median(queries)
  })
  expect_lt(stats::median(loads), 25)
})

test_that("what was begun under format 1 goes on without the check", {
  withr::local_seed(1)
  folder <- fixture_path("format-1")
  study <- finish_study(load_study(file.path(folder, "sequential.rds")), fixture_answer)
  fit <- resume_clustering(readRDS(file.path(folder, "stopped-fit.rds")), fixture_bandit(), 1e4)
  for (result in list(study_result(study), fit)) {
    expect_named(result$queries_by_step, c("search", "task", "classify"))
    expect_match(printed(result), "not checked")
  }
})

test_that("stored runs say what became of their check", {
  folder <- fixture_path("format-4")
  checked <- function(name) glance(readRDS(file.path(folder, paste0(name, ".rds"))))$checked
  found <- lapply(c("rescued-fit", "finished-fit", "finished", "many-check"), checked)
  expect_identical(unlist(found), c("skipped", "passed", "passed", "cut short"))
  short <- readRDS(file.path(folder, "finished-fit.rds"))
  short$budget <- short$queries - 1
  expect_match(printed(short), "cut short")
})
