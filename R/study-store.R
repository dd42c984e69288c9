# Closed rounds carry their own checksums, so that this costs no more late in a study than early.
study_checksum <- function(study) {
  journal <- study$journal
  parts <- list(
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
  )
  checksum(c(
    parts,
    if (study$format >= 5) list(study$key, study$untagged, study$corrected),
    if (study$format >= 7) list(study$categorical, study$history)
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
  upgraded <- upgrade_study(study, is_intact)
  if (study$format == stored_format || !can_reopen(study)) {
    return(upgraded)
  }
  keep_for_reopening(upgraded, upgrade_study(reopen_round(study), function(study) TRUE))
}

upgrade_study <- function(study, is_intact) {
  upgrade(study, "study", is_intact, function(upgraded) {
    if (study$format < 5) {
      upgraded <- ids_from_format_4(upgraded)
      upgraded$corrected <- no_corrections
    }
    seal(upgraded)
  })
}

#' Save and load a study
#'
#' These keep a [study][start_study()] in a file between R processes. `save_study()` writes beside
#' `path`, waits until that is whole on the disk, and only then renames it. So a full disk gives an
#' error and leaves the old file, and a kill or a power cut at any moment leaves the old study or
#' the new one, whole. (It may leave a hidden draft, which can be deleted.) Processes take turns by
#' a hidden, empty lock file, which stays. `load_study()` checks the file before it unpacks it, and
#' then the format version and the method's state. Later releases load what this one saves.
#'
#' A save never discards answers. If `path` holds any that `study` lacks, as when two people have
#' each loaded it and told it something, the old file is kept beside it as `<name>-kept-1.rds`. A
#' warning of class `banditclust_warning_kept` then gives the call of [study_tell()] that merges the
#' two. Anything else at `path` that may be of value is kept likewise.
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
  kept <- NULL
  write_saved(study, path, before_replacing = function(target) {
    kept <<- keep_if_ahead(target, study)
  })
  if (!is.null(kept)) {
    warn_of_kept(kept, path)
  }
  invisible(path)
}

# Copies the file if it may hold answers that `study` lacks. Gives the `copy`, and whether it
# `is_copy` of this study.
keep_if_ahead <- function(path, study) {
  if (!isTRUE(file.size(path) > 0)) {
    return(NULL)
  }
  other <- tryCatch(check_study(read_saved(path, "state", "")), error = function(problem) NULL)
  if (!is.null(other) && !is_ahead(other, study)) {
    return(NULL)
  }
  named <- function(number) sub("([.][[:alnum:]]+)?$", sprintf("-kept-%d\\1", number), path)
  number <- 1
  while (file.exists(named(number))) {
    number <- number + 1
  }
  write_atomically(named(number), readBin(path, "raw", file.size(path)))
  Sys.chmod(named(number), file.mode(path), use_umask = FALSE)
  list(copy = named(number), is_copy = identical(other$key, study$key))
}

warn_of_kept <- function(kept, path) {
  caution(
    paste(
      "{.file {path}} held",
      if (kept$is_copy) "answers or changes that this study lacks." else "something else.",
      "The study is saved, and the old file is kept as {.file {kept$copy}}."
    ),
    i = if (kept$is_copy) {
      "To merge them, run {.code study <- study_tell(study, load_study({quoted(kept$copy)}))} and
       save again. If they have gone separate ways, that call says so and changes nothing."
    },
    kind = "kept"
  )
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
