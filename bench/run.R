# Runs the benchmarks of bench/suites/, as docs/benchmarks.md explains.
#   Rscript bench/run.R [pattern]          measures, stores the figures, and writes the docs' tables
#   Rscript bench/run.R --check [pattern]  measures the quick cases, and names what has become worse
#   Rscript bench/run.R --tables           writes the docs' tables from the stored figures
#   Rscript bench/run.R --agree            fails if those tables are not current
source("tools/setup.R")
for (file in Sys.glob("bench/runner/*.R")) {
  source(file)
}

arguments <- commandArgs(trailingOnly = TRUE)
is_option <- startsWith(arguments, "--")
mode <- c(arguments[is_option], "--measure")[1]
pattern <- c(arguments[!is_option], "")[1]
if (sum(is_option) > 1 || !mode %in% c("--measure", "--check", "--tables", "--agree")) {
  stop("Give at most one of --check, --tables and --agree.", call. = FALSE)
}
if (mode %in% c("--measure", "--check")) {
  install_checkout()
}
library(banditclust)
options(cli.progress_show_after = Inf)
benchmarks <- read_suites()
chosen <- benchmarks[grepl(pattern, names(benchmarks))]
if (length(chosen) == 0) {
  stop("No benchmark has such a name. They are: ", toString(names(benchmarks)), call. = FALSE)
}

if (mode == "--check") {
  worse <- regressions(lapply(chosen, measure, quick = TRUE), chosen)
  writeLines(if (length(worse) > 0) worse else "No figure has become worse beyond its noise.")
  quit(status = as.integer(length(worse) > 0))
}
if (mode == "--measure") {
  for (benchmark in chosen) {
    store_figures(measure(benchmark), benchmark)
  }
}
changed <- write_tables(benchmarks, manual_pages(), dry_run = mode == "--agree")
if (mode == "--agree" && length(changed) > 0) {
  stop("Run `Rscript bench/run.R --tables` to update ", toString(changed), ".", call. = FALSE)
}
