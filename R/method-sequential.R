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

# Each vector has an element for each s: the cost of settling for one of the s best tasks.
forecast_sequential <- function(shape, delta) {
  squares <- shape$squares
  tasks_tried <- shape$d / seq_along(squares)
  # A ladder wastes a factor that grows with the rungs that a gap needs.
  draws_to_notice <- 1.4 + 10 / squares * log2(2 + 2 / squares)^0.6
  # Any task may end the search, so their rates add up.
  search <- shape$d / (2 * shape$theta) / sum(1 / draws_to_notice)
  certificate <- 25 * (log(1 / delta) + 12) / squares
  scout <- 2.5 * (tasks_tried - 1) * draws_to_notice
  trials <- (shape$n - 2) * pmax(1, 2.9 * (log(shape$n) - log(delta)) / squares + 0.4)
  search + min(scout + certificate + trials) + 2
}

limits_frame <- function(report, setup, sides) {
  details <- report$details
  task <- from_core(details$limit_task)
  # The core lists two rows for each certificate.
  before <- 2 * seq_len(length(task) / 2) - 2
  first <- details$deciding + 1
  rows <- rep(c(before[first], before[-first]), each = 2) + sides
  scale <- setup$scale[task[rows]]
  new_frame(
    task = setup$bandit$tasks[task[rows]],
    group = rep_len(1:2, length(rows)),
    draws = details$limit_draws[rows],
    mean = details$limit_mean[rows] * scale,
    lower = details$limit_lower[rows] * scale,
    upper = details$limit_upper[rows] * scale
  )
}
