# Runs the README, the examples and the vignettes of earlier releases on this checkout.
#   Rscript tools/released.R [commits]
source("tools/setup.R")
install_checkout(c("knitr", "rmarkdown", "scales"))
commits <- commandArgs(trailingOnly = TRUE)
if (length(commits) == 0) {
  commits <- c("9ed4cfe", "632196a")
}

# The R code of a README, without the lines that install the package.
readme_code <- function(file) {
  lines <- readLines(file, encoding = "UTF-8")
  fences <- grep("^```", lines)
  starts <- grep("^```r$", lines)
  blocks <- lapply(starts, function(start) lines[(start + 1):(min(fences[fences > start]) - 1)])
  unlist(Filter(function(code) !any(grepl("install[._]", code)), blocks))
}

# An R file for each thing to run.
scripts_in <- function(folder) {
  script <- function(source) file.path(folder, paste0(basename(source), ".R"))
  writeLines(readme_code(file.path(folder, "README.md")), script("README"))
  for (page in list.files(file.path(folder, "man"), "[.]Rd$", full.names = TRUE)) {
    tools::Rd2ex(page, script(page))
  }
  for (vignette in list.files(file.path(folder, "vignettes"), "[.]Rmd$", full.names = TRUE)) {
    writeLines(sprintf("rmarkdown::render(%s, quiet = TRUE)", deparse(vignette)), script(vignette))
  }
  list.files(folder, "[.]R$")
}

runs <- function(script, folder) {
  withr::local_dir(folder)
  arguments <- c(
    "--default-packages=methods,utils,stats,graphics,grDevices,datasets,banditclust",
    script
  )
  log <- tempfile()
  passed <- system2(file.path(R.home("bin"), "Rscript"), arguments, stdout = log, stderr = log) == 0
  if (!passed) {
    writeLines(c(paste("Failed:", script), utils::tail(readLines(log), 12)))
  }
  passed
}

passed <- vapply(commits, FUN.VALUE = NA, function(commit) {
  archive <- tempfile(fileext = ".tar")
  stopifnot(system2("git", c("archive", "-o", archive, commit, "README.md man vignettes")) == 0)
  folder <- tempfile()
  utils::untar(archive, exdir = folder)
  passed <- vapply(scripts_in(folder), runs, NA, folder)
  cat(sprintf("%s: %d of %d scripts ran.\n", commit, sum(passed), length(passed)))
  all(passed)
})
quit(status = as.integer(!all(passed)))
