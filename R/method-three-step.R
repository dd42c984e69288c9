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

# A level costs a fixed multiple of 2^level, so the forecast is of the level that each step reaches.
forecast_three_step <- function(shape, delta) {
  squares <- shape$squares
  levels <- 1:60
  brackets <- vapply(levels, function(level) sum(levels * 2^levels <= 2^level), 0)
  surprise <- 3 * log(levels) - log(0.075 * delta)
  level_reached <- function(first, pairs, test_cost) {
    halving <- pairs / cumsum(pmin(2, squares)) * log2(2 + pairs / seq_along(squares))
    enough <- vapply(levels, function(k) 2^k >= min(pmax(halving, test_cost[k] / squares)), NA)
    first:max(first, min(which(enough), 60))
  }
  search <- level_reached(1, shape$d / shape$theta, 3 * surprise)
  task <- level_reached(
    ceiling(log2(shape$n)),
    shape$d,
    36 * shape$n * (surprise + log(shape$n))
  )
  # The last level of a step ends about halfway through its brackets.
  cost <- function(reached) {
    sum(brackets[reached] * 2^reached * ifelse(reached == max(reached), 0.5, 1))
  }
  3 * cost(search) + 1.5 * cost(task) + 1.5 * 2^max(task)
}

# The whole procedure, unless R/steps.R has set some of these. Positions count from 1; 0 is none.
three_step_setup <- function(method, bandit) {
  method$reference <- if (!is.null(method[["reference"]])) {
    locate(method$reference, bandit$experts, "reference")
  } else if (bandit$kind == "replay") {
    which.max(tabulate(bandit$record$expert + 1L))
  } else {
    1L
  }
  utils::modifyList(
    list(
      first = 1L,
      last = 3L,
      search_delta = method$delta / 2,
      task_delta = method$delta / 2,
      representative = 0L,
      task = 0L,
      level = 1L
    ),
    method
  )
}
