#' Bounds on the number of queries
#'
#' These give what theory says of the cost of finding two groups exactly, with probability at least
#' `1 - delta`. A task's *gap* is the difference between the groups' means on it. Write \eqn{\theta}
#' for the smaller group's share of the \eqn{n} experts, \eqn{d} for the number of tasks, and
#' \eqn{\Delta_{(1)} \ge \Delta_{(2)} \ge \dots} for the gaps' sizes in units of `sigma`.
#'
#' **`budget_lower_bound()` is a theorem** (Graf, Thuot and Verzelen, 2025). Under Gaussian noise,
#' on some permutation of the instance, every such method spends with probability at least
#' \eqn{\delta} no less than
#' \deqn{\max\left\{\frac{2d}{\theta\|\Delta\|^2}\log\frac{1}{6\delta},\;
#'   \frac{2(n-2)}{\Delta_{(1)}^2}\log\frac{1}{4.8\delta}\right\}.}{
#'   max(2 d log(1 / (6 delta)) / (theta |Delta|^2),
#'     2 (n - 2) log(1 / (4.8 delta)) / Delta_(1)^2).}
#' It bounds an upper quantile of the cost, not its mean. A negative logarithm counts as zero.
#'
#' **`budget_upper_bound()` is an order of magnitude.** Up to a constant and logarithmic factors
#' that are not known explicitly, the three-step procedure spends with probability \eqn{1-\delta}
#' \deqn{\frac{d}{\theta\|\Delta\|^2}\log\frac{1}{\delta} + \min_s\left\{
#'   \frac{d}{s\Delta_{(s)}^2}\log\frac{1}{\delta} +
#'   \frac{n}{\Delta_{(s)}^2}\log\frac{n}{\delta}\right\}.}{
#'   d log(1 / delta) / (theta |Delta|^2) +
#'     min over s of (d log(1 / delta) / s + n log(n / delta)) / Delta_(s)^2.}
#' The function returns this expression, which a run may well exceed. That it is also a lower bound
#' is a conjecture, except where the gaps take two values.
#'
#' **`effective_sparsity()`** is the \eqn{s} that maximises \eqn{s\Delta_{(s)}^2}. That maximum is
#' at least \eqn{\|\Delta\|^2/H_d}, with \eqn{H_d} the harmonic number, so an instance is nearly as
#' easy to search as one with \eqn{s} equal gaps.
#'
#' These three are for two groups only. For a number to plan with, use [budget_forecast()].
#'
#' @param inst An [instance][two_groups()].
#' @param delta A number between 0 and 1: the allowed chance of error.
#' @param sigma One positive number, or one for each task: the noise scale.
#' @return One number. The bounds are `Inf` if the instance has one group. They carry their `terms`
#'   as an attribute, and the upper bound also its minimising `s`.
#' @inherit banditclust-package references
#' @examples
#' inst <- sparse_instance(n = 1000, d = 1000, s = 100, gap = 1.5, theta = 0.25)
#' budget_lower_bound(inst, delta = 0.05)
#' budget_upper_bound(inst, delta = 0.05)
#' effective_sparsity(two_groups(c(0, 0, 0, 0), c(3, 2, 2, 0.1), c(1, 2)))
#' @export
budget_lower_bound <- function(inst, delta = 0.05, sigma = 1) {
  shape <- instance_shape(inst, sigma)
  delta <- check_between(delta, "delta")
  terms <- c(search = Inf, classify = Inf)
  if (shape$split) {
    terms[] <- c(
      2 * shape$d / (shape$theta * sum(shape$squares)) * max(0, -log(6 * delta)),
      2 * (shape$n - 2) / shape$squares[1] * max(0, -log(4.8 * delta))
    )
  }
  structure(max(terms), terms = terms)
}

#' @rdname budget_lower_bound
#' @export
budget_upper_bound <- function(inst, delta = 0.05, sigma = 1) {
  shape <- instance_shape(inst, sigma)
  delta <- check_between(delta, "delta")
  terms <- c(search = Inf, task = Inf, classify = Inf)
  s <- NA_integer_
  if (shape$split) {
    task <- -log(delta) * shape$d / (seq_along(shape$squares) * shape$squares)
    classify <- (log(shape$n) - log(delta)) * shape$n / shape$squares
    s <- which.min(task + classify)
    terms[] <- c(-log(delta) * shape$d / (shape$theta * sum(shape$squares)), task[s], classify[s])
  }
  structure(sum(terms), terms = terms, s = s)
}

#' @rdname budget_lower_bound
#' @export
effective_sparsity <- function(inst, sigma = 1) {
  squares <- instance_shape(inst, sigma)$squares
  if (length(squares) == 0) 0L else which.max(seq_along(squares) * squares)
}

# `squares` are the positive squared gaps in units of sigma, largest first.
instance_shape <- function(inst, sigma) {
  facts <- summary(check_instance(inst))
  if (facts$k > 2) {
    fail(
      "argument",
      "The published bounds are for two groups only, but {.arg inst} has {facts$k}.",
      i = "{.fn budget_forecast} takes more."
    )
  }
  sigma <- check_scale(sigma, "sigma", names(facts$gaps) %||% seq_len(facts$d))
  squares <- sort(unname(facts$gaps / sigma)^2, decreasing = TRUE)
  squares <- squares[squares > 0]
  list(
    n = as.double(facts$n),
    d = as.double(facts$d),
    theta = facts$theta,
    squares = squares,
    split = facts$theta > 0 && length(squares) > 0
  )
}

# For more than two groups: the `sizes` and `centres`, in units of sigma, of those that differ.
groups_shape <- function(inst, sigma) {
  centres <- centres_of(check_again(inst))
  sigma <- check_scale(sigma, "sigma", colnames(centres) %||% seq_len(ncol(centres)))
  kinds <- equal_rows(centres)
  sizes <- tabulate(kinds[inst$groups], max(kinds))
  centres <- centres[match(which(sizes > 0), kinds), , drop = FALSE]
  list(sizes = sizes[sizes > 0], centres = unname(sweep(centres, 2, sigma, `/`)))
}

# Two of those groups, as an instance_shape() of their own.
pair_shape <- function(groups, one, other) {
  pair <- two_groups(
    groups$centres[one, ],
    groups$centres[other, ],
    rep(1:2, groups$sizes[c(one, other)])
  )
  instance_shape(pair, 1)
}
