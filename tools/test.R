# Installs what is missing, then runs the tests.   Rscript tools/test.R [part of a file's name]
source("tools/setup.R")
install_checkout(for_tests)
# ellmer needs libcurl's and OpenSSL's headers. Without it, the tests of bandit_chat() are skipped.
try(install_missing(declared("Suggests")["ellmer"]))
Sys.setenv(NOT_CRAN = "true", TESTTHAT_CPUS = cores)
# With a larger heap from the start, the workers spend about a tenth less time.
Sys.setenv(R_GC_MEM_GROW = 3, R_NSIZE = "5000k", R_VSIZE = "300M")
filter <- commandArgs(trailingOnly = TRUE)
results <- as.data.frame(testthat::test_dir(
  "tests/testthat",
  filter = if (length(filter) > 0) filter[1],
  package = "banditclust",
  load_package = "installed",
  reporter = "summary",
  stop_on_failure = FALSE
))
failed <- results$failed > 0 | results$error | results$warning > 0
cat(sprintf(
  "%d passed, %d failed, %d skipped\n",
  sum(!failed & !results$skipped),
  sum(failed),
  sum(results$skipped)
))
quit(status = as.integer(any(failed)))
