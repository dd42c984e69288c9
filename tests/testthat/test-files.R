small_study <- function() {
  withr::local_seed(1)
  study <- start_study(fixture_experts, fixture_tasks, sigma = 1, budget = 1e4)
  study_tell(study, answers_to(study_ask(study), fixture_answer))
}

test_that("on a full disk every save is an error, and the old file stays whole", {
  folder <- withr::local_tempdir()
  paths <- file.path(folder, c("study.rds", "sheet.csv", "experiment"))
  save_study(small_study(), paths[1])
  write_queries(small_study(), paths[2])
  experiment <- function(folder, replicates) {
    bandit <- function() bandit_gaussian(sparse_instance(4, 2, 1, 3))
    run_experiment(data.frame(x = 1), bandit, replicates = replicates, checkpoint = folder)
  }
  environment(experiment) <- globalenv()
  experiment(paths[3], 1)
  contents <- function() {
    tools::md5sum(list.files(folder, all.files = TRUE, full.names = TRUE, recursive = TRUE))
  }
  before <- contents()
  classes <- in_limited_process(full_disk, paths, experiment, job = function(paths, experiment) {
    study <- load_study(paths[1])
    class_of <- function(code) class(tryCatch(suppressMessages(code), error = identity))[1]
    c(
      class_of(save_study(study, paths[1])),
      class_of(write_queries(study, paths[2], overwrite = TRUE)),
      class_of(experiment(paths[3], 2))
    )
  })
  expect_identical(classes, rep("banditclust_error_file", 3))
  expect_identical(contents(), before)
})

test_that("2,000 flipped bits and truncations give a classed error or the same study", {
  skip_on_cran()
  withr::local_seed(1)
  study <- small_study()
  path <- save_study(study, withr::local_tempfile())
  bytes <- readBin(path, "raw", 1e6)
  flip <- function(place) replace(bytes, place, xor(bytes[place], as.raw(2^sample(0:7, 1))))
  ends <- c(1:20, length(bytes) - 0:19)
  damaged <- c(
    lapply(c(ends, sample(length(bytes), 1460, TRUE)), flip),
    lapply(c(ends, sample(length(bytes), 460, TRUE)) - 1, utils::head, x = bytes)
  )
  # Raising the error takes far longer than finding the damage, so it is raised for a sample.
  outcomes <- vapply(seq_along(damaged), FUN.VALUE = "", function(number) {
    writeBin(damaged[[number]], path)
    first_byte <- tryCatch(unpacked(path)[1], condition = identity)
    if (identical(first_byte, charToRaw("X"))) {
      # Apart from the header's idle bytes, damage is seen before anything is unserialised.
      if (identical(load_study(path), study)) "same" else "other"
    } else if (is.raw(first_byte) || number %% 25 == 0) {
      class(tryCatch(load_study(path), error = identity))[1]
    } else {
      "refused on reading"
    }
  })
  expect_length(outcomes, 2000)
  expect_setequal(outcomes, c("same", "banditclust_error_state", "refused on reading"))
})

test_that("a gzip file that ends within its header is refused", {
  path <- withr::local_tempfile()
  for (flags in c(8, 12, 28)) {
    writeBin(as.raw(c(0x1f, 0x8b, 8, flags, numeric(5), 3, 255, 255)), path)
    expect_refusal(load_study(path), "state", "damaged")
  }
})

test_that("a gzip file with a long extra field in its header is read", {
  study <- small_study()
  path <- save_study(study, withr::local_tempfile())
  bytes <- readBin(path, "raw", file.size(path))
  writeBin(c(bytes[1:3], as.raw(4), bytes[5:10], as.raw(c(200, 0, 1:200)), bytes[-(1:10)]), path)
  expect_identical(load_study(path), study)
})

test_that("a file that is replaced while it is read is not called damaged", {
  study <- small_study()
  later <- study_tell(study, answers_to(study_ask(study), fixture_answer))
  path <- save_study(study, withr::local_tempfile())
  draft <- save_study(later, withr::local_tempfile())
  package <- asNamespace("banditclust")
  replace_once <- bquote(if (file.exists(.(draft))) file.rename(.(draft), .(path)))
  suppressMessages(trace("read_through_gzip", exit = replace_once, print = FALSE, where = package))
  withr::defer(suppressMessages(untrace("read_through_gzip", where = package)))
  expect_identical(load_study(path), study)
  expect_false(file.exists(draft))
})

test_that("a save is on the disk before it replaces the old file", {
  study <- small_study()
  path <- save_study(study, withr::local_tempfile())
  package <- asNamespace("banditclust")
  suppressMessages(trace("flush_to_disk", quote(stop("no power")), print = FALSE, where = package))
  withr::defer(suppressMessages(untrace("flush_to_disk", where = package)))
  later <- study_tell(study, answers_to(study_ask(study), fixture_answer))
  expect_refusal(save_study(later, path), "file", "no power")
  expect_identical(load_study(path), study)
})

test_that("a save waits for a living process's lock, and not for a dead one's", {
  skip_on_cran()
  study <- small_study()
  path <- file.path(withr::local_tempdir(), "study.rds")
  lock <- file.path(dirname(path), ".study.rds.lock")
  hold <- function(lock, path) {
    held <- filelock::lock(lock)
    cat("held\n")
    Sys.sleep(1)
    writeLines("another's", path)
    tools::pskill(Sys.getpid(), tools::SIGKILL)
  }
  holder <- callr::r_bg(hold, list(lock, path))
  holder$poll_io(60000)
  expect_warning(save_study(study, path), class = "banditclust_warning_kept")
  expect_identical(load_study(path), study)
})

test_that("a study saved with saveRDS() loads, however it was compressed", {
  path <- withr::local_tempfile()
  study <- small_study()
  for (compress in list(TRUE, FALSE, "bzip2", "xz")) {
    saveRDS(study, path, compress = compress)
    expect_identical(load_study(path), study)
  }
  expect_identical(readRDS(save_study(study, path)), study)
})

test_that("a study with unmarked accented text opens in the C locale", {
  skip_if_not(l10n_info()[["UTF-8"]])
  study <- start_study(fixture_experts, 2, 1, method = method_three_step("Zo\u00eb"), budget = 99)
  Encoding(study$plan$method$reference) <- "unknown"
  path <- save_study(study, withr::local_tempfile())
  owed <- in_limited_process("export LC_ALL=C", path, job = function(path) {
    sum(study_ask(load_study(path))$n)
  })
  expect_equal(owed, sum(study_ask(study)$n))
})
