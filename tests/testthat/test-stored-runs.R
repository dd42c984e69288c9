# A stored run ends with the true groups, and keeps each answer and each label that it had.
expect_goes_on <- function(before, after, world) {
  # Only a mixture that was told to tolerate mistakes may make them.
  allowed <- if (after$guaranteed) 0 else allowed_mistakes(after$mistakes, length(world$truth))
  expect_lte(misplaced_in(after, world$truth), allowed)
  earlier <- raw_answers(before)
  expect_true(all(earlier$value %in% raw_answers(after)$value))
  if (before$guaranteed) {
    expect_true(after$guaranteed)
    expect_identical(after$delta, before$delta)
    labelled <- !is.na(before$groups)
    expect_true(!any(labelled) || same_partition(before$groups[labelled], after$groups[labelled]))
  }
}

for (folder in fixture_folders()[-(1:3)]) {
  format <- format_of(folder)
  for (name in names(Filter(function(case) case$since <= format, fixture_runs))) {
    test_that(paste("the", name, "studies and fits of", basename(folder), "go on"), {
      withr::local_seed(1)
      world <- fixture_run_world(fixture_runs[[name]])
      for (stored in paste0(name, "-", fixture_stages)) {
        study <- load_as_seen(folder, stored)
        # A mixture that may stop early among twelve experts can doubt its groups.
        as_expected <- if (name == "priced-mixture") unwarned else identity
        finished <- as_expected(study_result(finish_study(study, world$answer)))
        expect_goes_on(as_expected(study_result(study)), finished, world)
        fit <- readRDS(file.path(folder, paste0(stored, "-fit.rds")))
        expect_goes_on(fit, as_expected(resume_clustering(fit, fixture_world_bandit(world))), world)
      }
    })
  }

  test_that(paste("a sheet that was out for a study of", basename(folder), "goes in"), {
    withr::local_seed(1)
    study <- load_study(file.path(folder, "sequential.rds"))
    sheet <- read_responses(file.path(folder, "sequential-sheet.csv"), blank = "NA")
    sheet$value <- fixture_answer(sheet$expert, sheet$task)
    for (columns in list(names(sheet), c("answer_id", "value"))) {
      told <- merge(raw_answers(study_tell(study, sheet[columns])), sheet)
      expect_equal(nrow(told), nrow(sheet))
    }
  })
}

test_that("a run of an earlier engine goes on with no more delta than it had left", {
  levels <- function(study) exp(-study$plan$known$threshold)
  for (path in Sys.glob(fixture_path("format-[45]", "*.rds"))) {
    stored <- if (!grepl("-(seen|fit)|checkpoint", basename(path))) readRDS(path)
    if (!identical(stored$plan$method$name, "sequential")) {
      next
    }
    study <- load_study(path)
    delta <- stored$plan$delta + sum(stored$plan$earlier$earlier_delta)
    expect_lte(sum(levels(study), study$plan$known$limits_delta), delta * (1 + 1e-12))
  }

  # Twelve experts and two groups: the limits had a sixth of delta, and eta was a half.
  path <- fixture_path("format-4", "sequential.rds")
  state <- readRDS(path)$state
  study <- load_study(path)
  begun <- state$method.roster.trials
  left <- (state$method.roster.label < 0) * ifelse(begun == 0, 1, 0.05) * 0.5 * 0.05 * 5 / 6 / 12
  expect_true(any(left > 0 & begun == 1))
  expect_equal(levels(study), 0.98 * left)
  expect_equal(
    study$plan$known$limits_delta,
    0.05 / 6 / (state$method.attempts + 1) + 0.02 * sum(left)
  )
})

test_that("a fit of an earlier engine shows the same evidence once it is upgraded", {
  fields <- c("groups", "status", "representatives", "evidence", "queries_by_step", "delta")
  for (path in Sys.glob(fixture_path("format-4", "*-[ms]*-fit.rds"))) {
    fit <- readRDS(path)
    if (fit$method$name != "sequential" || is.null(fit$resume)) {
      next
    }
    run <- stored_run(check_fit(fit))
    bandit <- bandit_function(fixture_answer, fit$experts, fit$tasks, fit$sigma)
    upgraded <- stored_fit(bandit, run$plan, run$state, fit$journal)
    expect_equal(unclass(upgraded)[fields], unclass(fit)[fields], label = basename(path))
    labelled <- function(task) sum(fit$evidence$task[!is.na(fit$groups)] %in% task)
    expect_equal(labelled(upgraded$task), labelled(fit$task))
    in_order <- function(limits) sort(limits$lower[is.finite(limits$lower)])
    expect_equal(in_order(upgraded$limits), in_order(fit$limits))
  }
})

test_that("a run whose scout is of another revision keeps its answers, and ends as well", {
  withr::local_seed(1)
  chances <- rbind(rep(c(0.1, 0.9), 100), 0.9)[rep(1:2, 10), ]
  bandit <- bandit_bernoulli(chances)
  for (method in list(method_mixture(), method_batched(), method_nearest())) {
    f <- function(expert, task) query_bandit(bandit, expert, task)
    study <- start_study(20, 200, bounds = 0:1, method = method, budget = 6000)
    study <- study_tell(study, answers_to(study_ask(study), f))
    is_scout <- startsWith(names(study$state), "method.scout.")
    study$state <- c(study$state[!is_scout], method.scout.revision = 0)
    before <- study_result(study <- seal(study))
    after <- study_result(finish_study(study, f))
    expect_gt(before$queries, 0)
    expect_true(same_partition(after$groups, rep(1:2, 10)), label = method$name)
  }
})
