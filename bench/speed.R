# Time and memory, on Linux.   Rscript bench/speed.R
source("bench/common.R")
core <- asNamespace("banditclust")

# The median of several timings, in seconds. Each starts from the same seed.
seconds_for <- function(job, timings = 7) {
  median(replicate(timings, {
    set.seed(2)
    system.time(job())[["elapsed"]]
  }))
}

instances <- read.csv("bench/instances.csv")
balanced <- instances[instances$id == "balanced", ]
set.seed(1)
bandit <- do.call(draw_bandit, balanced[names(formals(draw_bandit))])
bare <- seconds_for(function() core$draw_bare_normals(2e7)) / 2e7

# A simulation answers each entry of a batch with one draw, whatever its count.
cell_draws <- function(method, budget) {
  core$with_run(bandit, core$new_plan(bandit, method, 0.05, budget), NULL, function(run, setup) {
    core$run_advance(run, 1e3)
    core$run_report(run)$requests
  })
}

method_speed <- function(method, runs, budget = NULL) {
  set.seed(2)
  draws <- mean(replicate(runs, cell_draws(method, budget)))
  seconds <- seconds_for(function() {
    for (run in seq_len(runs)) {
      cluster_experts(bandit, method = method, budget = budget)
    }
  })
  data.frame(
    method = method$name,
    `ms a run` = signif(1e3 * seconds / runs, 3),
    `cell draws` = round(draws),
    `ns a draw` = signif(1e9 * seconds / runs / draws, 3),
    `times the generator` = round(seconds / runs / draws / bare, 1),
    check.names = FALSE
  )
}

show_table(
  "Methods on `balanced`, one thread",
  rbind(
    method_speed(method_sequential(), 500),
    method_speed(method_three_step(), 40),
    method_speed(method_once(), 1, 2e4),
    method_speed(method_uniform(), 2, 1e5)
  )
)
asking <- function(query, n, d) {
  for (call in 1:1e5) {
    query(1, 1)
  }
  rep(1, n)
}
call_seconds <- seconds_for(function() cluster_experts(bandit, method = method_function(asking)))
cat("\nA call of query() takes", signif(10 * call_seconds, 2), "microseconds.\n")
cat("The bare generator takes", signif(1e9 * bare, 2), "ns a draw.\n")

long_runs <- function(threads) {
  seconds_for(timings = 3, function() {
    run_experiment(balanced, draw_bandit, method_three_step(), 400, threads = threads)
  })
}
cat("Two threads are", round(long_runs(1) / long_runs(2), 2), "times as fast as one.\n")

tiny <- bandit_gaussian(two_groups(0, 50, 1:2))
overhead <- seconds_for(function() run_experiment(balanced, function() tiny, replicates = 5000))
cat("A replicate of a trivial run takes", signif(1e3 * overhead / 5000, 2), "ms.\n")

# Each job gets a process of its own, so that the peak memory is its own.
large_job <- function(title, prepare) {
  measure <- function(prepare, seconds_for) {
    library(banditclust)
    set.seed(1)
    job <- prepare()
    seconds <- seconds_for(job, timings = 5)
    peak <- grep("VmHWM", readLines("/proc/self/status"), value = TRUE)
    c(seconds, as.numeric(gsub("\\D", "", peak)) / 1024)
  }
  found <- callr::r(measure, list(prepare, seconds_for))
  data.frame(job = title, seconds = signif(found[1], 2), MB = round(found[2]))
}

run_on <- function(make_bandit, ...) {
  force(make_bandit)
  settings <- list(...)
  function() {
    bandit <- make_bandit()
    function() do.call(cluster_experts, c(list(bandit), settings))
  }
}
many <- function(n) {
  force(n)
  function() bandit_gaussian(sparse_instance(n, 1e4, 100, 1))
}
ten_groups <- function(n) {
  inst <- draw_groups(n, 1000, 10, n / 10, "own", 20, 1.5)
  function() bandit_gaussian(inst)
}
one_group <- function() bandit_gaussian(matrix(0, 1000, 1000))
table <- function() bandit_replay(as.matrix(sparse_instance(1e4, 1000, 200, 1)) + rnorm(1e7))

# Its job returns each round's answers and the seconds that telling them took.
whole_study <- function() {
  means <- as.matrix(sparse_instance(1e4, 100, 10, 1.5))
  function() {
    study <- start_study(1e4, 100, sigma = 1, budget = 1e7)
    size <- seconds <- NULL
    while (nrow(owed <- study_ask(study)) > 0) {
      answers <- data.frame(expert = rep(owed$expert, owed$n), task = rep(owed$task, owed$n))
      answers$value <- rnorm(nrow(answers), means[as.matrix(answers)])
      answers$answer_id <- paste0(length(size), "-", seq_len(nrow(answers)))
      began <- Sys.time()
      study <- study_tell(study, answers)
      seconds <- c(seconds, as.numeric(Sys.time() - began, units = "secs"))
      size <- c(size, nrow(answers))
    }
    data.frame(size, seconds)
  }
}

set.seed(1)
study_job <- whole_study()
small_rounds <- replicate(10, subset(study_job(), size <= 100), simplify = FALSE)
round_ms <- function(end) {
  signif(1e3 * median(sapply(small_rounds, function(rounds) end(rounds$seconds, 10))), 2)
}
cat("A study's first ten small rounds take", round_ms(head), "ms each, and its last ten")
cat("", round_ms(tail), "ms.\n")

show_table(
  "Large jobs",
  rbind(
    large_job("n = 100,000, d = 10,000, s = 100, gap 1", run_on(many(1e5))),
    large_job("n = 1,000,000, likewise", run_on(many(1e6))),
    large_job("n = 10,000, d = 1,000, k = 10", run_on(ten_groups(1e4), k = 10)),
    large_job("n = 100,000, likewise", run_on(ten_groups(1e5), k = 10)),
    large_job("one group, n = d = 1,000: sequential", run_on(one_group)),
    large_job("likewise: three-step", run_on(one_group, method = method_three_step())),
    large_job(
      "a 10,000 x 1,000 table, 20 cells an expert",
      run_on(table, method = method_once(), budget = 2e5)
    ),
    large_job("a study of 10,000 experts, with its simulated answers", whole_study)
  )
)
