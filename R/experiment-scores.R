# Runs against the truth.

measures <- c("misplaced", "undecided", "ari")

unscored <- c(correct = NA_real_, wrong = NA, misplaced = NA, undecided = NA, ari = NA)

# Whether a run is correct, whether it is wrong, and its measures. An unfinished one may be neither.
score <- function(run, truth, mistakes = NULL) {
  if (run$status == "failed") {
    return(unscored)
  }
  judged <- !is.na(truth)
  scores <- unscored
  if (!is.null(truth)) {
    scores <- unlist(partition_scores(run$groups[judged], truth[judged]))
    if (isTRUE(scores[["misplaced"]] <= allowed_mistakes(mistakes, length(truth)))) {
      scores[c("correct", "wrong")] <- c(scores[["undecided"]] == 0, FALSE)
    }
  }
  # Experts without a truth count too.
  replace(scores, "undecided", sum(is.na(run$groups)))
}

# Runs of release 0.1.0 have no measures, but those of a correct run are known. A run without
# prices costs its queries.
with_measures <- function(runs) {
  exact <- c(misplaced = 0, undecided = 0, ari = 1)
  for (name in measures) {
    known <- runs[[name]] %||% rep(NA_real_, length(runs$correct))
    runs[[name]] <- replace(known, is.na(known) & runs$correct %in% TRUE, exact[[name]])
  }
  cost <- runs[["cost"]] %||% runs$queries
  runs$cost <- ifelse(is.na(cost), runs$queries, cost)
  runs
}
