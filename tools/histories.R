# Plays seeded histories, and prints a script for each that breaks a rule. The tests play a few.
#   Rscript tools/histories.R [histories = 20000] [first seed = 1]
source("tools/history-setup.R")
# Formatting messages that nobody reads would take a third of the time. The tests do format them.
for (name in c("advise", "caution")) {
  utils::assignInNamespace(name, function(...) NULL, "banditclust")
}
given <- as.numeric(commandArgs(trailingOnly = TRUE))
count <- c(given, 20000)[1]
seeds <- c(given[-1], 1)[1] + seq_len(count) - 1
broken <- 0
for (part in split(seeds, (seq_along(seeds) - 1) %/% 500)) {
  scripts <- unlist(parallel::mclapply(part, broken_histories, mc.cores = cores))
  writeLines(paste0(scripts, "\n", recycle0 = TRUE))
  broken <- broken + length(scripts)
  message(sprintf("Up to seed %d: %d broken.", max(part), broken))
}
cat(sprintf("%d passed, %d failed\n", count - broken, broken))
quit(status = as.integer(broken > 0))
