# Closed rounds carry their own checksums, so that this costs no more late in a study than early.
study_checksum <- function(study) {
  journal <- study$journal
  checksum(list(
    study$format,
    study$kind,
    study$experts,
    study$tasks,
    study$sigma,
    study$bounds,
    study$plan,
    study$state,
    journal$pending,
    journal$inbox,
    journal$asked,
    length(journal$log)
  ))
}

seal <- function(study) {
  study$checksum <- study_checksum(study)
  study
}

# Returns the study in today's format.
check_study <- function(study, whole = FALSE) {
  check_class(study, "study", "study", "a study, as from `start_study()`")
  round_is_intact <- function(round) {
    is.list(round) && identical(round$checksum, checksum(round[names(round) != "checksum"]))
  }
  is_intact <- function(study) {
    is.list(study$journal) &&
      identical(study$checksum, study_checksum(study)) &&
      (!whole || all(vapply(study$journal$log, round_is_intact, NA)))
  }
  upgrade(study, "study", is_intact, seal)
}

#' Save and load a study
#'
#' `save_study()` writes beside `path`, reads that back, and only then renames it. So a full disk
#' gives an error and leaves the old file, and a process that is killed at any moment leaves the old
#' study or the new one, whole. (It may leave a hidden draft, which can be deleted.) `load_study()`
#' checks the file before it unpacks it, and then the format version and the method's state. Later
#' releases load what this one saves.
#'
#' The file is an ordinary `.rds` file. As with any such file, load only those that you trust.
#'
#' @param study A study.
#' @param path A string: the file's path.
#' @return `save_study()` returns `path`, invisibly. `load_study()` returns the study.
#' @family studies
#' @examples
#' study <- start_study(experts = 6, tasks = 3, sigma = 1, budget = 2000)
#' path <- tempfile(fileext = ".rds")
#' save_study(study, path)
#' load_study(path)
#' @export
save_study <- function(study, path) {
  study <- check_study(study, whole = TRUE)
  if (grepl("[.](csv|tsv|txt|xlsx?)$", check_string(path, "path"), TRUE) && file.exists(path)) {
    fail("file", "{.file {path}} exists, and may hold answers. Save the study as an .rds file.")
  }
  write_saved(study, path)
}

#' @rdname save_study
#' @export
load_study <- function(path) {
  check_readable(path, "path")
  study <- read_saved(path, "state", "a saved study")
  if (!inherits(study, "banditclust_study") || !is.list(study)) {
    fail("state", "{.file {path}} holds {describe(study)}, not a study.")
  }
  study <- check_study(study, whole = TRUE)
  with_run(study, study$plan, study$state, function(run, setup) study)
}
