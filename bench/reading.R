# The time that reading a file takes.   Rscript bench/reading.R
source("bench/common.R")

seconds_to_read <- function(rows, accents, line_end, values) {
  set.seed(1)
  experts <- paste0(if (accents) "Zo\u00eb" else "Zoe", sample(rows %/% 100, rows, TRUE))
  value <- if (values == "binary") rbinom(rows, 1, 0.5) else round(rnorm(rows), 6)
  lines <- c("expert,task,value", paste0(experts, ",t", sample(500, rows, TRUE), ",", value))
  file <- withr::local_tempfile(fileext = ".csv")
  writeLines(enc2utf8(lines), file, sep = line_end, useBytes = TRUE)
  # A new process has none of the file's strings yet.
  median(replicate(
    3,
    callr::r(args = list(file), function(file) {
      library(banditclust)
      system.time(read_responses(file))[["elapsed"]]
    })
  ))
}

cases <- expand.grid(accents = c(FALSE, TRUE), values = c("binary", "six decimals"))
show_table(
  "Three columns",
  by_row(cases, function(case) {
    seconds <- vapply(c(1e5, 1e6), FUN.VALUE = 0, function(rows) {
      seconds_to_read(rows, case$accents, if (case$accents) "\r\n" else "\n", case$values)
    })
    data.frame(
      values = case$values,
      `accents and CRLF` = case$accents,
      `100,000 rows (s)` = signif(seconds[1], 2),
      `1,000,000 rows (s)` = signif(seconds[2], 2),
      check.names = FALSE
    )
  })
)
