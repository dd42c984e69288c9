midway <- function() {
  withr::local_seed(1)
  study <- start_study(fixture_experts, fixture_tasks, sigma = 1, budget = 1e4)
  for (round in 1:8) {
    study <- study_tell(study, answers_to(study_ask(study), fixture_answer))
  }
  study
}

for (folder in fixture_folders()) {
  methods <- setdiff(
    names(all_methods),
    c("mixture", "batched")[format_of(folder) < c(4, 7)]
  )
  for (name in c("sequential-search", methods)) {
    test_that(paste("the", name, "study of", basename(folder), "opens whole and runs to its end"), {
      withr::local_seed(1)
      study <- load_as_seen(folder, name)
      expect_true(same_partition(study_result(finish_study(study, fixture_answer)), fixture_truth))
    })
  }

  for (name in paste0(methods, "-troubled")) {
    test_that(paste("the", name, "study of", basename(folder), "keeps its losses and its sheet"), {
      withr::local_seed(1)
      study <- load_as_seen(folder, name)
      answers <- raw_answers(study)
      again <- answers[!is.na(answers$answer_id), -1]
      expect_identical(study_tell(study, again), study)

      spy <- spy_on(fixture_patchy_answer)
      groups <- study_result(finish_study(study, spy$f))$groups
      closed <- answers[is.na(answers$value), ]
      asked <- paste(spy$pairs()[, 1], spy$pairs()[, 2])
      expect_false(any(asked %in% paste(closed$expert, closed$task)))
      expect_false(fixture_dropped %in% spy$pairs())
      expect_gte(sum(!is.na(groups)), 7)
      expect_true(same_partition(groups[!is.na(groups)], fixture_truth[!is.na(groups)]))
    })
  }

  test_that(paste("the finished, rescued and simulated runs of", basename(folder), "open"), {
    withr::local_seed(1)
    stored <- function(name) readRDS(file.path(folder, paste0(name, "-fit.rds")))
    study <- load_study(file.path(folder, "finished.rds"))
    expect_identical(study_result(study)$groups, fixture_truth)
    expect_equal(nrow(study_ask(study)), 0)
    expect_match(printed(summary(stored("finished"))), "complete.*6 and 6.*Guarantee")
    expect_identical(resume_clustering(stored("finished"), fixture_bandit())$groups, fixture_truth)

    patchy <- bandit_function(fixture_patchy_answer, fixture_experts, fixture_tasks, 6)
    resumed <- resume_clustering(stored("rescued"), patchy)
    expect_identical(resumed$groups, fixture_truth)
    expect_true(all(raw_answers(stored("rescued"))$value %in% raw_answers(resumed)$value))
    resumed <- resume_clustering(stored("simulated"), fixture_simulation(), 1e5)
    expect_identical(resumed$groups, fixture_truth)
  })

  test_that(paste("no method's new argument orphans the checkpoint of", basename(folder)), {
    copy <- withr::local_tempdir()
    file.copy(list.files(file.path(folder, "checkpoint-methods"), full.names = TRUE), copy)
    suppressWarnings(classes = "banditclust_warning", {
      expect_message(runs <- as.data.frame(fixture_comparison(3, copy)), "Resuming")
    })
    expect_identical(runs$status, rep("complete", 12))
  })

  test_that(paste("the stopped fit and the checkpoint of", basename(folder), "resume"), {
    withr::local_seed(1)
    fit <- readRDS(file.path(folder, "stopped-fit.rds"))
    expect_true(same_partition(resume_clustering(fit, fixture_bandit(), 1e4), fixture_truth))
    copy <- withr::local_tempdir()
    file.copy(list.files(file.path(folder, "checkpoint"), full.names = TRUE), copy)
    stored <- unlist(lapply(list.files(copy, "^runs", full.names = TRUE), function(file) {
      readRDS(file)$runs$queries
    }))
    suppressWarnings(classes = "banditclust_warning", {
      expect_message(runs <- as.data.frame(fixture_experiment(4, copy)), "Resuming")
    })
    expect_equal(sort(runs$queries[runs$replicate <= 3]), sort(stored))
  })
}

for (folder in fixture_folders()[-1]) {
  test_that(
    paste("the studies of many groups and the run's checkpoint of", basename(folder), "go on"),
    {
      withr::local_seed(1)
      for (name in paste0("many-", c("search", "trials", "check"))) {
        study <- load_as_seen(folder, name)
        expect_identical(
          study_result(finish_study(study, fixture_three_answer))$groups,
          fixture_three
        )
      }
      copy <- withr::local_tempfile()
      file.copy(file.path(folder, "run-checkpoint.rds"), copy)
      expect_message(fit <- fixture_run(copy), "Resuming")
      expect_identical(fit$groups, fixture_truth)
    }
  )
}

for (folder in fixture_folders()[-(1:2)]) {
  test_that(paste("the studies with other noise and with retries of", basename(folder), "go on"), {
    withr::local_seed(1)
    for (name in names(fixture_noisy)) {
      study <- finish_study(load_as_seen(folder, name), fixture_noisy[[name]]$answer)
      expect_identical(study_result(study)$groups, fixture_noisy[[name]]$truth)
    }
  })
}

for (folder in fixture_folders()[-(1:6)]) {
  test_that(paste("the study with words of", basename(folder), "goes on"), {
    withr::local_seed(1)
    fit <- study_result(finish_study(load_as_seen(folder, "categorical"), fixture_word))
    expect_identical(fit$groups, fixture_truth)
    expect_setequal(fit$options$option, c("oui", "s\u00ed", "no", "non"))
  })
}

test_that("a run begun under format 1 goes on with a known sigma, though its answers are bounded", {
  fit <- readRDS(fixture_path("format-1", "simulated-fit.rds"))
  expect_identical(resume_clustering(fit, fixture_simulation(), 1e5)$noise, "known")
  expect_identical(cluster_experts(fixture_simulation())$noise, "bounded")

  # The same study as that release would have stored, had it been given bounds.
  study <- readRDS(fixture_path("format-1", "sequential.rds"))
  study$bounds <- c(-100, 100)
  expect_identical(study_result(finish_study(seal(study), fixture_answer))$noise, "known")
})

for (folder in fixture_folders()[-(1:8)]) {
  test_that(paste("the nearest method's studies of", basename(folder), "open whole and finish"), {
    for (name in c("nearest-search", "nearest", "nearest-match")) {
      fit <- study_result(finish_study(load_as_seen(folder, name), fixture_reply))
      expect_true(same_partition(fit, fixture_truth))
    }
  })
}

for (folder in fixture_folders()[-(1:9)]) {
  test_that(paste("the runs of", basename(folder), "with cells that are not known go on"), {
    withr::local_seed(1)
    study <- finish_study(load_as_seen(folder, "nearest-troubled"), fixture_reply)
    expect_true(same_partition(study_result(study), fixture_truth))
    fit <- readRDS(file.path(folder, "newcomers-alone-fit.rds"))
    expect_identical(resume_clustering(fit, newcomer_bandit(1:14), 1e5)$status, "complete")
  })
}

test_that("the current format has its fixtures", {
  expect_true(dir.exists(fixture_path(paste0("format-", stored_format))))
})

test_that("a study is plain data, and saves and loads unchanged", {
  study <- midway()
  expect_true(all(rapply(unclass(study), is.atomic)))
  expect_identical(load_study(save_study(study, withr::local_tempfile())), study)
  expect_refusal(save_study(study, file.path(tempfile(), "study.rds")), "file")
  sheet <- write_queries(study, withr::local_tempfile(fileext = ".csv"))
  expect_refusal(save_study(study, sheet), "file", "may hold answers")
})

test_that("truncated, foreign, newer and edited studies are refused", {
  study <- midway()
  path <- save_study(study, withr::local_tempfile())
  bytes <- readBin(path, "raw", 1e6)
  for (kept in round(length(bytes) * c(0, 0.01, 0.5, 0.95))) {
    writeBin(bytes[seq_len(kept)], path)
    expect_refusal(load_study(path), "state", "damaged")
  }
  refused <- function(object, pattern) {
    saveRDS(object, path)
    expect_refusal(load_study(path), "state", pattern)
  }
  refused(mtcars, "not a study")
  refused(modifyList(study, list(format = 99L)), "newer release")
  refused(modifyList(study, list(sigma = rep(0.1, 6))), "inconsistent")
  refused(modifyList(study, list(state = NULL)), "inconsistent")
  study$journal$log[[1]]$value[1] <- 0
  refused(study, "inconsistent")
  expect_refusal(load_study(tempfile()), "file")
})

test_that("damage that gets past the checksum never crashes the core", {
  withr::local_seed(1)
  folder <- fixture_path(paste0("format-", stored_format))
  outcomes <- character()
  for (name in c(
    "sequential-search",
    "many-search",
    "many-trials",
    "many-check",
    "estimated",
    "retry-three_step",
    "nearest",
    names(all_methods)
  )) {
    whole <- load_study(file.path(folder, paste0(name, ".rds")))
    answers <- answers_to(
      study_ask(whole),
      if (name == "nearest") fixture_reply else fixture_answer
    )
    for (field in names(whole$state)) {
      column <- whole$state[[field]]
      damaged <- replace(column, 1, sample(c(-1, 0, 1, 5, 1e6, NaN), 1))
      study <- whole
      study$state[[field]] <- if (runif(1) < 0.2) column[-1] else damaged
      outcome <- tryCatch(
        class(suppressMessages(suppressWarnings(study_result(study_tell(seal(study), answers)))))[
          1
        ],
        error = function(problem) class(problem)[1]
      )
      outcomes <- c(outcomes, outcome)
    }
  }
  expect_setequal(outcomes, c("banditclust_fit", "banditclust_error_state"))
})

test_that("a kill at any step of a save leaves the old study or the new one", {
  skip_on_cran()
  skip_on_os("windows")
  withr::local_seed(1)
  old <- start_study(500, 5, sigma = 1, method = method_uniform(), budget = 2500)
  new <- study_tell(old, answers_to(study_ask(old)[-1, ], function(expert, task) rnorm(expert)))
  folder <- withr::local_tempdir()
  steps <- list(
    list("writeBin", exit = TRUE, leaves = old),
    list("Sys.chmod", exit = FALSE, leaves = old),
    list("file.rename", exit = FALSE, leaves = old),
    list("file.rename", exit = TRUE, leaves = new)
  )
  for (number in seq_along(steps)) {
    step <- steps[[number]]
    path <- save_study(old, file.path(folder, paste0("study", number)))
    saver <- parallel::mcparallel({
      kill <- quote(tools::pskill(Sys.getpid(), tools::SIGKILL))
      moment <- stats::setNames(list(kill), if (step$exit) "exit" else "tracer")
      suppressMessages(do.call(trace, c(step[[1]], moment, print = FALSE), quote = TRUE))
      save_study(new, path)
    })
    expect_null(suppressWarnings(parallel::mccollect(saver))[[1]])
    expect_identical(load_study(path), step$leaves)
  }
  # The turn that the last of them held is taken over.
  expect_identical(load_study(save_study(new, path)), new)
})
