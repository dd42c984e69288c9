# Runs against the truth.

# Whether a run is correct, and whether it is wrong. An unfinished one may be neither.
score <- function(run, truth) {
  if (is.null(truth) || run$status == "failed") {
    return(c(NA, NA))
  }
  judged <- !is.na(run$groups) & !is.na(truth)
  alike <- grouped_alike(run$groups[judged], truth[judged])
  c(alike && sum(judged) == sum(!is.na(truth)), !alike)
}
