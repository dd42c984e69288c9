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

sequential_method_traits <- function(method) {
  new_method_traits(
    "sequential method",
    "sequential",
    guarantee = TRUE,
    task_title = "Deciding task",
    needs_sigma = TRUE,
    advice = repeats_advice,
    settings = function(bandit, plan) list(haste = method$haste),
    scaled = function(bandit) TRUE,
    evidence = sequential_evidence,
    checks = sequential_checks,
    forecast = function(shape, delta) forecast_sequential(shape, delta) * (1 + 1.3 * method$haste),
    remaining = function(report, plan, owed) {
      remaining_trials(report, plan, owed, report$tables$costs$expert)
    }
  )
}

sequential_evidence <- function(report, setup, numbering) {
  experts <- report$tables$experts
  found <- list(guess = numbering[experts$guess], evidence = evidence_frame(experts, setup))
  found$limits <- limits_frame(report$tables$limits, setup, numbering)
  found
}

limits_frame <- function(limits, setup, numbering) {
  if (is.null(limits)) {
    return(NULL)
  }
  group <- numbering[limits$label]
  # The core lists the labels in turn for each certificate.
  rows <- seq_along(group)
  rows[rows - limits$label + group] <- rows
  scale <- setup$scale[limits$task[rows]]
  new_frame(
    task = setup$bandit$tasks[limits$task[rows]],
    group = group[rows],
    draws = limits$draws[rows],
    mean = limits$mean[rows] * scale,
    lower = limits$lower[rows] * scale,
    upper = limits$upper[rows] * scale
  )
}

sequential_checks <- function(fit, report) {
  limits <- report$tables$limits
  centre <- (limits$lower[1:2] + limits$upper[1:2]) / 2
  misfits <- far_from_all(report, centre, abs(limits$upper[1:2] - centre))
  c(noise_check(report), list(misfits = fit$experts[misfits]))
}

# The vectors have an element for each s: the cost if the run settles for one of the s best tasks.
# The constants were fitted to simulations.
forecast_sequential <- function(shape, delta) {
  if (!shape$split) {
    return(Inf)
  }
  squares <- shape$squares
  tasks_tried <- shape$d / seq_along(squares)
  # Draws spent on each cell looked at, until one with this gap stands out. Halving spends some at
  # each of its doublings, and a smaller gap needs more doublings.
  draws_to_notice <- 1.4 + 10 / squares * log2(2 + 2 / squares)^0.6
  # Any task with a gap may end the first search, so their chances per draw add up.
  split_search <- shape$d / (2 * shape$theta) / sum(1 / draws_to_notice)
  certificate <- 25 * (log(1 / delta) + 12) / squares
  task_search <- 2.5 * (tasks_tried - 1) * draws_to_notice
  trials <- (shape$n - 2) * pmax(1, 2.9 * (log(shape$n) - log(delta)) / squares + 0.4)
  split_search + min(task_search + certificate + trials) + 2
}
