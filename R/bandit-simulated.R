#' Simulated bandits
#'
#' A *bandit* is a source of answers. These simulate answers around means that you choose, so that
#' you can try a method where the truth is known. The mean of many answers of one expert to one task
#' is drawn at once. So a run's time follows the pairs that it visits, and millions of queries can
#' take an instant.
#'
#' The noise scale that methods use is `sigma` for Gaussian noise, 1/2 for Bernoulli answers, and
#' `half_width / sqrt(3)` for uniform noise, which is sub-Gaussian with its own standard deviation.
#' [method_sequential()] takes Bernoulli answers as bounded, which costs less.
#'
#' @param means An [instance][two_groups()], or a numeric matrix with a row for each expert and a
#'   column for each task. Its names, if any, are the ids. For `bandit_bernoulli()` the means are
#'   probabilities.
#' @param sigma One positive number, or one for each task: the noise's standard deviation.
#' @param half_width One positive number, or one for each task: how far the noise reaches.
#' @return A bandit, for [cluster_experts()] and [query_bandit()].
#' @family bandits
#' @examples
#' inst <- sparse_instance(n = 20, d = 10, s = 3, gap = 0.5, baseline = 0.25)
#' bandit_gaussian(inst, sigma = 0.5)
#' bandit_uniform(inst, half_width = 1)
#' query_bandit(bandit_bernoulli(inst), expert = 1:20, task = 1)
#' @export
bandit_gaussian <- function(means, sigma = 1) {
  bandit <- simulated_bandit("gaussian", means)
  bandit$sigma <- bandit$noise <- check_scale(sigma, "sigma", bandit$tasks)
  bandit
}

#' @rdname bandit_gaussian
#' @export
bandit_bernoulli <- function(means) {
  bandit <- simulated_bandit("bernoulli", means)
  ends <- if (is.list(means)) range(centres_of(bandit$means)) else range(means)
  if (ends[1] < 0 || ends[2] > 1) {
    fail(
      "argument",
      "{.arg means} must be probabilities from 0 to 1, but they run from {ends[1]}
       to {ends[2]}."
    )
  }
  bandit$sigma <- rep(0.5, length(bandit$tasks))
  bandit$bounds <- c(0, 1)
  bandit$only_bounded <- TRUE
  bandit
}

#' @rdname bandit_gaussian
#' @export
bandit_uniform <- function(means, half_width) {
  bandit <- simulated_bandit("uniform", means)
  bandit$noise <- check_scale(half_width, "half_width", bandit$tasks)
  bandit$sigma <- bandit$noise / sqrt(3)
  bandit
}

simulated_bandit <- function(kind, means) {
  check_given(missing(means), "means")
  if (inherits(means, "banditclust_instance")) {
    means <- check_again(means)
    experts <- ids_or_count(names(means$groups), length(means$groups), "names(groups)")
    tasks <- ids_or_count(colnames(centres_of(means)), ncol(centres_of(means)), "The tasks' names")
  } else {
    if (!is.matrix(means) || nrow(means) < 2) {
      refuse("means", "an instance, or a matrix with a row for each of at least two experts", means)
    }
    experts <- ids_or_count(rownames(means), nrow(means), "rownames(means)")
    tasks <- ids_or_count(colnames(means), ncol(means), "colnames(means)")
    means <- check_finite(means, "means")
  }
  new_bandit(kind, experts, tasks, sigma = NULL, means = means)
}

gaussian_bandit_traits <- function() simulation_traits("Gaussian noise", gaussian = TRUE)

bernoulli_bandit_traits <- function() simulation_traits("Bernoulli answers", two_valued = TRUE)

uniform_bandit_traits <- function() simulation_traits("uniform noise")

simulation_traits <- function(title, gaussian = FALSE, two_valued = FALSE) {
  new_bandit_traits(
    title,
    simulated = TRUE,
    may_be_gaussian = gaussian,
    two_valued = two_valued,
    checksum = means_checksum,
    truth = true_groups,
    groups_beyond = groups_beyond,
    reordered = function(bandit, order) {
      means <- bandit$means
      order[is.na(order)] <- stats::na.omit(order)[1]
      if (is.matrix(means)) {
        return(list(means = means[order, , drop = FALSE]))
      }
      means$groups <- means$groups[order]
      list(means = means)
    }
  )
}

means_checksum <- function(bandit) {
  means <- bandit$means
  if (is.matrix(means)) {
    with_core(checksum_of_rows(means, seq_len(nrow(means))))
  } else {
    with_core(checksum_of_rows(centres_of(means), means$groups))
  }
}

true_groups <- function(bandit) {
  means <- bandit$means
  with_core(
    if (is.matrix(means)) equal_rows(means) else equal_rows(centres_of(means))[means$groups]
  )
}

groups_beyond <- function(bandit, k) {
  if (is.matrix(bandit$means) || NROW(bandit$means$centres) > k) {
    count <- length(unique(true_groups(bandit)))
    if (count > k) count
  }
}
