# docs/study-format.md describes the format, and when this number must change.
study_format <- 1L

check_format <- function(format, what) {
  if (!is_number(format) || format < 1) {
    fail("state", "The {what} has no format version.")
  }
  if (format > study_format) {
    fail(
      "state",
      c(
        "The {what} has format version {format}, from a newer release of banditclust.",
        i = "This release reads up to version {study_format}. Update the package."
      )
    )
  }
}
