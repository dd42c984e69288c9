# Reads `lines`, or raw bytes, as a file.
read_csv_text <- function(lines, ...) {
  file <- withr::local_tempfile(fileext = ".csv")
  writeBin(
    if (is.raw(lines)) lines else charToRaw(enc2utf8(paste0(lines, "\n", collapse = ""))),
    file
  )
  read_responses(file, ...)
}

# The fixtures are in the repository, but not in the built package.
format_of <- function(folder) as.integer(sub(".*-", "", folder))

fixture_folders <- function() {
  folders <- list.files(testthat::test_path("fixtures"), full.names = TRUE)
  folders[order(format_of(folders))]
}

fixture_path <- function(...) {
  testthat::skip_if(length(fixture_folders()) == 0)
  testthat::test_path("fixtures", ...)
}
