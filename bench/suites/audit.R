# Whom audit_groups() names, and how often it flags a model. docs/tables.md has the tables.

# Each gives an expert's new means.
changes <- list(
  swapped = function(job, expert) job$means[sample(which(job$truth != job$truth[expert]), 1), ],
  dead = function(job, expert) 0,
  fourth = function(job, expert) model_chances()["phi-2", ]
)
audit_after <- function(change, fit, job) {
  expert <- sample(which(!is.na(fit$groups)), 1)
  means <- job$means
  means[expert, ] <- change(job, expert)
  moved <- audit_groups(fit, bandit_bernoulli(means), 1500)$moved$expert
  c(named = expert %in% moved, others = any(moved != expert))
}
gateway_case <- function(method, fixed = 0) {
  case(method, fixed, needs = "data/cruxeval", tuned = TRUE)
}

list(
  `audit-gateway` = benchmark(
    "method and answers",
    list(
      `sequential, fresh` = gateway_case("sequential"),
      `batched, fresh` = gateway_case("batched"),
      `nearest, fresh` = gateway_case("nearest"),
      `mixture, fresh` = gateway_case("mixture"),
      `nearest, fixed` = gateway_case("nearest", 1)
    ) |>
      quick("sequential, fresh"),
    function(method, fixed) {
      job <- gateway_job(fixed, odd = FALSE)
      fit <- fit_gateway(job, method)
      if (sum(!is.na(fit$groups)) >= 2) {
        each <- sapply(changes, audit_after, fit = fit, job = job)
        c(each["named", ], others = mean(each["others", ]))
      }
    },
    runs = 100,
    list(
      `swapped for another group's model (%)` = higher(~swapped),
      `dead (%)` = higher(~dead),
      `swapped for a fourth model (%)` = higher(~fourth, TRUE),
      `another is named (%)` = lower(~others)
    )
  ),
  `audit-unchanged` = benchmark(
    "job and method",
    list(
      `workers, batched` = case(workers_job, method_batched(), 2, 6e4),
      `prompts, nearest` = case(function() prompts_job(3), method_nearest(), 3, 4e4),
      `workers, mixture` = case(workers_job, method_mixture(rounds = 5), 2, 6000)
    ),
    function(world, method, k, budget) {
      bandit <- world()$bandit
      fit <- quiet_fit(bandit, 0.05, method, k, budget)
      if (sum(!is.na(fit$groups)) >= 2) c(anyone = nrow(audit_groups(fit, bandit, 1e5)$moved) > 0)
    },
    runs = 50,
    list(`runs that name anyone (%)` = lower(~anyone))
  ),
  `audit-model` = benchmark(
    "case",
    list(
      `the model holds` = case(),
      `likewise, with a gap on 10 tasks only` = case(s = 10),
      `noise of twice sigma` = case(noise = 2),
      `a third group of ten differs by 1 on ten tasks` = case(third = 10),
      `each cell deviates with a standard deviation of 0.5` = case(deviation = 0.5)
    ),
    function(s = 40, noise = 1, third = 0, deviation = 0) {
      means <- as.matrix(sparse_instance(60, 40, s, gap = 1)) + rnorm(2400, sd = deviation)
      members <- which(rowSums(means) == rowSums(means)[1])[seq_len(third)]
      means[members, 1:10] <- means[members, 1:10] + 1
      answer <- function(expert, task) rnorm(length(expert), means[cbind(expert, task)], noise)
      bandit <- bandit_function(answer, 60, 40, sigma = 1)
      fit <- quiet_fit(bandit, method = method_sequential(0.5, verify = 0), budget = 1e6)
      c(flagged = !audit_groups(fit, bandit, 5000)$passed)
    },
    runs = 100,
    list(`flagged (%)` = shown(~flagged))
  )
)
