# Saves the fixtures of the installed package's format version.   Rscript tools/make-fixtures.R
# A fixture is made once: one that exists is left as it is, and later releases must read it.
library(banditclust)
source("tests/testthat/helper-study.R")
source("tests/testthat/helper-fixture-runs.R")
source("tests/testthat/helper-bandits.R")
source("tests/testthat/helper-failures.R")
source("tests/testthat/helper-endpoints.R")
folder <- sprintf("tests/testthat/fixtures/format-%d", start_study(2, 1, 1, budget = 1)$format)
dir.create(folder, showWarnings = FALSE, recursive = TRUE)

# `save(path)` runs only if `name` is not there yet.
fixture <- function(name, save) {
  set.seed(1)
  if (!file.exists(file.path(folder, name))) invisible(save(file.path(folder, name)))
}

# A study, and beside it what a user could see of it.
study_fixture <- function(name, make) {
  fixture(paste0(name, ".rds"), function(path) {
    study <- make()
    save_study(study, path)
    seen <- list(owed = study_ask(study), answers = raw_answers(study))
    saveRDS(c(seen, study_result(study)[c("groups", "queries")]), sub(".rds$", "-seen.rds", path))
  })
}

new_study <- function(method, budget, sigma = 1) {
  start_study(fixture_experts, fixture_tasks, sigma, method = method, budget = budget)
}

run_until <- function(study, is_midway, f = fixture_answer, least_owed = 2) {
  while (!is_midway(study_result(study)) || sum(study_ask(study)$n) < least_owed) {
    stopifnot("The study ended too soon." = nrow(study_ask(study)) > 0)
    study <- study_tell(study, answers_to(study_ask(study), f))
  }
  study
}

midway <- function(name, method, budget, is_midway) {
  study_fixture(name, function() {
    study <- run_until(new_study(method, budget), is_midway)
    first <- answers_to(study_ask(study), fixture_answer)[1, ]
    study_tell(study, cbind(first, answer_id = "a"))
  })
}

# Cells were lost in closed rounds, an expert was dropped, and half of a sheet has come back, with
# an NA in it.
troubled <- function(name, method, budget, is_midway, extra_budget = 0, sigma = 1) {
  study_fixture(paste0(name, "-troubled"), function() {
    study <- study_drop(new_study(method, budget, sigma), fixture_dropped)
    study <- study_tell(study, answers_to(study_ask(study), fixture_patchy_answer))
    study <- study_extend(study, extra_budget)
    has_losses <- function(fit) is_midway(fit) && anyNA(raw_answers(fit)$value)
    study <- run_until(study, has_losses, fixture_patchy_answer, least_owed = 4)
    stopifnot(length(study$state$cells.lost) > 0)
    sheet <- read_responses(write_queries(study, tempfile()), blank = "NA")
    sheet$value <- fixture_patchy_answer(sheet$expert, sheet$task)
    sheet$value[1] <- NA
    study_tell(study, sheet[seq_len(nrow(sheet) %/% 2), ])
  })
}

labelled <- function(least) function(fit) sum(!is.na(fit$groups)) >= least
midway("sequential-search", method_sequential(), 1e5, function(fit) fit$rounds >= 2)
midway("sequential", method_sequential(), 1e5, labelled(5))
midway("three_step", method_three_step(), 1e6, function(fit) fit$rounds >= 12)
midway("once", method_once(), 60, function(fit) fit$rounds >= 3)
midway("uniform", method_uniform(), 300, function(fit) TRUE)

lost_some <- function(fit) {
  answers <- raw_answers(fit)
  anyNA(answers$value[answers$expert != fixture_dropped])
}
in_trials <- function(fit) fit$queries_by_step[["classify"]] > 20 && lost_some(fit)
troubled("sequential", method_sequential(), 1e5, in_trials, sigma = 6)
troubled("three_step", method_three_step("Zo\u00eb"), 1e6, lost_some)
troubled("once", method_once(), 70, lost_some)
troubled("uniform", method_uniform(), 150, lost_some, extra_budget = 300)

if (!endsWith(folder, "format-1")) {
  among_three <- function(name, is_midway) {
    study_fixture(name, function() {
      study <- start_study(fixture_experts, fixture_tasks, 4, budget = 1e5, k = 2:4)
      run_until(study, is_midway, fixture_three_answer)
    })
  }
  among_three("many-search", function(fit) fit$k == 2 && fit$rounds > 60 || fit$k == 3)
  among_three("many-trials", labelled(6))
  among_three("many-check", function(fit) fit$checks$queries > 0)
  fixture("run-checkpoint.rds", function(path) try(fixture_run(path, fails_at = 40), silent = TRUE))
}

if (!grepl("format-[12]$", folder)) {
  for (name in names(fixture_noisy)) {
    study_fixture(name, function() {
      case <- fixture_noisy[[name]]
      study <- do.call(
        start_study,
        c(list(fixture_experts, fixture_tasks, budget = 1e7), case$study)
      )
      run_until(study, case$is_midway, case$answer)
    })
  }
}

if (!grepl("format-[1-6]$", folder)) {
  midway("batched", method_batched(), 5000, function(fit) fit$queries_by_step[["task"]] > 0)
  troubled(
    "batched",
    method_batched(16),
    3e4,
    function(fit) NROW(fit$scores) > 0 && lost_some(fit),
    sigma = 6
  )
  study_fixture("categorical", function() {
    study <- start_study(
      fixture_experts,
      fixture_tasks,
      method = method_mixture(),
      budget = 200,
      categorical = TRUE
    )
    run_until(study, function(fit) fit$rounds >= 4, fixture_word)
  })
}

if (!grepl("format-[123]$", folder)) {
  midway("mixture", method_mixture(per_expert = 12), 100, function(fit) fit$rounds >= 3)
  troubled("mixture", method_mixture(), 200, lost_some)
}

if (!grepl("format-[1-7]$", folder)) {
  study_fixture("lenient", function() {
    study <- start_study(60, 2, 1, budget = 1e5, mistakes = 0.2)
    run_until(study, function(fit) sum(!is.na(fit$groups)) > 35, fixture_parity)
  })
}

if (!grepl("format-[1-8]$", folder)) {
  nearest <- function(name, is_midway, ...) {
    study_fixture(name, function() {
      study <- start_study(fixture_experts, 200, budget = 3000, categorical = TRUE, ...)
      run_until(study, is_midway, fixture_reply)
    })
  }
  nearest("nearest-search", function(fit) TRUE)
  nearest("nearest", function(fit) fit$queries_by_step[["classify"]] > 0)
  nearest(
    "nearest-match",
    function(fit) fit$rounds >= 3,
    method = method_nearest(tolerance = 0.3),
    known = c(`01` = "odd", `02` = "even"),
    missing = "retry"
  )
}

if (!grepl("format-[1-9]$", folder)) {
  # An exemplar's cells keep failing, and one expert is silent.
  study_fixture("nearest-troubled", function() {
    known <- c(`01` = "odd", `02` = "even")
    study <- start_study(
      fixture_experts,
      200,
      budget = 3000,
      categorical = TRUE,
      known = known,
      missing = "retry"
    )
    failing <- function(expert, task) {
      replace(fixture_reply(expert, task), expert == "07" | expert == "01" & task %% 5 == 0, NA)
    }
    run_until(study, function(fit) fit$rounds >= 3, failing)
  })
  fixture("newcomers-alone-fit.rds", function(path) saveRDS(fit_with_newcomers_alone(), path))
}

study_fixture("finished", function() {
  finish_study(new_study(method_sequential(), 1e5), fixture_answer)
})

fit_fixture <- function(name, fit) fixture(paste0(name, ".rds"), function(path) saveRDS(fit, path))
fit_fixture("stopped-fit", cluster_experts(fixture_bandit(), budget = 60))
fit_fixture("finished-fit", cluster_experts(fixture_bandit(), budget = 1e5))
fit_fixture("simulated-fit", cluster_experts(fixture_simulation(), budget = 700))
fit_fixture("rescued-fit", {
  # Fails in the middle of a round, soon after a cell was lost.
  lost <- FALSE
  asked <- 0
  failing <- function(expert, task) {
    asked <<- if (lost) asked + 1 else 0
    stopifnot("down" = asked < 5)
    value <- fixture_patchy_answer(expert, task)
    lost <<- lost || is.na(value)
    value
  }
  bandit <- bandit_function(failing, fixture_experts, fixture_tasks, 6, NULL, 1, "close")
  fit <- tryCatch(cluster_experts(bandit, budget = 1e5), error = function(problem) problem$fit)
  stopifnot(length(fit$journal$inbox$cell) > 0, anyNA(raw_answers(fit)$value))
  fit
})
# Format 9 could hold false labels. Each of these is the first run that has one.
if (endsWith(folder, "format-9")) {
  first_with <- function(is_false, run) {
    repeat {
      if (isTRUE(is_false(x <- suppressMessages(run())))) return(x)
    }
  }
  is_with_ones <- function(fit, experts) any(fit$groups[experts] == fit$groups[2], na.rm = TRUE)
  fit_fixture(
    "false-newcomers-fit",
    first_with(function(fit) is_with_ones(fit, 5:14), fit_with_newcomers_alone)
  )
  slow <- function() first_with(function(study) is_with_ones(study_result(study), 3), slow_study)
  study_fixture("false-slow", slow)
  fit_fixture("false-slow-fit", study_result(slow()))
  for (missing in c("retry", "close")) {
    silent <- function() {
      gateway_fit(gateway_bandit(gateway_replies(400), is_fifth_silent, missing = missing))
    }
    name <- paste0("false-match-", missing, "-fit")
    fit_fixture(name, first_with(function(fit) !anyNA(fit$groups), silent))
  }
}
# Format 9 had single audits. From format 11, one is part of a series.
if (endsWith(folder, "format-9")) {
  fit_fixture("audit", {
    bandit <- endpoints(fixture_replies())
    fit <- cluster_experts(bandit, budget = 3000, known = endpoint_models[1:4])
    audit_groups(fit, endpoints(fixture_replies(), c(ep1 = "sorry")), 600)
  })
}
if (!grepl("format-([1-9]|10)$", folder)) {
  # It has a lone reference, and has stopped short.
  fit_fixture("verified-fit", {
    ids <- setdiff(endpoint_ids, "ref4")
    bandit <- endpoints(fixture_replies(), c(ep3 = "foreign"), ids = ids)
    verify_experts(bandit, endpoint_models[1:3], endpoint_models[5:8], budget = 500)
  })
  fixture("crowd.rds", function(path) {
    crowd <- cluster_crowd(
      bluebird$answers[c(TRUE, FALSE, FALSE, FALSE), ],
      gold = bluebird$gold[1:5]
    )
    saveRDS(crowd, path)
    seen <- lapply(c("experts", "tasks", "groups"), tidy, x = crowd)
    saveRDS(seen, file.path(folder, "crowd-seen.rds"))
  })
  fixture("audit.rds", function(path) {
    audit <- verified(endpoints(fixture_replies()))
    for (to in list(NULL, c(ep1 = "sorry"), NULL)) {
      audit <- audit_groups(audit, endpoints(fixture_replies(), to), 200)
    }
    saveRDS(audit, path)
    saveRDS(tidy(audit, "history"), file.path(folder, "audit-seen.rds"))
  })
}
fixture("checkpoint", function(path) fixture_experiment(3, path))
fixture("checkpoint-methods", function(path) fixture_comparison(2, path))

# The ways in which a study and a fit start, go one step, and take in experts.
as_study <- list(
  start = function(world, ...) start_study(world$experts, fixture_tasks, 4, ...),
  step = function(x, world) study_tell(x, answers_to(study_ask(x), world$answer)),
  add = function(x, world) add_experts(x, world$experts),
  fit = study_result,
  ended = function(x) nrow(study_ask(x)) == 0
)
as_fit <- list(
  start = function(world, ...) {
    interrupted(world, 1, function(bandit) cluster_experts(bandit, ...))
  },
  step = function(x, world) interrupted(world, 1, function(bandit) resume_clustering(x, bandit)),
  add = function(x, world) interrupted(world, 0, function(bandit) add_experts(x, bandit, 1e5)),
  fit = identity,
  ended = function(x) x$status != "in_progress"
)

# The fit of `run(bandit)`, whose function fails after so many `calls`.
interrupted <- function(world, calls, run) {
  f <- function(expert, task) {
    stopifnot("down" = (calls <<- calls - 1) >= 0)
    world$answer(expert, task)
  }
  tryCatch(run(fixture_world_bandit(world, f)), banditclust_error_callback = function(e) e$fit)
}

# The case at its start, after half of its last stretch, and at its end.
stages_of <- function(case, way) {
  world <- fixture_world(case$groups)
  history <- if (case$history) {
    answers_to(expand.grid(expert = world$experts, task = fixture_tasks, n = 2), function(...) {
      do.call(world$answer, lapply(list(...), as.character))
    })
  }
  budget <- if (identical(case$method$name, "mixture")) 900 * max(1, case$job$prices) else 1e5
  method <- if (is.null(case$method)) method_sequential() else case$method
  start <- list(world, method = method, budget = budget, k = case$k, history = history)
  x <- do.call(way$start, c(start, case$job))
  for (number in seq_along(case$added)) {
    when <- case$added[[number]]
    while (!way$ended(x) && (when == "end" || sum(!is.na(way$fit(x)$groups)) < when)) {
      x <- way$step(x, world)
    }
    stopifnot(way$ended(x) == (when == "end"))
    world <- fixture_world(case$groups, 2 * number)
    x <- way$add(x, world)
  }
  steps <- list(x)
  while (!way$ended(x)) {
    steps <- c(steps, list(x <- way$step(x, world)))
  }
  # Midway is before the check, which takes the last rounds.
  labelling <- vapply(steps, function(x) anyNA(way$fit(x)$groups), NA)
  midway <- max(2, if (any(labelling)) max(which(labelling)) - 1 else length(steps) %/% 2)
  stats::setNames(steps[c(1, midway, length(steps))], fixture_stages)
}

if (!grepl("format-[123]$", folder)) {
  made <- file.exists(file.path(folder, paste0(names(fixture_runs), "-end-fit.rds")))
  for (name in names(fixture_runs)[!made]) {
    set.seed(1)
    studies <- stages_of(fixture_runs[[name]], as_study)
    fits <- stages_of(fixture_runs[[name]], as_fit)
    for (stage in fixture_stages) {
      study_fixture(paste0(name, "-", stage), function() studies[[stage]])
      fit_fixture(paste0(name, "-", stage, "-fit"), fits[[stage]])
    }
  }
  # A sheet that was sent out for a stored study.
  fixture("sequential-sheet.csv", function(path) {
    write_queries(load_study(file.path(folder, "sequential.rds")), path)
  })
}
