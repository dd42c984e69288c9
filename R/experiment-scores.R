# Runs against the truth.

measures <- c("misplaced", "undecided", "ari")

# Whether a run is correct, whether it is wrong, and its measures. An unfinished one may be neither.
score <- function(run, truth) {
  if (run$status == "failed") {
    return(rep(NA_real_, 5))
  }
  undecided <- sum(is.na(run$groups))
  if (is.null(truth)) {
    return(c(NA, NA, NA, undecided, NA))
  }
  groups <- run$groups[!is.na(truth)]
  truth <- truth[!is.na(truth)]
  decided <- !is.na(groups)
  alike <- grouped_alike(groups[decided], truth[decided])
  scores <- partition_scores(groups, truth)
  c(alike && all(decided), !alike, scores$misplaced, undecided, scores$ari)
}

# Runs of release 0.1.0 have no measures, but those of a correct run are known.
with_measures <- function(runs) {
  exact <- c(misplaced = 0, undecided = 0, ari = 1)
  for (name in measures) {
    known <- runs[[name]] %||% rep(NA_real_, length(runs$correct))
    runs[[name]] <- replace(known, is.na(known) & runs$correct %in% TRUE, exact[[name]])
  }
  runs
}
