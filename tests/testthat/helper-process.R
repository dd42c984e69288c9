# Runs `job(...)` in a new R process, after the shell commands `limits`. Its result comes back
# through a pipe, since the process may be unable to write files.
in_limited_process <- function(limits, job, ...) {
  testthat::skip_on_cran()
  testthat::skip_if_not(Sys.info()[["sysname"]] == "Linux")
  environment(job) <- globalenv()
  call <- withr::local_tempfile()
  saveRDS(list(job, list(...)), call)
  script <- withr::local_tempfile(
    lines = c(
      "library(banditclust)",
      sprintf("call <- readRDS('%s')", call),
      "dput(do.call(call[[1]], call[[2]]))"
    )
  )
  command <- paste(limits, "; exec", shQuote(file.path(R.home("bin"), "Rscript")), shQuote(script))
  withr::local_envvar(R_LIBS = paste(.libPaths(), collapse = ":"))
  eval(parse(text = system2("bash", c("-c", shQuote(command)), stdout = TRUE, timeout = 600)))
}

full_disk <- "trap '' XFSZ; ulimit -f 0"
