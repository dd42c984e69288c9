#' Read each cell at most once
#'
#' For votes, test answers and crowd labels, which do not change when asked again, and for rows
#' that differ within a group. It is for two groups only: it fits a two-class mixture, learns which
#' tasks separate the classes, and gives the best tasks to the experts who are least clear. It needs
#' no `sigma`, takes binary and continuous tasks on any scales, and has no guarantee.
#'
#' It stops at the budget (`"budget_spent"`), or at the requested confidence or when the cells run
#' out (`"complete"`, or `"data_exhausted"` if some expert has no value). In each case it labels
#' every expert that it has data on. The fit also has
#' `confidence` and `task_ranking`; see [banditclust_fit]. The confidence is the model's, which
#' takes cells to be independent within a class: where they are not, it runs high. The method finds
#' the strongest split in the table, which need not be the one that you have in mind.
#'
#' @param confidence `NULL` to go on until the budget or the cells run out, or a number between 0.5
#'   and 1: ask no more of an expert whose label is this sure, and stop when all are.
#' @inherit method_sequential return
#' @family methods
#' @examples
#' fit <- cluster_experts(bandit_replay(senate109$votes), method = method_once(), budget = 1020)
#' table(fit$groups, senate109$members$party)
#' head(fit$task_ranking)
#' @export
method_once <- function(confidence = NULL) {
  if (!is.null(confidence)) {
    confidence <- check_between(confidence, "confidence", 0.5)
  }
  new_method("once", confidence = confidence %||% 1)
}

once_method_traits <- function(method) {
  new_method_traits(
    "read-once method",
    "once",
    caveat = "The labels rest on a fitted mixture model, not on a proof.",
    check = check_cells_read,
    settings = function(bandit, plan) list(confidence = method$confidence),
    evidence = mixture_evidence,
    forecast = function(shape, delta) shape$n * shape$d
  )
}

mixture_evidence <- function(report, setup, numbering) {
  tasks <- report$tables$tasks
  toward_two <- numbering[2] - numbering[1]
  log_odds <- toward_two * report$tables$experts$log_odds
  names(log_odds) <- id_text(setup$bandit$experts)
  log_odds[is.na(report$groups)] <- NA
  rank <- order(-tasks$separation, -tasks$cells)
  read <- ifelse(tasks$cells > 0, 1, NA)
  list(
    confidence = stats::plogis(abs(log_odds)),
    log_odds = log_odds,
    task_ranking = new_frame(
      task = setup$bandit$tasks[rank],
      cells = tasks$cells[rank],
      gap = (toward_two * tasks$gap * read)[rank],
      separation = (tasks$separation * read)[rank]
    )
  )
}
