# Bounded and estimated noise, timeouts and caches. docs/noise.md has the tables.

beside_known_noise <- function(noise) {
  function(row) {
    world <- draw_world(row)
    fit <- fit_row(row, world$bandit, method_sequential(noise = noise))
    known <- fit_row(row, world$bandit, method_sequential(noise = "known"))
    c(queries = fit$queries, wrong = !same_partition(fit, world$inst), known = known$queries)
  }
}
noise_figures <- list(
  queries = lower(~queries, TRUE),
  `errors (%)` = lower(~wrong),
  `times known` = shown(~ queries / known)
)
gaussian <- Filter(function(row) identical(row$noise, "gaussian"), tuning_instances)

# Each draws values with these means, for experts of these groups.
beta <- function(mean, group) stats::rbeta(length(mean), mean, 1 - mean)
coin <- function(mean, group) stats::rbinom(length(mean), 1, mean)
spikes <- function(mean, group) 1 + 99 * coin(mean)
unequal <- function(mean, group) stats::rnorm(length(mean), mean, ifelse(group %% 2 == 0, 3, 1))

list(
  `noise-bounded` = benchmark(
    "instance",
    quick(
      instance_cases(ids_in("instances-pass-fail", "held-out-pass-fail")),
      c("gold", "flawless")
    ),
    beside_known_noise("bounded"),
    runs = 200,
    noise_figures
  ),
  `noise-estimated` = benchmark(
    "instance",
    quick(instance_cases(c(names(gaussian), "trio", "grades", "small", "few", "peak")), "strict"),
    beside_known_noise("estimated"),
    runs = 200,
    noise_figures,
    overall = overall_geometric_mean("times known")
  ),
  `noise-errors` = benchmark(
    "answers",
    list(
      `beta values, two groups` = case(c(0.7, 0.9), beta, 0:1),
      `beta values, four groups` = case(c(0.05, 0.3, 0.7, 0.95), beta, 0:1),
      `rare extremes, two groups` = case(c(0.005, 0.06), spikes, c(0, 100)),
      `means from 0 to 1, four groups` = case(c(1, 0.7, 0.3, 0), coin, 0:1),
      `estimated variances of 1 and 9, two groups` = case(c(0, 2), unequal),
      `likewise, four groups` = case(c(0, 2, 4, 6), unequal)
    ),
    function(levels, draw, bounds = NULL) {
      groups <- rep_len(seq_along(levels), 40)
      f <- function(expert, task) draw(levels[ifelse(task <= 2, groups[expert], 1)], groups[expert])
      bandit <- bandit_function(f, 40, 6, bounds = bounds, chunk_size = 1e6)
      method <- method_sequential(0.3, if (is.null(bounds)) "estimated" else "bounded")
      fit <- quiet_fit(bandit, 0.5, method, length(levels))
      wrong <- !same_partition(unname(fit$groups), groups)
      c(queries = fit$queries, wrong = wrong, alarm = !wrong && !fit$guaranteed)
    },
    runs = 150,
    list(
      queries = lower(~queries),
      `errors (%)` = lower(~wrong),
      `right and flagged (%)` = lower(~alarm)
    )
  ),
  `noise-timeouts` = benchmark(
    "timeouts",
    list(
      none = case(0, "retry"),
      `2%, retried` = case(0.02, "retry"),
      `20%, retried` = case(0.2, "retry"),
      `2%, which close their cells` = case(0.02, "close")
    ),
    function(share, missing) {
      inst <- draw_pass_fail(60, 500, 30, 5, 0.97, 0.45, 0.97, 0.97)
      means <- as.matrix(inst)
      f <- function(expert, task) {
        replace(coin(means[cbind(expert, task)]), stats::runif(length(expert)) < share, NA)
      }
      fit <- quiet_fit(bandit_function(f, 60, 500, bounds = 0:1, missing = missing), budget = 5e4)
      c(
        queries = fit$queries,
        complete = fit$status == "complete",
        wrong = has_wrong_label(fit, inst$groups)
      )
    },
    runs = 100,
    list(
      queries = lower(~queries, TRUE),
      `complete (%)` = higher(~complete),
      `a wrong label (%)` = lower(~wrong)
    )
  ),
  `noise-replays` = benchmark(
    "answers",
    tuned(list(
      `cached: 0.9 against 0.1, and 0.5 elsewhere` = case(0.9, 0.1, 0.5, TRUE),
      `fresh: likewise` = case(0.9, 0.1, 0.5, FALSE),
      `fresh: 0.99 against 0.8, and 0.99 elsewhere` = case(0.99, 0.8, 0.99, FALSE)
    )),
    function(p, q, rest, is_cached) {
      inst <- draw_pass_fail(20, 30, 10, 5, p, q, rest, rest)
      means <- as.matrix(inst)
      cache <- if (is_cached) array(runif(600 * 2000), c(20, 30, 2000))
      f <- function(expert, task) {
        number <- (sequence(rle(expert * 30 + task)$lengths) - 1) %% 2000 + 1
        chance <- if (is_cached) cache[cbind(expert, task, number)] else runif(length(expert))
        chance < means[cbind(expert, task)]
      }
      fit <- quiet_fit(bandit_function(f, 20, 30, bounds = 0:1), budget = 1e5)
      wrong <- has_wrong_label(fit, inst$groups)
      c(noticed = !is.null(fit$checks$replayed), wrong = wrong, missed = wrong && fit$guaranteed)
    },
    runs = 200,
    list(
      `taken for replayed (%)` = shown(~noticed),
      `wrong (%)` = shown(~wrong),
      `wrong and guaranteed (%)` = lower(~missed)
    )
  )
)
