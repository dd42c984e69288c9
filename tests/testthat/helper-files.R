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
fixture_folders <- function() list.files(testthat::test_path("fixtures"), full.names = TRUE)

fixture_path <- function(...) {
  testthat::skip_if(length(fixture_folders()) == 0)
  testthat::test_path("fixtures", ...)
}
