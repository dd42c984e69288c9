# A service behind a cache, and fresh ones.   Rscript bench/replays.R [runs = 1000]
source("bench/common.R")
runs <- setting(1, 1000)

# 20 experts and 30 tasks. The groups pass five tasks with the chances `p` and `q`.
rates <- function(case, p, q, rest, cached) {
  found <- over_seeds(runs, function() {
    inst <- draw_pass_fail(20, 30, 10, 5, p, q, rest, rest)
    means <- as.matrix(inst)
    cache <- if (cached) array(runif(600 * 2000), c(20, 30, 2000))
    f <- function(expert, task) {
      number <- (sequence(rle(expert * 30 + task)$lengths) - 1) %% 2000 + 1
      chance <- if (cached) cache[cbind(expert, task, number)] else runif(length(expert))
      chance < means[cbind(expert, task)]
    }
    fit <- quiet_fit(bandit_function(f, 20, 30, bounds = 0:1), budget = 1e5)
    wrong <- has_wrong_label(fit, inst$groups)
    c(noticed = !is.null(fit$checks$replayed), wrong = wrong, missed = wrong && fit$guaranteed)
  })
  data.frame(
    case = case,
    `taken for replayed (%)` = percent(found$noticed),
    `wrong (%)` = percent(found$wrong),
    `wrong and guaranteed (%)` = percent(found$missed),
    check.names = FALSE
  )
}
show_table(
  "Replayed answers",
  rbind(
    rates("cached: 0.9 against 0.1, and 0.5 elsewhere", 0.9, 0.1, 0.5, TRUE),
    rates("fresh: likewise", 0.9, 0.1, 0.5, FALSE),
    rates("fresh: 0.99 against 0.8, and 0.99 elsewhere", 0.99, 0.8, 0.99, FALSE)
  )
)
