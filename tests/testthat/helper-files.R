# Reads `lines`, or raw bytes, as a file.
read_csv_text <- function(lines, ...) {
  file <- withr::local_tempfile(fileext = ".csv")
  writeBin(
    if (is.raw(lines)) lines else charToRaw(enc2utf8(paste0(lines, "\n", collapse = ""))),
    file
  )
  read_responses(file, ...)
}
