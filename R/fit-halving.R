#' Sequential Halving on a plain bandit
#'
#' Sequential Halving is the search that [method_three_step()] is built on. It has `k` options with
#' noisy rewards, which are called *arms*, and a fixed budget of draws in which to find one with a
#' high mean. Each of `ceiling(log2(k))` rounds shares its part of the budget evenly among the
#' surviving arms, and keeps the better half by that round's means.
#'
#' @param arms A numeric vector of the arms' means, which get Gaussian noise. It may also be a
#'   bandit, in which each pair of an expert and a task is an arm, counted down the columns. There
#'   must be from 2 to a million arms.
#' @param budget A whole number, at least `k * ceiling(log2(k))`, so that every arm gets a draw.
#' @param absolute A flag: rank by absolute mean, to detect a signal of either sign?
#' @param history A flag: keep each round's arms?
#' @param sigma One positive number: the noise's standard deviation, if `arms` is a vector.
#' @return A list with `best` (the winning arm's position, named if `arms` has names), `queries`
#'   and `rounds`. With `history = TRUE` it also has `survivors`, a list of the arms left after each
#'   round, and `history`, a data frame with each `round`'s `arm`, `draws` and `mean`, and whether
#'   the arm was `kept`.
#' @seealso [plot.banditclust_halving()]
#' @examples
#' set.seed(1)
#' means <- c(rep(0, 14), 1, -2)
#' sequential_halving(means, budget = 800)
#' sequential_halving(means, budget = 800, absolute = TRUE, history = TRUE)$survivors
#' @export
sequential_halving <- function(arms, budget, absolute = FALSE, history = FALSE, sigma = 1) {
  check_given(missing(arms), "arms")
  bandit <- arms
  if (!inherits(arms, "banditclust_bandit")) {
    if (length(check_finite(arms, "arms")) < 2) {
      refuse("arms", "at least two means", arms)
    }
    bandit <- bandit_gaussian(matrix(arms), sigma)
  }
  k <- as.double(length(bandit$experts)) * length(bandit$tasks)
  check_limit(k, 1e6, "The number of {.arg arms}")
  plan <- list(
    method = new_method(
      "halving",
      absolute = check_flag(absolute, "absolute"),
      history = check_flag(history, "history")
    ),
    delta = NA_real_,
    budget = check_count(budget, "budget", k * ceiling(log2(k))),
    seed = new_seed()
  )
  result <- run_plan(bandit, plan)
  if (is.numeric(arms)) {
    names(result$best) <- names(arms)[result$best]
  }
  result
}

#' @export
print.banditclust_halving <- function(x, ...) {
  say(
    "Sequential Halving chose arm ",
    x$best,
    " after ",
    counted(x$queries, "query", "queries"),
    " in ",
    counted(x$rounds, "round"),
    "."
  )
  invisible(x)
}
