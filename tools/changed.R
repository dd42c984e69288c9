# Tests and lints only what differs from a commit. With ccache, the build is quicker too.
#   Rscript tools/changed.R [commit = HEAD]
git <- function(...) {
  lines <- suppressWarnings(system2("git", c(...), stdout = TRUE))
  if (!is.null(attr(lines, "status"))) {
    quit(status = 1)
  }
  lines
}
base <- c(commandArgs(trailingOnly = TRUE), "HEAD")[1]
changed <- c(
  git("diff", "--name-only", shQuote(base)),
  git("ls-files", "--others", "--exclude-standard")
)
changed <- changed[file.exists(changed) & !startsWith(basename(changed), "RcppExports")]

test_files <- Sys.glob("tests/testthat/test-*.R")
words_of <- function(path) sub("s$", "", strsplit(tools::file_path_sans_ext(path), "[-_/]")[[1]])
# Between them, these two put every method through every kind of source.
tests_of_shared_code <- c("tests/testthat/test-contract.R", "tests/testthat/test-histories.R")

# A source's tests are those that are named for the most specific word of its path.
tests_of_source <- function(file) {
  for (word in rev(words_of(file)[-1])) {
    named <- Filter(function(test) word %in% words_of(basename(test))[-1], test_files)
    if (length(named) > 0 && !word %in% c("method", "run", "fit")) {
      return(named)
    }
  }
  tests_of_shared_code
}

# A helper's tests are those that use a name which it defines.
tests_of_helper <- function(file) {
  defined <- sub(" <- .*", "", grep("^\\w+ <- ", readLines(file), value = TRUE))
  users <- Filter(function(test) any(all.names(parse(test)) %in% defined), test_files)
  if (length(users) > 0) users else tests_of_shared_code
}

tests <- unique(unlist(c(
  intersect(changed, test_files),
  lapply(grep("^(R|src)/", changed, value = TRUE), tests_of_source),
  lapply(grep("^tests/testthat/helper-", changed, value = TRUE), tests_of_helper)
)))
r_files <- grep("[.]R(md)?$", changed, value = TRUE)
cpp_files <- grep("^src/.*[.](h|cpp)$", changed, value = TRUE)
beside_headers <- sub("[.]h$", ".cpp", cpp_files)
cpp_files <- union(cpp_files, beside_headers[file.exists(beside_headers)])

if (nzchar(Sys.which("ccache")) && !nzchar(Sys.getenv("R_MAKEVARS_USER"))) {
  makevars <- tempfile()
  writeLines(c("CXX17 = ccache g++", "CXX17FLAGS = -O2"), makevars)
  Sys.setenv(R_MAKEVARS_USER = makevars)
}
passes <- function(...) {
  message("\n== ", paste(c(...), collapse = " "))
  system2(..1, shQuote(c(...)[-1])) == 0
}
test_names <- sub("^test-(.*)[.]R$", "\\1", basename(as.character(tests)))
results <- c(
  if (length(tests) > 0) {
    passes("Rscript", "tools/test.R", sprintf("^(%s)$", paste(test_names, collapse = "|")))
  },
  if (length(r_files) > 0) passes("tools/lint", "r", r_files),
  if (length(cpp_files) > 0) passes("tools/lint", "cpp", cpp_files),
  if (any(startsWith(changed, "bench/"))) passes("Rscript", "bench/test-runner.R"),
  if (any(grepl("^(bench|docs)/|^README", changed))) passes("Rscript", "bench/run.R", "--agree")
)
message(sprintf("\n%d of %d steps passed.", sum(results), length(results)))
quit(status = as.integer(!all(results)))
