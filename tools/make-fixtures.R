# Saves the fixtures of the installed package's format version.   Rscript tools/make-fixtures.R
# A version's fixtures are made once. Later releases must go on reading them as they are.
library(banditclust)
source("tests/testthat/helper-study.R")
folder <- sprintf("tests/testthat/fixtures/format-%d", start_study(2, 1, 1, budget = 1)$format)
stopifnot("This version has its fixtures already." = !dir.exists(folder))
dir.create(folder, recursive = TRUE)

save_midway <- function(name, method, budget, is_midway) {
  set.seed(1)
  study <- start_study(fixture_experts, fixture_tasks, 1, method = method, budget = budget)
  while (!is_midway(study_result(study)) || sum(study_ask(study)$n) < 2) {
    study <- study_tell(study, answers_to(study_ask(study), fixture_answer))
  }
  study <- study_tell(
    study,
    cbind(answers_to(study_ask(study), fixture_answer)[1, ], answer_id = "a")
  )
  save_study(study, file.path(folder, paste0(name, ".rds")))
  seen <- list(owed = study_ask(study), answers = raw_answers(study))
  saveRDS(
    c(seen, study_result(study)[c("groups", "queries")]),
    file.path(folder, paste0(name, "-seen.rds"))
  )
}

save_midway("sequential-search", method_sequential(), 1e5, function(fit) fit$rounds >= 2)
save_midway("sequential", method_sequential(), 1e5, function(fit) sum(!is.na(fit$groups)) >= 5)
save_midway("three_step", method_three_step(), 1e6, function(fit) fit$rounds >= 12)
save_midway("once", method_once(), 60, function(fit) fit$rounds >= 3)
save_midway("uniform", method_uniform(), 300, function(fit) TRUE)

set.seed(1)
saveRDS(cluster_experts(fixture_bandit(), budget = 60), file.path(folder, "stopped-fit.rds"))
invisible(fixture_experiment(3, file.path(folder, "checkpoint")))
