# The mixture method on simulated jobs. docs/tables.md has the tables.
source("tests/testthat/helper-traps.R", local = TRUE)

deviations <- function(tau, gap = 1) function() varied_job(200, 50, 2, 10, tau, gap)
crowd <- function(...) function() crowd_job(...)
jobs <- c(
  tuned(list(
    `workers, 5 rounds` = case(workers_job, 6000, rounds = 5, per_expert = 60),
    `workers, 2 rounds` = case(workers_job, 6000, rounds = 2, per_expert = 60),
    `workers, no cap` = case(workers_job, 6000),
    `deviations of 0.2` = case(deviations(0.2), 6000),
    `deviations of 0.2, 5 rounds` = case(deviations(0.2), 6000, rounds = 5),
    `deviations of 0.7` = case(deviations(0.7), 6000),
    `a gap of 0.3, no deviations` = case(deviations(0, 0.3), 1e5),
    `nearly all pass` = case(nearly_all_pass_job, 1e4),
    `crowd, 5 rounds` = case(crowd(), 12000, 3, rounds = 5),
    `crowd, at most 40 each` = case(crowd(), 12000, 3, rounds = 5, per_expert = 40)
  )),
  list(
    `crowd of 150, 60 items, at most 30 each` = case(
      crowd(150, 60),
      4500,
      3,
      rounds = 4,
      per_expert = 30
    ),
    `crowd in equal shares, skills further apart` = case(
      crowd(shares = c(1, 1, 1), spread = 1),
      12000,
      3,
      rounds = 5,
      per_expert = 40
    )
  )
)

# Each of these worlds has its `truth`, its `bandit`, and the `k` and `budget` of its run.
scattered <- function(scatter, cells, binary = FALSE) {
  function() {
    k <- sample(2:6, 1)
    truth <- sample(k, 300, TRUE, runif(k, 1, 3))
    data <- normal_matrix(k, 30, scatter)[truth, ] + rnorm(9000)
    bandit <- bandit_replay(if (binary) 1 * (data > 0) else data)
    list(truth = truth, bandit = bandit, k = 2:8, budget = 300 * cells)
  }
}
prompts <- function(models) {
  function() c(prompts_job(models), list(k = 2:7, budget = 12000, rounds = 8))
}

list(
  `mixture-jobs` = benchmark(
    "job",
    quick(jobs, c("workers, 5 rounds", "deviations of 0.2", "crowd, at most 40 each")),
    function(world, budget, k = 2, ...) {
      world <- world()
      fit <- quiet_fit(world$bandit, 0.05, method_mixture(...), k, budget)
      uniform <- quiet_fit(world$bandit, 0.05, method_uniform(), k, budget)
      c(
        budget = budget,
        mixture = scores(fit$groups, world$truth)$misplaced,
        expected = glance(fit)$expected_wrong,
        uniform = scores(uniform$groups, world$truth)$misplaced,
        flagged = is_flagged(fit)
      )
    },
    runs = 30,
    list(
      queries = shown(~budget),
      mixture = lower(~mixture, TRUE),
      expected = shown(~expected),
      uniform = shown(~uniform, TRUE),
      `flagged (%)` = lower(~flagged)
    )
  ),
  `mixture-traps` = benchmark(
    "tables",
    list(`as described` = case(tuned = TRUE)),
    function() {
      wrong <- function(data, truth) scores(whole_fit(data, 2)$groups, truth)$misplaced
      coins <- coin_table()
      rare <- rare_six_table()
      careless <- careless_table()
      c(
        coins = wrong(coins$data, coins$truth),
        copied = wrong(cbind(coins$data, coins$data[, 1]), coins$truth),
        rare = sets_apart(whole_fit(rare$data, 1:4), rare$truth),
        careless = sets_apart(whole_fit(careless$data, 2), careless$truth)
      )
    },
    runs = 30,
    list(
      `misplaced on eight tasks` = lower(~coins, TRUE),
      `with one copied` = lower(~copied, TRUE),
      `the rare six apart (%)` = higher(~rare),
      `the careless apart (%)` = higher(~careless)
    )
  ),
  `mixture-k` = benchmark(
    "job",
    tuned(list(
      `prompts, three models` = case(prompts(3)),
      `prompts, five models` = case(prompts(5)),
      `scatter 1, 10 cells` = case(scattered(1, 10)),
      `scatter 0.6, 15 cells` = case(scattered(0.6, 15)),
      `scatter 1.5, 15 binary cells` = case(scattered(1.5, 15, binary = TRUE))
    )),
    function(world) {
      world <- world()
      fit <- quiet_fit(
        world$bandit,
        0.05,
        method_mixture(rounds = world$rounds),
        world$k,
        world$budget
      )
      more <- fit$k - max(world$truth)
      c(right = more == 0, more = more > 0, sureness(fit, world$truth))
    },
    runs = 20,
    c(list(`true k (%)` = higher(~right), `too many (%)` = lower(~more)), sureness_figures)
  ),
  `mixture-no-groups` = benchmark(
    "factor",
    tuned(list(
      none = case(c(0, 0)),
      `Gaussian, loadings 0.5 to 0.9` = case(),
      `likewise, 6 cells an expert` = case(cells = 6),
      `likewise, with k = 2:6` = case(k = 2:6),
      `likewise, with binary answers` = case(binary = TRUE),
      `Gaussian, loadings 0.3 to 0.5` = case(c(0.3, 0.5)),
      uniform = case(factor = function(n) runif(n, -sqrt(3), sqrt(3))),
      skewed = case(factor = function(n) (rgamma(n, 4) - 4) / 2)
    )),
    function(loadings = c(0.5, 0.9), k = 2, cells = 20, factor = rnorm, binary = FALSE) {
      loading <- runif(20, loadings[1], loadings[2])
      data <- outer(factor(500), loading) + rep(sqrt(1 - loading^2), each = 500) * rnorm(1e4)
      if (binary) {
        data <- 1 * (data > rep(rnorm(20, sd = 0.5), each = 500))
      }
      c(
        flagged = is_flagged(quiet_fit(bandit_replay(data), 0.05, method_mixture(), k, 500 * cells))
      )
    },
    runs = 16,
    list(`flagged (%)` = higher(~flagged))
  ),
  `mixture-newcomers` = benchmark(
    "groups, and further queries",
    tuned(list(
      `four, 3,000` = case(4, 3000),
      `two, 3,000` = case(2, 3000),
      `four, 1,000` = case(4, 1000)
    )),
    function(k, budget) {
      world <- prompts_job(k + 1, 70, truth = c(even_groups(60, k), sample(k, 9, TRUE), k + 1))
      fit <- quiet_fit(
        bandit_bernoulli(world$means[1:60, ]),
        0.05,
        method_mixture(rounds = 8),
        k,
        12000
      )
      named <- 1:70 %in% suppressWarnings(add_experts(fit, world$bandit, budget))$checks$misfits
      c(stranger = named[70], others = mean(named[1:69]))
    },
    runs = 30,
    list(`that one (%)` = higher(~stranger, TRUE), `the others (%)` = lower(~others))
  ),
  `mixture-categories` = benchmark(
    "size, groups and options",
    list(
      `300 × 20, three groups, four options` = case(300, 20, 3, 4, needs = "poLCA"),
      `100 × 20, two groups, five options` = case(100, 20, 2, 5, needs = "poLCA")
    ),
    function(n, d, k, options) {
      table <- choices_table(n, d, k, options)
      wrong <- function(groups) scores(groups, table$truth)$misplaced
      frame <- as.data.frame(table$data)
      formula <- stats::as.formula(sprintf("cbind(%s) ~ 1", toString(names(frame))))
      rival <- poLCA::poLCA(formula, frame, k, nrep = 10, verbose = FALSE, calc.se = FALSE)
      c(
        options = wrong(whole_fit(table$data, k, categorical = TRUE)$groups),
        numbers = wrong(whole_fit(table$data, k)$groups),
        rival = wrong(rival$predclass)
      )
    },
    runs = 20,
    list(
      categorical = lower(~options, TRUE),
      `as numbers` = shown(~numbers, TRUE),
      poLCA = shown(~rival, TRUE)
    )
  )
)
