# Shared by the benchmarks, which run from the repository's root on the installed package.
library(banditclust)

# The command line's argument at `place`, as a number.
setting <- function(place, default) {
  given <- commandArgs(trailingOnly = TRUE)
  if (length(given) >= place) as.numeric(given[place]) else default
}

show_table <- function(title, table) {
  cat("\n## ", title, "\n\n", sep = "")
  numbers <- list(big.mark = ",", scientific = FALSE)
  writeLines(knitr::kable(table, row.names = FALSE, format.args = numbers))
}

# Shows a table if its title has the text of the second argument.
section <- function(title, table) {
  if (grepl(c(commandArgs(trailingOnly = TRUE), "", "")[2], title)) {
    set.seed(1)
    show_table(title, table)
  }
}
percent <- function(x) round(100 * mean(x), 1)
by_row <- function(rows, measure) do.call(rbind, lapply(split(rows, seq_len(nrow(rows))), measure))

# A row of `measure()` for each seed.
over_seeds <- function(seeds, measure) {
  rows <- parallel::mclapply(seq_len(seeds), function(seed) withr::with_seed(seed, measure()))
  for (failure in Filter(function(row) inherits(row, "try-error"), rows)) {
    stop(attr(failure, "condition"))
  }
  as.data.frame(do.call(rbind, rows))
}
with_error <- function(x, digits = 1) {
  sprintf("%.*f (%.*f)", digits, mean(x), digits, sd(x) / sqrt(length(x)))
}

# From the `queries` and the share `certified` of `sound` runs and of `failing` ones.
failure_columns <- function(found) {
  data.frame(
    `certified with no failure (%)` = percent(found$sound.certified),
    `with failures (%)` = percent(found$failing.certified),
    `more queries (%)` = percent(mean(found$failing.queries) / mean(found$sound.queries) - 1),
    check.names = FALSE
  )
}

# cluster_experts() without its warning, which takes longer to format than a run takes.
quiet_fit <- function(
  bandit,
  delta = 0.05,
  method = method_sequential(),
  k = 2,
  budget = 1e7,
  ...
) {
  core <- asNamespace("banditclust")
  plan <- core$new_plan(bandit, method, delta, budget, k, job = list(...))
  core$with_run(bandit, plan, NULL, function(run, setup) {
    recorder <- if (core$is_paid(bandit)) core$new_recorder()
    core$drive(run, setup, recorder)
    core$new_fit(run, setup, plan, if (!is.null(recorder)) recorder$journal())
  })
}
scores <- function(groups, truth) banditclust:::partition_scores(unname(groups), truth)
is_flagged <- function(fit) fit$checks$one_group || fit$checks$continuum
has_wrong_label <- function(fit, truth) {
  decided <- !is.na(fit$groups)
  any(decided) && !same_partition(unname(fit$groups[decided]), truth[decided])
}

geometric_mean <- function(x) exp(mean(log(x)))

# A fresh instance for a row of instances.csv: `s` random tasks have a gap of random sign.
draw_instance <- function(noise, n, d, minority, shape, s, h) {
  sizes <- switch(shape, flat = rep(h, s), decay = h / sqrt(1:s), spike = c(h, rep(h / 8, s - 1)))
  inst <- sparse_instance(n, d, s, sizes * sample(c(-1, 1), s, TRUE), minority / n)
  centre <- if (noise == "bernoulli") 0.5 - inst$mu_b / 2 else rnorm(d, sd = 10)
  two_groups(centre, centre + inst$mu_b, inst$groups)
}

draw_bandit <- function(noise, n, d, minority, shape, s, h) {
  inst <- draw_instance(noise, n, d, minority, shape, s, h)
  if (noise == "bernoulli") bandit_bernoulli(inst) else bandit_gaussian(inst)
}

# The upper bound's expression with ideal constants: a scale to measure against.
yardstick <- function(inst, delta, sigma) {
  facts <- summary(inst)
  squares <- sort((facts$gaps[facts$gaps != 0] / sigma)^2, decreasing = TRUE)
  finding <- facts$d / seq_along(squares) * pmax(1, 2 / squares)
  trials <- facts$n * pmax(1, 2 * log(facts$n / delta) / squares)
  min(finding) / facts$theta + min(finding + trials)
}

# A fresh instance for a row of instances-groups.csv. docs/groups.md describes the shapes.
draw_groups <- function(n, d, groups, smallest, shape, s, h) {
  centres <- matrix(0, groups, d)
  tasks <- matrix(rep_len(sample(d), s * (groups + 1)), s)
  signs <- function() sample(c(-1, 1), s, TRUE)
  own <- switch(shape, own = 1:groups, tree = seq_len(groups)[-(1:2)])
  for (group in own) {
    centres[group, tasks[, group + 1]] <- h * signs()
  }
  centres[, tasks[, 1]] <- centres[, tasks[, 1]] +
    switch(
      shape,
      own = 0,
      levels = outer(h * (1:groups - 1), signs()),
      tree = outer(2 * h * (1:groups %% 2 == 0), signs()),
      scatter = stats::rnorm(groups * s, sd = h / sqrt(2))
    )
  members <- c(rep_len(seq_len(groups - 1), n - smallest), rep(groups, smallest))
  many_groups(centres + rep(stats::rnorm(d, sd = 10), each = groups), sample(members))
}

# A fresh instance for a row of instances-pass-fail.csv: on `s` random tasks the majority passes
# with chance `p` and the minority with `q`. Each other task has one chance for all.
draw_pass_fail <- function(n, d, minority, s, p, q, rest_low, rest_high) {
  rest <- stats::runif(d, rest_low, rest_high)
  tasks <- sample(d, s)
  groups <- sample(rep(1:2, c(n - minority, minority)))
  two_groups(replace(rest, tasks, p), replace(rest, tasks, q), groups)
}
