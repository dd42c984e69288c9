# Runs that an earlier release stopped at a random point, finished by this one.
#   Rscript bench/upgrade.R <runs> <a library that holds the earlier release>
source("bench/common.R")
runs <- setting(1, 300)
earlier <- commandArgs(trailingOnly = TRUE)[2]

# A function bandit that fails once it has given so many answers, which leaves a round open.
failing_bandit <- function(means, experts, answers = Inf) {
  f <- function(expert, task) {
    stopifnot((answers <<- answers - length(expert)) >= 0)
    stats::rnorm(length(expert), means[cbind(expert, task)])
  }
  banditclust::bandit_function(f, experts, ncol(means), sigma = 1)
}

# The queries of a whole run, and the fit of the same run stopped early. With `added`, so many
# experts join once the others have their labels.
stop_early <- function(means, k, delta, added, seed, failing_bandit) {
  method <- banditclust::method_sequential(verify = 0)
  n <- nrow(means)
  run <- function(answers) {
    set.seed(seed)
    first <- failing_bandit(means, n - added, answers)
    fit <- banditclust::cluster_experts(first, delta, method, 1e7, k = k)
    if (added == 0) {
      return(fit)
    }
    banditclust::add_experts(fit, failing_bandit(means, n, answers - fit$queries), 1e7)
  }
  whole <- suppressWarnings(run(Inf))$queries
  stopped <- tryCatch(run(stats::runif(1) * (whole - 1)), error = function(problem) problem$fit)
  list(whole = whole, fit = stopped)
}

two <- read.csv("bench/instances.csv")
many <- read.csv("bench/instances-groups.csv")
world_of <- function(id) {
  draw <- if (id %in% two$id) draw_instance else draw_groups
  rows <- if (id %in% two$id) two else many
  do.call(draw, rows[rows$id == id, names(formals(draw))])
}

measure <- function(case) {
  worlds <- replicate(runs, world_of(case$instance), simplify = FALSE)
  stopped <- callr::r(
    function(stop_early, means, ...) Map(stop_early, means, seed = seq_along(means), ...),
    list(
      stop_early,
      lapply(worlds, as.matrix),
      MoreArgs = c(as.list(case[c("k", "delta", "added")]), failing_bandit = failing_bandit)
    ),
    libpath = c(earlier, .libPaths())
  )
  found <- mapply(worlds, stopped, FUN = function(world, stop) {
    means <- as.matrix(world)
    before <- stop$fit
    fit <- suppressWarnings(resume_clustering(before, failing_bandit(means, length(before$groups))))
    if (length(fit$groups) < nrow(means)) {
      fit <- suppressWarnings(add_experts(fit, failing_bandit(means, nrow(means)), 1e7))
    }
    kept <- which(!is.na(before$groups))
    stopifnot(length(kept) == 0 || same_partition(before$groups[kept], fit$groups[kept]))
    c(stop$whole, fit$queries, !same_partition(unname(fit$groups), world$groups))
  })
  cbind(
    case,
    `times the queries` = round(mean(found[2, ]) / mean(found[1, ]), 2),
    `errors (%)` = percent(found[3, ])
  )
}

cases <- data.frame(
  instance = c("sparse", "dense", "strict", "strict", "strict", "trio", "trio", "trio", "grades"),
  k = c(2, 2, 2, 2, 2, 3, 3, 3, 4),
  delta = c(0.05, 0.05, 0.05, 0.5, 0.05, 0.05, 0.5, 0.05, 0.05),
  added = c(0, 0, 0, 0, 100, 0, 0, 20, 0)
)
set.seed(1)
show_table("Stopped by the earlier release", by_row(cases, measure))
