# Runs the README's examples on the installed package, and writes what they print beneath them.
#   Rscript tools/readme.R [file to write, or else the README itself]
source("tools/setup.R")
lines <- readLines("README.md", encoding = "UTF-8")
examples <- seq_len(match("## Installing", lines))
source_text <- lines[examples][!startsWith(lines[examples], "#>")]

options(width = 100)
knitr::opts_chunk$set(collapse = TRUE, comment = "#>", error = FALSE)
# Each chunk stays one plain block, with its blank lines as they were.
knitr::render_markdown()
knitr::knit_hooks$set(
  source = function(x, options) paste0(x, "\n", collapse = ""),
  output = function(x, options) x,
  chunk = function(x, options) paste0("```r\n", x, "```")
)
knitted <- knitr::knit(text = sub("^```r$", "```{r}", source_text), quiet = TRUE)
target <- c(commandArgs(trailingOnly = TRUE), "README.md")[1]
writeLines(c(strsplit(knitted, "\n")[[1]], lines[-examples]), target, useBytes = TRUE)
