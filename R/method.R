new_method <- function(name, ...) `class<-`(list(name = name, ...), "banditclust_method")

check_method <- function(method, arg = "method") {
  check_class(method, arg, "method", "a method, such as `method_sequential()` with its brackets")
}

is_pac <- function(method) method$name %in% c("sequential", "three_step")

#' The sequential method
#'
#' The default. It returns the exact groups with probability at least `1 - delta`, for any
#' sub-Gaussian noise, knowing nothing of the group sizes, gaps or baselines.
#' `vignette("proof")` has the proof.
#'
#' It searches for a cell that stands out in its column, and certifies on fresh draws that two
#' experts differ there. It then looks for a task with a wider gap, while that is likely to pay.
#' Last, it puts each expert on trial on the best certified task, and stops each trial as soon as
#' the evidence suffices.
#'
#' An expert who cannot answer that task is tried on another certified one. The hunt for such a
#' task ends when it has cost four times the run so far (at least 2,000 queries), and an expert who
#' leaves 24 random tasks unanswered is not asked again. These experts stay `NA`.
#'
#' @param haste A number from 0 to 1 that trades queries for rounds. A round is one batch of
#'   queries, whose answers the next must await. At 0 the queries are fewest, in 60 to 300 rounds on
#'   typical instances. At 1 there are about a quarter as many rounds, and 1.3 to 3 times the
#'   queries. The guarantee is the same.
#' @return A method, for [cluster_experts()], [start_study()] and [run_experiment()].
#' @family methods
#' @examples
#' bandit <- bandit_gaussian(sparse_instance(n = 200, d = 100, s = 10, gap = 1))
#' glance(cluster_experts(bandit, method = method_sequential()))
#' glance(cluster_experts(bandit, method = method_sequential(haste = 1)))
#' @export
method_sequential <- function(haste = 0) {
  new_method("sequential", haste = check_between(haste, "haste", ends = TRUE))
}

#' The published three-step procedure
#'
#' The procedure of Graf, Thuot and Verzelen (2025), with its published constants. It has the same
#' guarantee as [method_sequential()] and needs hundreds of times more queries, so it is for
#' research and teaching. [find_representatives()] runs it step by step.
#'
#' If Step 1 errs, which is part of `delta`, Step 2 runs until the budget ends. A batch that does
#' not fit in the budget is not begun. An expert who lacks the deciding task stays `NA`, and the run
#' ends if the reference or the representative drops out of a study.
#'
#' @param reference `NULL` or one expert's id: the expert with whom all others are compared. It
#'   defaults to the first expert, or on a recorded table to the one with the fewest missing cells.
#' @inherit method_sequential return
#' @inherit banditclust-package references
#' @family methods
#' @examples
#' bandit <- bandit_gaussian(sparse_instance(n = 50, d = 500, s = 10, gap = 5))
#' cluster_experts(bandit, method = method_three_step())
#' @export
method_three_step <- function(reference = NULL) {
  if (
    !is.null(reference) && (!is.atomic(reference) || length(reference) != 1 || is.na(reference))
  ) {
    refuse("reference", "one expert's id", reference)
  }
  new_method("three_step", reference = if (!is.null(reference)) translate(id_text(reference)))
}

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

#' Uniform sampling, the baseline
#'
#' Spends a given budget evenly in one round, on whole random tasks if it does not cover the matrix,
#' and leaves unspent what would not cover a task. It then runs k-means (Hartigan's rule) from a
#' spectral start and five others. Tasks weigh by their precision if `sigma` is known, and are
#' standardised if not. It has no guarantee; [least_budget()] finds what it needs.
#'
#' @inherit method_sequential return
#' @family methods
#' @examples
#' inst <- sparse_instance(n = 50, d = 20, s = 10, gap = 1)
#' fit <- cluster_experts(bandit_gaussian(inst), method = method_uniform(), budget = 10000)
#' same_partition(fit$groups, inst$groups)
#' @export
method_uniform <- function() new_method("uniform")

method_title <- function(method) {
  c(
    sequential = "sequential method",
    three_step = "three-step procedure",
    once = "read-once method",
    uniform = "uniform sampling",
    halving = "Sequential Halving"
  )[[method$name]]
}

#' @export
print.banditclust_method <- function(x, ...) {
  settings <- unlist(lapply(x[-1], as.character))
  say(
    "Method: ",
    method_title(x),
    if (length(settings) > 0) paste0(" (", toString(paste(names(settings), "=", settings)), ")")
  )
  invisible(x)
}
