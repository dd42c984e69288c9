# Runs against the truth.

# For scoring only: no method sees this.
true_groups <- function(means) {
  if (is.null(means)) {
    NULL
  } else if (is.matrix(means)) {
    data.table::frankv(as.data.frame(means), ties.method = "dense")
  } else if (all(means$mu_a == means$mu_b)) {
    rep(1L, length(means$groups))
  } else {
    means$groups
  }
}

# Whether a run is correct, and whether it is wrong. An unfinished one may be neither.
score <- function(run, truth) {
  if (is.null(truth) || run$status == "failed") {
    return(c(NA, NA))
  }
  judged <- !is.na(run$groups) & !is.na(truth)
  alike <- grouped_alike(run$groups[judged], truth[judged])
  c(alike && sum(judged) == sum(!is.na(truth)), !alike)
}
