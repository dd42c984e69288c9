# Saves, and gives the file that was kept, if any.
save_noting <- function(study, path) {
  before <- list.files(dirname(path), full.names = TRUE)
  suppressWarnings(save_study(study, path), classes = "banditclust_warning_kept")
  setdiff(list.files(dirname(path), full.names = TRUE), c(before, path))
}

test_that("a save keeps a file with answers that it lacks, and says how to merge them", {
  study <- uniform_study(3, 2)
  sheet <- filled_sheet(study)
  for (columns in list(1:3, 1:4)) {
    path <- save_study(study, file.path(withr::local_tempdir(), "crowd.rds"))
    first <- study_tell(load_study(path), sheet[1, columns])
    second <- study_tell(load_study(path), sheet[2, columns])
    expect_silent(save_study(first, path))
    expect_warning(save_study(second, path), "study_tell", class = "banditclust_warning_kept")
    expect_identical(load_study(path), second)
    kept <- load_study(sub(".rds", "-kept-1.rds", path, fixed = TRUE))
    expect_identical(kept, first)
    merged <- study_tell(second, kept)
    expect_setequal(raw_answers(merged)$value, 1:2)
    expect_identical(study_tell(merged, kept), merged)
    expect_silent(save_study(merged, path))
    expect_silent(save_study(study_tell(merged, sheet[3:6, columns]), path))
    expect_length(list.files(dirname(path), all.files = TRUE, no.. = TRUE), 3)
  }
})

test_that("one's own correction saves quietly, and another's is kept and merged", {
  study <- uniform_study(3, 2)
  sheet <- filled_sheet(study)
  slipped <- study_tell(study, transform(sheet, value = 9)[1, ])
  path <- save_study(slipped, file.path(withr::local_tempdir(), "study.rds"))
  expect_silent(save_study(study_tell(slipped, sheet[1, ], replace = TRUE), path))
  behind <- study_tell(slipped, sheet[2, ])
  merged <- study_tell(behind, load_study(save_noting(behind, path)))
  expect_equal(raw_answers(merged)$value, 1:2)
  disputed <- study_tell(study, transform(sheet, value = 7)[1, ])
  expect_refusal(study_tell(disputed, slipped), "data", "another answer")
})

test_that("what cannot be merged is kept all the same", {
  study <- uniform_study(3, 2)
  path <- file.path(withr::local_tempdir(), "study.rds")
  other <- uniform_study(4, 2)
  save_study(study_tell(other, filled_sheet(other)[1, ]), path)
  expect_refusal(study_tell(study, load_study(save_noting(study, path))), "data", "another study")
  saveRDS(mtcars, path)
  expect_identical(readRDS(save_noting(study, path)), mtcars)
  ends <- lapply(1:2, function(value) study_tell(study, filled_sheet(study, value)))
  expect_refusal(study_tell(ends[[1]], ends[[2]]), "data", "separate ways")
  expect_refusal(study_tell(study, ends[[2]], na = 1), "argument", "no further argument")
})

test_that("processes that save at the same time lose no answer", {
  skip_on_cran()
  skip_on_os("windows")
  study <- uniform_study(21, 2)
  sheet <- filled_sheet(study)
  path <- save_study(study, file.path(withr::local_tempdir(), "study.rds"))
  parallel::mclapply(1:2, mc.cores = 2, function(person) {
    for (row in 20 * (person - 1) + 1:20) {
      suppressWarnings(save_study(study_tell(load_study(path), sheet[row, ]), path))
    }
  })
  copies <- lapply(list.files(dirname(path), full.names = TRUE), load_study)
  expect_setequal(raw_answers(Reduce(study_tell, copies))$value, 1:40)
})

test_that("sheets, corrections, saves and loads of two studies lose and move no answer", {
  withr::local_seed(1)
  seen <- character()
  for (case in 1:6) {
    folder <- withr::local_tempdir()
    paths <- file.path(folder, c("a.rds", "b.rds"))
    begin <- function(ids) start_study(ids, 3, 1, method = method_sequential(1), budget = 1e4)
    start <- list(withr::with_seed(case, begin(1:6)), withr::with_seed(case, begin(6:1)))
    Map(save_study, start, paths)
    # Two people have each study open. A row's value is fixed, but may be told with a slip.
    of <- c(1, 1, 2, 2)
    open <- start[of]
    rows <- NULL
    taken <- character()
    for (step in 1:45) {
      person <- sample(4, 1)
      study <- open[[person]]
      action <- sample(c("tell", "correct", "save", "load"), 1, prob = c(6, 1, 1.5, 1))
      if (action %in% c("save", "load")) {
        save_noting(study, paths[of[person]])
        kept <- Sys.glob(sub(".rds", "*.rds", paths[of[person]], fixed = TRUE))
        other <- load_study(sample(kept, 1))
        if (action == "load") {
          merged <- tryCatch(quietly(study_tell(study, other)), banditclust_error_data = identity)
          open[[person]] <- if (inherits(merged, "error")) other else merged
        }
        next
      }
      sheet <- cbind(filled_sheet(study, 0), study = of[person])
      sheet$value <- round(stats::rnorm(nrow(sheet), as.integer(sheet$expert) %% 2), 3)
      rows <- rbind(rows, sheet[!sheet$answer_id %in% rows$answer_id, ])
      # Most often its own sheet, and otherwise any rows that were ever sent out.
      own <- stats::runif(1) < 0.7
      told <- rows[if (own) rows$answer_id %in% sheet$answer_id else sample(nrow(rows), 2), ]
      told <- utils::head(told, sample(c(2, 99), 1))
      slipped <- transform(told, value = value + (action == "correct") * sample(c(0.5, 50), 1))
      result <- tryCatch(
        {
          study <- quietly(study_tell(study, slipped[c("answer_id", "value")]))
          quietly(study_tell(study, told[c("answer_id", "value")], replace = TRUE))
        },
        banditclust_error_data = function(problem) NULL
      )
      seen <- union(seen, paste(action, is.null(result), all(told$study == of[person])))
      if (!is.null(result)) {
        open[[person]] <- result
        taken <- union(taken, told$answer_id)
      }
    }
    Map(save_noting, open, paths[of])
    stored <- do.call(
      rbind,
      lapply(list.files(folder, full.names = TRUE), function(path) {
        answers <- raw_answers(load_study(path))
        if (nrow(answers) > 0) cbind(answers, study = match(substr(basename(path), 1, 1), letters))
      })
    )
    expect_setequal(stored$answer_id, taken)
    sent <- rows[match(stored$answer_id, rows$answer_id), c("expert", "task", "value", "study")]
    expect_equal(lapply(stored[names(sent)], as.double), lapply(sent, as.double))
  }
  expect_true(all(c("tell FALSE TRUE", "correct FALSE TRUE", "tell TRUE FALSE") %in% seen))
})

test_that("copies that added different experts share neither sheets nor answers", {
  withr::local_seed(1)
  study <- start_study(fixture_experts, fixture_tasks, 1, method = unchecked(1), budget = 1e4)
  study <- finish_study(study, fixture_answer)
  one <- add_experts(study, "x")
  other <- add_experts(study, "y")
  expect_refusal(study_tell(one, filled_sheet(other, 5)[3:4]), "data", "not given out")
  other <- study_tell(other, filled_sheet(other, 5))
  expect_refusal(study_tell(one, other), "data", "added experts.*keep the other")
  expect_refusal(study_tell(study, other), "data", "other way round")
})

test_that("a drop and an early close are kept and merged too", {
  study <- start_study(5, 2, 1, budget = 1e4, missing = "retry")
  sheet <- filled_sheet(study, 0)
  absent <- setdiff(1:5, sheet$expert)[1]
  path <- save_study(study_drop(study, absent), file.path(withr::local_tempdir(), "study.rds"))
  merged <- study_tell(study, load_study(save_noting(study, path)))
  expect_identical(merged, study_drop(study, absent))
  closed <- study_close_round(study_tell(study, sheet[1, ]))
  merged <- study_tell(study_tell(study, sheet[1:2, ]), closed)
  expect_identical(merged, study_close_round(study_tell(study, sheet[1:2, ])))
})
