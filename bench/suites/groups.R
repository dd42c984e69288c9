# The sequential method on more than two groups, and its check. docs/groups.md has the tables.

# A function bandit on a matrix of means. NA marks a missing cell.
paid <- function(means, noise = 1, ...) {
  f <- function(expert, task) means[cbind(expert, task)] + stats::rnorm(length(expert), sd = noise)
  bandit_function(f, nrow(means), ncol(means), ..., missing = "close", chunk_size = 1e6)
}

# Each of these worlds gives a `bandit` and its `truth`.
listed_world <- function(id) {
  function() {
    inst <- draw_world(instances[[id]])$inst
    list(bandit = paid(as.matrix(inst), sigma = 1), truth = inst$groups)
  }
}
varied_world <- function(deviation) {
  function() {
    inst <- sparse_instance(200, 50, 10, 1)
    means <- as.matrix(inst) + stats::rnorm(1e4, sd = deviation)
    list(bandit = paid(means, sigma = 1), truth = inst$groups)
  }
}
fixed_world <- function() {
  inst <- sparse_instance(100, 50, 25, 0.6, baseline = 0.2)
  answers <- matrix(stats::rbinom(5000, 1, as.matrix(inst)), 100)
  list(bandit = paid(answers, noise = 0, bounds = 0:1), truth = inst$groups)
}

list(
  `groups-known` = benchmark(
    "instance",
    quick(
      instance_cases(ids_in("instances-groups", "held-out-groups")),
      c("trio", "grades", "handful")
    ),
    function(row) {
      world <- draw_world(row)
      fit <- fit_row(row, world$bandit)
      hasty <- fit_row(row, world$bandit, method_sequential(haste = 1))
      c(
        queries = fit$queries,
        rounds = fit$rounds,
        wrong = !same_partition(fit, world$inst),
        hasty = hasty$queries,
        hasty_rounds = hasty$rounds,
        recursion = c(row$recursion, NA)[1]
      )
    },
    runs = 200,
    list(
      queries = lower(~queries, TRUE),
      rounds = lower(~rounds),
      `errors (%)` = lower(~wrong),
      `haste = 1` = lower(~hasty),
      `its rounds` = lower(~hasty_rounds),
      `times recursion` = shown(~ queries / recursion)
    ),
    overall = overall_geometric_mean("times recursion")
  ),
  `groups-many` = benchmark(
    "k",
    list(`30` = case(30), `50` = case(50)),
    function(k) {
      inst <- many_groups(3 * diag(k), rep(seq_len(k), 10))
      fit <- cluster_experts(bandit_gaussian(inst), k = k)
      c(queries = fit$queries, rounds = fit$rounds, wrong = !same_partition(fit, inst))
    },
    runs = 20,
    list(queries = lower(~queries, TRUE), rounds = lower(~rounds), `errors (%)` = lower(~wrong))
  ),
  `groups-unknown` = benchmark(
    "instance",
    instance_cases(ids_in("instances-groups")),
    function(row) {
      bandit <- draw_world(row)$bandit
      fit <- fit_row(row, bandit, k = 2:12)
      c(
        right = fit$k == row$groups,
        more = fit$k > row$groups,
        queries = fit$queries,
        known = fit_row(row, bandit)$queries
      )
    },
    runs = 100,
    list(
      `true k (%)` = higher(~right),
      `too many (%)` = lower(~more),
      `times the queries` = lower(~ queries / known)
    )
  ),
  `groups-missing` = benchmark(
    "instance",
    instance_cases(c("trio", "grades", "family", "narrow")),
    function(row) {
      inst <- draw_world(row)$inst
      means <- as.matrix(inst)
      means[stats::runif(length(means)) < 0.1] <- NA
      fit <- fit_row(row, paid(means, sigma = 1), method_sequential(0.3, verify = 0), budget = 1e7)
      c(queries = fit$queries, wrong = has_wrong_label(fit, inst$groups), open = 1 - certified(fit))
    },
    runs = 50,
    list(
      queries = lower(~queries, TRUE),
      `a wrong label (%)` = lower(~wrong),
      `undecided (%)` = lower(~open)
    )
  ),
  `groups-check` = benchmark(
    "case",
    tuned(list(
      `five, with k = 2` = case(listed_world("five")),
      `trio, with k = 2` = case(listed_world("trio"), quick = TRUE),
      `family, with k = 2` = case(listed_world("family")),
      `hidden, with k = 2` = case(listed_world("hidden")),
      `family, with k = 2 and verify = 2` = case(listed_world("family"), verify = 2),
      `hidden, with k = 2 and verify = 2` = case(listed_world("hidden"), verify = 2),
      `cell deviations of 0.2` = case(varied_world(0.2)),
      `binary answers that never change` = case(fixed_world),
      `a sound model of two groups` = case(varied_world(0)),
      `trio, with k = 3` = case(listed_world("trio"), 3)
    )),
    function(world, k = 2, verify = NULL) {
      world <- world()
      fit <- quiet_fit(world$bandit, method = method_sequential(verify = verify), k = k)
      wrong <- has_wrong_label(fit, world$truth)
      c(
        wrong = wrong,
        missed = wrong && fit$guaranteed,
        alarm = !wrong && !fit$guaranteed,
        share = fit$checks$queries / (fit$queries - fit$checks$queries)
      )
    },
    runs = 100,
    list(
      `wrong (%)` = shown(~wrong),
      `wrong and guaranteed (%)` = lower(~missed),
      `right and flagged (%)` = lower(~alarm),
      `check's share (%)` = lower(~share)
    )
  ),
  `groups-models` = benchmark(
    "job",
    list(`four models` = case(model_chances(), needs = "data/cruxeval")),
    function(chances) {
      inst <- many_groups(chances[sample(nrow(chances), 4), ], even_groups(50, 4))
      fit <- cluster_experts(bandit_bernoulli(inst), k = 4)
      c(queries = fit$queries, rounds = fit$rounds, wrong = !same_partition(fit, inst))
    },
    runs = 300,
    list(queries = lower(~queries, TRUE), rounds = lower(~rounds), `errors (%)` = lower(~wrong))
  )
)
