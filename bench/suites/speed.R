# Time and memory, on Linux. docs/benchmarks.md has the tables.

# Each case's first argument prepares a job, and gives a function that does it.
run_on <- function(bandit, ...) {
  function() {
    force(bandit)
    function() quiet_fit(bandit, ...)
  }
}
wide <- function(n, d = 1e4, gap = 1) bandit_gaussian(sparse_instance(n, d, 100, gap))
satellite <- function(cells, k = 6) {
  table <- function() bandit_replay(mlbench_classes("Satellite", "classes", 6)()$data)
  case(run_on(table(), 0.05, method_mixture(), k, cells * 6435), needs = "mlbench")
}

# Two groups differ on 40% of the tasks, with 5% of slips. No table is held.
fixed_answers <- function(experts, tasks) {
  scramble <- function(x) (sin(x) * 43758.5453) %% 1
  answer <- function(expert, task) {
    typical <- xor(scramble(task) < 0.5, expert %% 2 == 0 & scramble(task + 0.5) < 0.4)
    xor(typical, scramble(expert * 12.9898 + task * 78.233) < 0.05)
  }
  bandit_function(answer, experts, tasks, bounds = 0:1)
}

whole_study <- function() {
  means <- as.matrix(sparse_instance(1e4, 100, 10, 1.5))
  function() {
    study <- start_study(1e4, 100, sigma = 1, budget = 1e7)
    while (nrow(owed <- study_ask(study)) > 0) {
      answers <- data.frame(expert = rep(owed$expert, owed$n), task = rep(owed$task, owed$n))
      answers$value <- rnorm(nrow(answers), means[as.matrix(answers)])
      study <- study_tell(study, answers)
    }
  }
}
long_log <- function() {
  log <- log_of(sparse_instance(5000, 1000, 5, 1.5), 2)
  function() start_study(5000, 1000, 1, budget = 1e5, history = log)
}
long_file <- function() {
  rows <- 1e6
  file <- tempfile(fileext = ".csv")
  cells <- paste0("Zo\u00eb", sample(1e4, rows, TRUE), ",t", sample(500, rows, TRUE), ",")
  lines <- c("expert,task,value", paste0(cells, round(rnorm(rows), 6)))
  writeLines(enc2utf8(lines), file, sep = "\r\n", useBytes = TRUE)
  function() read_responses(file)
}

# Each gives a function that makes one small call.
balanced_run <- function(...) run_on(draw_world(instances$balanced)$bandit, 0.05, ...)
adaptive_step <- function() {
  fit <- cluster_experts(as.matrix(sparse_instance(300, 1000, 100, 0.7)) + rnorm(3e5))
  function() next_tasks(fit, data.frame(expert = "new", task = 1:5, value = 0.35))
}

list(
  `speed-small` = benchmark(
    "call",
    list(
      `the sequential method on balanced` = case(balanced_run(), 200),
      `the three-step procedure on balanced` = case(balanced_run(method_three_step(), 2, 1e9), 40),
      `method_once() on balanced, 20,000 queries` = case(balanced_run(method_once(), 2, 2e4), 1),
      `next_tasks() for one expert, on 1,000 tasks` = case(adaptive_step, 50)
    ),
    function(prepare, calls) {
      call <- prepare()
      c(seconds = seconds(replicate(calls, call(), simplify = FALSE)) / calls)
    },
    runs = 3,
    list(milliseconds = lower(~ 1000 * seconds, TRUE)),
    timed = TRUE
  ),
  `speed-large` = benchmark(
    "job",
    list(
      `sequential, 1,000,000 × 10,000` = case(run_on(wide(1e6), budget = 1e9)),
      `sequential, 100,000 × 1,000, ten groups` = case(
        run_on(
          bandit_gaussian(draw_groups(1e5, 1000, 10, 1e4, "own", 20, 1.5)),
          k = 10,
          budget = 1e9
        )
      ),
      `batched, 100,000 × 1,000` = case(run_on(
        wide(1e5, 1000, 1.5),
        0.05,
        method_batched(),
        2,
        8e6
      )),
      `nearest, 100 × 1,000,000` = case(run_on(fixed_answers(100, 1e6), 0.05, method_nearest())),
      `nearest, 100,000 × 10,000` = case(run_on(fixed_answers(1e5, 1e4), 0.05, method_nearest())),
      `mixture, Satellite with k = 6, 6 cells an expert` = satellite(6),
      `likewise, with all 36 cells` = satellite(36),
      `a study of 10,000 experts, with its simulated answers` = case(whole_study),
      `starting a study from a log of ten million rows` = case(long_log),
      `reading a file of a million rows` = case(long_file)
    ),
    function(prepare) {
      job <- prepare()
      c(seconds = seconds(job()), megabytes = peak_megabytes())
    },
    runs = 1,
    list(seconds = lower(~seconds), MB = lower(~megabytes)),
    timed = TRUE
  )
)
