# Checks that each file in R/ calls only its own layer and those before it, and that no files call
# one another in a circle. The core's includes must go one way too.
#   Rscript tools/layers.R
layers <- c(
  "RcppExports",
  "utils",
  "io",
  "instance",
  "bandit",
  "method",
  "run",
  "crowd",
  "fit",
  "study",
  "experiment",
  "plot"
)
files <- setdiff(list.files("R"), c("data.R", "banditclust-package.R"))
layer <- stats::setNames(match(sub("[-.].*", "", files), layers), files)

definitions <- lapply(stats::setNames(nm = files), function(file) {
  code <- Filter(
    function(line) is.call(line) && identical(line[[1]], quote(`<-`)),
    parse(file.path("R", file))
  )
  stats::setNames(lapply(code, `[[`, 3), vapply(code, function(line) as.character(line[[2]]), ""))
})
home <- stats::setNames(rep(files, lengths(definitions)), unlist(lapply(definitions, names)))
calls <- lapply(stats::setNames(nm = files), function(file) {
  used <- unlist(lapply(definitions[[file]], function(code) {
    codetools::findGlobals(as.function(list(code)))
  }))
  setdiff(home[intersect(used, names(home))], file)
})

faults <- c(
  sprintf("%s is in no layer.", files[is.na(layer)]),
  unlist(lapply(files, function(file) {
    sprintf("%s calls %s.", file, calls[[file]][which(layer[calls[[file]]] > layer[file])])
  }))
)
# Files that call none of the others left, or that none of them calls, are in no circle.
left <- files
repeat {
  inner <- Filter(
    function(file) any(calls[[file]] %in% left) && file %in% unlist(calls[left]),
    left
  )
  if (length(inner) == length(left)) {
    break
  }
  left <- inner
}
if (length(left) > 0) {
  faults <- c(faults, paste("These call one another in a circle:", toString(left)))
}

# Each part of src/core/ includes only its own headers, and those of the parts before it.
parts <- c(
  "^(batch|archive)[.]",
  "^random/",
  "^(prices|examples|cells|allowance|failures)[.]",
  "^noise/",
  "^(outcome|problem|context|threads)[.]",
  "^evidence/",
  "^search/",
  "^model/",
  "^design/",
  "^methods/method[.]",
  "^methods/checks/",
  "^methods/",
  "^bandits/",
  "^runner/"
)
part_of <- function(path) Position(function(part) grepl(part, path), parts)
# No method includes another.
method_of <- function(path) {
  ifelse(grepl("^methods/(?!checks).*/", path, perl = TRUE), dirname(path), NA)
}
for (file in list.files("src/core", "[.](h|cpp)$", recursive = TRUE)) {
  lines <- grep('^#include "core/', readLines(file.path("src/core", file)), value = TRUE)
  included <- gsub('.*"core/|"$', "", lines)
  is_earlier <- vapply(included, function(path) isTRUE(part_of(path) <= part_of(file)), NA)
  is_foreign <- !is.na(method_of(included)) & method_of(included) != method_of(file)
  back <- included[!is_earlier | is_foreign %in% TRUE]
  faults <- c(faults, sprintf("%s includes %s.", file, back))
}
writeLines(if (length(faults) > 0) faults else "R/ and the core are in layers, with no circle.")
quit(status = as.integer(length(faults) > 0))
