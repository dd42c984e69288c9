# Starting from a log, and adding experts. docs/prices.md has the tables.

# Each group but the first has a gap of 1.5 on five of 500 tasks.
draw_sparse <- function(k, n = 60) {
  centres <- matrix(0, k, 500)
  centres[cbind(rep(2:k, each = 5), sample(500, 5 * (k - 1)))] <- 1.5
  many_groups(centres + rep(rnorm(500, sd = 10), each = k), even_groups(n, k))
}

list(
  logs = benchmark(
    "groups",
    tuned(list(two = case(2), four = case(4))),
    function(k) {
      inst <- draw_sparse(k)
      is_useful <- apply(inst$centres, 2, stats::sd) > 0
      queries <- function(history, means = inst) {
        cluster_experts(bandit_gaussian(means), k = k, history = history)$queries
      }
      c(
        none = queries(NULL),
        two = queries(log_of(inst, 2)),
        one = queries(log_of(inst, 1)),
        stale = queries(log_of(draw_sparse(k), 2)),
        ideal = queries(NULL, as.matrix(inst)[, is_useful])
      )
    },
    runs = 60,
    list(
      `no log` = shown(~none, TRUE),
      `two draws a cell` = lower(~two, TRUE),
      `one draw a cell` = lower(~one, TRUE),
      `another instance's log` = lower(~stale, TRUE),
      `tasks known` = shown(~ideal)
    )
  ),
  `newcomers-sequential` = benchmark(
    "groups, and the last one's mean",
    list(
      `two, and a group's` = case(2, quick = TRUE),
      `two, and 0.75` = case(2, 0.75),
      `two, and 3` = case(2, 3),
      `four, and a group's` = case(4),
      `four, and 3` = case(4, 3)
    ),
    function(k, odd = NA) {
      inst <- draw_sparse(k, 70)
      means <- as.matrix(inst)
      if (!is.na(odd)) {
        means[70, ] <- inst$centres[1, ] + odd / 1.5 * (inst$centres[2, ] - inst$centres[1, ])
      }
      fit <- cluster_experts(bandit_gaussian(means[1:60, ]), k = k)
      more <- suppressWarnings(add_experts(fit, bandit_gaussian(means)))
      sound <- seq_len(70 - !is.na(odd))
      c(
        queries = more$queries - fit$queries,
        rounds = more$rounds - fit$rounds,
        wrong = !same_partition(unname(more$groups[sound]), inst$groups[sound]),
        flagged = 70 %in% more$checks$misfits
      )
    },
    runs = 100,
    list(
      queries = lower(~queries, TRUE),
      rounds = lower(~rounds),
      `errors (%)` = lower(~wrong),
      `last flagged (%)` = shown(~flagged)
    )
  )
)
