# Time and memory.   Rscript bench/speed.R
source("bench/common.R")

# The median of five timings of `times` calls, in seconds a call.
seconds_each <- function(call, times = 1) {
  median(replicate(
    5,
    system.time(
      for (i in seq_len(times)) {
        call()
      }
    )[["elapsed"]]
  )) /
    times
}

instances <- read.csv("bench/instances.csv")
balanced <- as.list(instances[instances$id == "balanced", names(formals(draw_bandit))])
set.seed(1)
bandit <- do.call(draw_bandit, balanced)
bare <- seconds_each(function() banditclust:::draw_bare_normals(1e7)) / 1e7

# A request is one entry of a batch. A simulation answers it with one draw, whatever its count.
method_speed <- function(method, times, budget = NULL) {
  run <- function() cluster_experts(bandit, method = method, budget = budget)
  plan <- function() banditclust:::new_plan(bandit, method, 0.05, budget)
  count <- function(run, setup) {
    banditclust:::run_advance(run, 1e3)
    banditclust:::run_report(run)$requests
  }
  set.seed(2)
  requests <- mean(replicate(times, banditclust:::with_run(bandit, plan(), NULL, count)))
  seconds <- seconds_each(function() {
    set.seed(2)
    for (i in seq_len(times)) {
      run()
    }
  })
  data.frame(
    method = method$name,
    `ms a run` = signif(1e3 * seconds / times, 3),
    `cell draws` = round(requests),
    `ns a draw` = signif(1e9 * seconds / times / requests, 3),
    `times the generator` = signif(seconds / times / requests / bare, 2),
    check.names = FALSE
  )
}
show_table(
  "Methods on `balanced`, one thread",
  rbind(
    method_speed(method_sequential(), 500),
    method_speed(method_three_step(), 40),
    method_speed(method_once(), 2, 20000),
    method_speed(method_uniform(), 2, 100000)
  )
)
cat("\nThe bare generator:", signif(1e9 * bare, 3), "ns a draw\n")
