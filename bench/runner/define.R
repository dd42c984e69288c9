# What a benchmark is: a table with a row for each case, and a column for each figure.

# `run` takes a case's arguments, and returns named numbers, or NULL if that run shows nothing. It
# is called with the seeds 1 to `runs`. A `timed` benchmark runs alone, each time in a new process.
# `overall(values)` gives a last row, under the name that it has in the list.
benchmark <- function(rows, cases, run, runs, figures, timed = FALSE, overall = NULL) {
  stopifnot(!anyDuplicated(names(cases)), !anyDuplicated(names(figures)))
  as.list(environment())
}

# The arguments are evaluated only if the case is run. It `needs` packages, and folders of outside
# data, which are written as "data/<name>". A `quick` case is part of --check. A `tuned` one had a
# part in choosing the constants of the method that it measures.
case <- function(..., needs = NULL, quick = FALSE, tuned = FALSE) {
  list(arguments = function() list(...), needs = needs, quick = quick, tuned = tuned)
}

# Marks the named `cases`, or all of them.
quick <- function(cases, names = TRUE) marked(cases, "quick", names)
tuned <- function(cases, names = TRUE) marked(cases, "tuned", names)
marked <- function(cases, mark, names) {
  stopifnot(isTRUE(names) || all(names %in% names(cases)))
  cases[names] <- lapply(cases[names], replace, mark, TRUE)
  cases
}

# A figure is a formula in the means of what the runs return, such as `~ search / queries`. It is
# better `lower` or `higher`, or is only `shown`. A title that ends in "(%)" makes it percent.
lower <- function(formula, with_error = FALSE) new_figure(formula, 1, with_error)
higher <- function(formula, with_error = FALSE) new_figure(formula, -1, with_error)
shown <- function(formula, with_error = FALSE) new_figure(formula, 0, with_error)
new_figure <- function(formula, worse_sign, with_error) as.list(environment())

# A table of figures that other benchmarks have measured. `cells(figure)` gives it as text, where
# `figure(benchmark, cases, title)` gives those of one column.
digest <- function(cells) list(cells = cells)

data_folder <- function(name) file.path(Sys.getenv("BANDITCLUST_DATA", "data-outside"), name)

# Each file of bench/suites/ ends in a list of benchmarks by name.
read_suites <- function() {
  for (file in Sys.glob("bench/jobs/*.R")) {
    source(file)
  }
  suites <- lapply(Sys.glob("bench/suites/*.R"), function(file) source(file, new.env())$value)
  benchmarks <- unlist(suites, recursive = FALSE)
  stopifnot(!anyDuplicated(names(benchmarks)))
  Map(function(one, name) c(one, name = name), benchmarks, names(benchmarks))
}
