# Instances whose experts are equal within their groups. The CSV files beside this one list them.

# A fresh instance for a row of instances.csv: `s` random tasks have a gap of random sign.
draw_instance <- function(noise, n, d, minority, shape, s, h) {
  sizes <- switch(shape, flat = rep(h, s), decay = h / sqrt(1:s), spike = c(h, rep(h / 8, s - 1)))
  inst <- sparse_instance(n, d, s, sizes * sample(c(-1, 1), s, TRUE), minority / n)
  centre <- if (noise == "bernoulli") 0.5 - inst$mu_b / 2 else rnorm(d, sd = 10)
  two_groups(centre, centre + inst$mu_b, inst$groups)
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

instance_rows <- function(file) {
  rows <- utils::read.csv(file.path("bench", "jobs", paste0(file, ".csv")))
  split(rows, factor(rows$id, rows$id))
}
tuning_instances <- unlist(
  lapply(c("instances", "instances-groups", "instances-pass-fail"), instance_rows),
  recursive = FALSE
)
other_instances <- unlist(
  lapply(c("held-out", "held-out-groups", "held-out-pass-fail"), instance_rows),
  recursive = FALSE
)
instances <- c(tuning_instances, other_instances)

# A fresh `inst` for a row of any of those files, with its `truth` and its `bandit`.
draw_world <- function(row) {
  columns <- names(row)
  draw <- if ("groups" %in% columns) {
    draw_groups
  } else if ("p" %in% columns) {
    draw_pass_fail
  } else {
    draw_instance
  }
  inst <- do.call(draw, row[names(formals(draw))])
  is_binary <- "p" %in% columns || identical(row$noise, "bernoulli")
  bandit <- if (is_binary) bandit_bernoulli(inst) else bandit_gaussian(inst)
  list(inst = inst, truth = inst$groups, bandit = bandit)
}
groups_of <- function(row) if (is.null(row$groups)) 2 else row$groups
fit_row <- function(
  row,
  bandit,
  method = method_sequential(),
  k = groups_of(row),
  budget = 1e12,
  ...
) {
  quiet_fit(bandit, row$delta, method, k, budget, ...)
}

ids_in <- function(...) unlist(lapply(c(...), function(file) names(instance_rows(file))))
# A case for each of these instances. Its argument is the instance's row.
instance_cases <- function(ids) {
  Map(function(row, id) case(row, tuned = id %in% names(tuning_instances)), instances[ids], ids)
}

# A long table with so many `draws` of each cell.
log_of <- function(inst, draws) {
  means <- as.matrix(inst)
  cell <- rep(seq_along(means), draws)
  data.frame(expert = row(means)[cell], task = col(means)[cell], value = rnorm(cell, means[cell]))
}
