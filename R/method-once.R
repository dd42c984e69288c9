#' Read each cell at most once
#'
#' For votes, test answers and crowd labels, which do not change when asked again, and for rows
#' that differ within a group. It fits a two-class mixture, learns which tasks separate the classes,
#' and gives the best tasks to the experts who are least clear. It needs no `sigma`, takes binary
#' and continuous tasks on any scales, and has no guarantee.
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

mixture_evidence <- function(details, bandit, groups, sides) {
  toward_two <- sides[2] - sides[1]
  log_odds <- stats::setNames(toward_two * details$log_odds, names(groups))
  log_odds[is.na(groups)] <- NA
  rank <- order(-details$task_separation, -details$task_cells)
  read <- ifelse(details$task_cells > 0, 1, NA)
  list(
    confidence = stats::plogis(abs(log_odds)),
    log_odds = log_odds,
    task_ranking = new_frame(
      task = bandit$tasks[rank],
      cells = details$task_cells[rank],
      gap = (toward_two * details$task_gap * read)[rank],
      separation = (details$task_separation * read)[rank]
    )
  )
}
