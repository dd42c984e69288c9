# A stored run ends with the true groups, and keeps each answer and each label that it had.
expect_goes_on <- function(before, after, world) {
  expect_true(same_partition(after, world$truth))
  earlier <- raw_answers(before)
  expect_true(all(earlier$value %in% raw_answers(after)$value))
  if (before$guaranteed) {
    expect_true(after$guaranteed)
    expect_identical(after$delta, before$delta)
    labelled <- !is.na(before$groups)
    expect_true(!any(labelled) || same_partition(before$groups[labelled], after$groups[labelled]))
  }
}

for (folder in list.files(test_path("fixtures"), full.names = TRUE)[-(1:3)]) {
  for (name in names(fixture_runs)) {
    test_that(paste("the", name, "studies and fits of", basename(folder), "go on"), {
      withr::local_seed(1)
      world <- fixture_run_world(fixture_runs[[name]])
      for (stored in paste0(name, "-", fixture_stages)) {
        study <- load_as_seen(folder, stored)
        expect_goes_on(study_result(study), study_result(finish_study(study, world$answer)), world)
        fit <- readRDS(file.path(folder, paste0(stored, "-fit.rds")))
        expect_goes_on(fit, resume_clustering(fit, fixture_world_bandit(world)), world)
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
