# A history is a job and the events that befall its run, all as plain data. helper-history-play.R
# plays one, and helper-history-rules.R has what must hold after each event.

one_of <- function(...) list(...)[[sample.int(...length(), 1)]]
by_chance <- function(chance, value) if (stats::runif(1) < chance) value

history_methods <- c("nearest", "batched", "mixture", "sequential")

draw_history <- function(seed) {
  withr::local_seed(seed)
  job <- draw_job(sample(history_methods, 1, prob = c(5, 2, 2, 1)))
  job$seed <- seed
  events <- replicate(sample(2:7, 1), draw_event(job), simplify = FALSE)
  events <- c(list(list(do = "start", calls = draw_calls())), events, list(list(do = "finish")))
  events <- c(events, by_chance(0.5, list(list(do = "mend"))))
  for (place in seq_along(events)) {
    events[[place]]$seed <- sample.int(1e6, 1)
  }
  list(job = job, events = events)
}

draw_job <- function(method) {
  reads_tables <- method %in% c("nearest", "mixture")
  job <- list(
    method = method,
    source = one_of("study", "function", if (reads_tables) "table" else "simulation"),
    answers = one_of("coins", "amounts", if (reads_tables) "options" else "coins"),
    k = one_of(2, 2, 3),
    experts = one_of(2, 6, 9, 14),
    tasks = if (method == "nearest") one_of(1, 12, 100, 400) else one_of(1, 4, 12),
    missing = one_of("retry", "retry", "close"),
    holes = one_of("none", "none", "random", if (method == "nearest") "odd" else "none"),
    # If the first experts are plain, the newcomers need further draws.
    plain_start = by_chance(0.5, TRUE),
    trouble = draw_trouble(method),
    rounds = if (method != "sequential") one_of(3, 6, 10, 10),
    per_expert = if (method != "sequential") by_chance(0.3, one_of(8, 30, 90)),
    # As a share of what is ample.
    budget = one_of(0.05, 0.3, 1, 1),
    prices = by_chance(0.2, TRUE),
    history = by_chance(0.15, TRUE),
    known = by_chance(if (method == "nearest") 0.7 else 0.2, one_of(1, 2)),
    checkpoint = by_chance(0.2, TRUE)
  )
  # Only a run that gives labels can give a false one, so many have all that they need.
  if (method == "nearest" && stats::runif(1) < 0.6) {
    roomy <- list(experts = 9, tasks = 600, rounds = 10, per_expert = NULL, budget = 1, known = 2)
    job[names(roomy)] <- roomy
  }
  job$k <- min(job$k, job$experts)
  job$settings <- switch(
    method,
    nearest = one_of(list(), list(tolerance = 0.25), by_chance(job$k == 2, list(margin = 0.2))),
    mixture = one_of(list(), list(repeats = 1), list(repeats = 2)),
    sequential = list(haste = 1, verify = one_of(0, 0.2))
  )
  job$verify <- if (!is.null(job$settings$tolerance)) by_chance(0.5, TRUE)
  job[lengths(job) > 0]
}

# Only the nearest method allows failures that depend on the answer.
draw_trouble <- function(method) {
  kinds <- c(
    "none",
    "random",
    "task",
    "expert",
    "dead",
    if (method == "nearest") rep(c("odd", "late"), 2)
  )
  list(kind = sample(kinds, 1), who = sample.int(6, sample(2, 1)), share = one_of(0.1, 0.3, 0.7))
}

# How many calls a function answers before it fails with an error.
draw_calls <- function() one_of(Inf, Inf, 0, 2, 5)

draw_event <- function(job) {
  count <- one_of(if (job$source == "simulation") 2 else 1, 4, 4)
  shared <- list(
    list(
      do = "extend",
      share = one_of(0, 0.02, 1),
      calls = draw_calls(),
      whole = one_of(TRUE, FALSE)
    ),
    list(do = "add", count = count, form = "alone"),
    list(do = "add", count = count, form = one_of("all", "live")),
    list(do = "save"),
    list(do = "audit", times = one_of(1, 3), each = one_of(2, 40))
  )
  paid <- list(
    list(do = "trouble", trouble = draw_trouble(job$method)),
    list(do = "outage", rounds = one_of(1, 3, 12)),
    list(do = "missing")
  )
  live <- list(
    list(do = "tell", rounds = one_of(1, 2, 4)),
    list(do = "tell", rounds = 1),
    list(
      do = "deadline",
      who = sample.int(6, 2),
      share = one_of(0, 0.3),
      late = one_of(TRUE, FALSE)
    ),
    list(do = "drop", who = sample.int(6, 1), in_copy = one_of(TRUE, FALSE)),
    list(do = "slip")
  )
  events <- switch(job$source, study = c(shared, paid, live), `function` = c(shared, paid), shared)
  do.call(one_of, events)
}

# Experts who may join later.
history_reserve <- 28

# The `truth` of each expert's group, and its `means`. For a method that reads a cell once, those
# are its answers, and NA is a hole in the table.
draw_world <- function(job) {
  n <- job$experts + history_reserve
  truth <- rep_len(seq_len(job$k), n)
  means <- if (job$method == "nearest") {
    awkward_table(truth, job)
  } else {
    levels <- if (job$answers == "amounts") 4 * seq_len(job$k) else seq(0.04, 0.96, len = job$k)
    matrix(replicate(job$tasks, sample(levels)), job$k)[truth, , drop = FALSE]
  }
  is_hole <- switch(
    if (job$source == "simulation") "none" else job$holes,
    none = FALSE,
    random = stats::runif(length(means)) < 0.1,
    odd = means != means[truth, , drop = FALSE]
  )
  list(truth = truth, means = replace(means, is_hole, NA), whole_means = means)
}

# Most of the later experts follow another group on a first or a random stretch of the tasks, so
# that a few cells taken for holes would tip them over.
awkward_table <- function(truth, job) {
  d <- job$tasks
  rows <- if (job$answers == "coins") {
    rbind(0, 1, stats::rbinom(d, 1, 0.5))
  } else if (job$answers == "options") {
    matrix(replicate(d, sample(4, 3)), 3)
  } else {
    rbind(stats::runif(d, 0, 0.2), stats::runif(d, 0.8, 1), stats::runif(d))
  }
  table <- rows[truth, , drop = FALSE]
  plain <- max(2 * job$k, if (isTRUE(job$plain_start)) job$experts)
  for (expert in which(seq_along(truth) > plain & stats::runif(length(truth)) < 0.7)) {
    stretch <- one_of(seq_len(d), sample.int(d)) <= d * one_of(0.35, 0.48, 0.52, 0.7)
    table[expert, stretch] <- rows[truth[expert] %% job$k + 1, stretch]
  }
  table
}
