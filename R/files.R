check_readable <- function(path, arg) {
  check_string(path, arg)
  if (!utils::file_test("-f", path) || file.access(path, 4) != 0) {
    fail("file", "{.arg {arg}} must name a readable file, but {.file {path}} is none.")
  }
}

# `write(path)` fills a file beside the target, which then takes its place in one step.
write_atomically <- function(path, write) {
  target <- if (file.exists(path)) normalizePath(path) else path
  draft <- tempfile(paste0(".", basename(target), "-"), dirname(target))
  on.exit(unlink(draft))
  problem <- rlang::catch_cnd(classes = c("error", "warning"), {
    write(draft)
    if (file.exists(target)) {
      Sys.chmod(draft, file.mode(target), use_umask = FALSE)
    }
    file.rename(draft, target)
  })
  if (!is.null(problem)) {
    fail(
      "file",
      c(
        "{.file {path}} cannot be written.",
        i = "Check that its folder exists, is writable and has room."
      ),
      parent = problem
    )
  }
  invisible(path)
}

read_saved <- function(path, kind, what) {
  damaged <- function(problem) {
    fail(kind, "{.file {path}} is damaged, or is not {what}.", parent = problem)
  }
  saved <- tryCatch(list(readRDS(path)), error = identity, warning = identity)
  if (inherits(saved, "condition")) {
    damaged(saved)
  }
  saved[[1]]
}
