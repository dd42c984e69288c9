# Verifying endpoints, and keeping watch on them. docs/endpoints.md has the tables.

# The relative excess of each endpoint in the complete table, which has the fit's own answers.
table_excess <- function(fit, job, bandit) {
  answers <- raw_answers(fit)
  row_of <- function(id, turn = 1) {
    own <- answers[answers$expert == id, ]
    own <- own[ave(own$task, own$task, FUN = seq_along) == turn, ]
    replace(query_bandit(bandit, id, bandit$tasks), own$task, own$value)
  }
  pairs <- lapply(split(names(job$references), job$references), function(ids) {
    cbind(row_of(ids[1]), if (length(ids) > 1) row_of(ids[2]) else row_of(ids[1], 2))
  })
  vapply(
    names(job$claimed),
    function(id) {
      pair <- pairs[[job$claimed[[id]]]]
      1 - mean(pair == row_of(id)) / mean(pair[, 1] == pair[, 2])
    },
    0
  )
}

verifying <- function(to = NULL, share = 1, ...) {
  job <- replies_job(...)
  bandit <- if (is.null(to)) job$bandit else job$changed(to, share)
  fit <- verify_job(job, bandit)
  found <- tidy(fit)[match(names(job$claimed), fit$experts), ]
  is_honest <- is.null(to) | found$expert != job$odd
  excess <- table_excess(fit, job, bandit)
  each <- fit$queries %/% (length(job$claimed) + 2 * length(unique(job$references)))
  plain <- named_by_plain_test(odd_ones_out(job, bandit, reference_rows(job), each), 0.05)
  c(
    queries = fit$queries,
    honest = mean(found$as_claimed[is_honest] %in% TRUE),
    named = if (is.null(to)) NA else found$as_claimed[!is_honest] %in% FALSE,
    covered = all(found$excess_low <= excess & excess <= found$excess_high),
    plain = if (is.null(to)) NA else job$odd %in% plain
  )
}

# Two of the four set-ups have references, and every run is verified against them.
reruns <- function(each) {
  replies <- read_replies("reruns")
  setups <- setNames(sub("_.*", "", rownames(replies)), rownames(replies))
  chosen <- sample(unique(setups), 2)
  references <- setups[unlist(lapply(chosen, function(one) sample(which(setups == one), each)))]
  ask <- function(expert, task) replies[cbind(match(expert, names(setups)), task)]
  bandit <- bandit_function(ask, names(setups), ncol(replies), categorical = TRUE)
  fit <- suppressWarnings(suppressMessages(verify_experts(bandit, references)))
  verdict <- tidy(fit)$verdict
  is_own <- setups %in% chosen
  c(
    queries = fit$queries,
    others = mean(verdict[!is_own] == "unlike all"),
    own = mean(verdict[is_own] == "labelled"),
    rejected = mean(verdict[is_own] == "unlike all")
  )
}

# The models of March, with one reference each. One endpoint moves to its model of June.
opinions_job <- function() {
  replies <- read_replies("opinions")
  rows <- setNames(rep(c(1, 3), 5), c("ref1", "ref2", paste0("ep", 1:8)))
  odd <- sample(names(rows)[-(1:2)], 1)
  serving <- function(rows) {
    ask <- function(expert, task) replies[cbind(rows[expert], task)]
    bandit_function(ask, names(rows), ncol(replies), categorical = TRUE)
  }
  models <- setNames(rownames(replies)[rows], names(rows))
  list(
    references = models[1:2],
    claimed = models[-(1:2)],
    bandit = serving(rows),
    changed = function(...) serving(replace(rows, odd, rows[odd] + 1)),
    odd = odd
  )
}

one_audit <- function(job, to = NULL, budget = 1500) {
  job <- job()
  fit <- verify_job(job)
  if (is.na(fit$groups[[job$odd]])) {
    return(NULL)
  }
  bandit <- job$changed(to)
  moved <- audit_groups(fit, bandit, budget)$moved$expert
  counts <- odd_ones_out(job, bandit, reference_rows(job), budget %/% length(job$claimed))
  plain <- named_by_plain_test(counts, 0.03)
  c(
    named = job$odd %in% moved,
    others = any(moved != job$odd),
    plain = job$odd %in% plain,
    plain_others = any(plain != job$odd)
  )
}

weeks_a_year <- 52
weekly_budget <- 200
verify_for_watch <- function(job) verify_job(job, tolerance = 0.05)

# `bandit_in(week)` is that week's. Both give the first week in which they name anyone, and whom.
our_first_alarm <- function(fit, bandit_in) {
  audit <- fit
  for (week in seq_len(weeks_a_year)) {
    audit <- audit_groups(audit, bandit_in(week), weekly_budget)
    if (nrow(audit$moved) > 0) {
      return(list(week = week, named = audit$moved$expert))
    }
  }
}
# It tests the latest week and the latest eight, and shares its level among all those tests.
plain_first_alarm <- function(job, bandit_in) {
  rows <- reference_rows(job)
  counts <- list()
  for (week in seq_len(weeks_a_year)) {
    counts[[week]] <- odd_ones_out(
      job,
      bandit_in(week),
      rows,
      weekly_budget %/% length(job$claimed)
    )
    windows <- lapply(c(1, 8), function(weeks) Reduce(`+`, tail(counts, weeks)))
    named <- unlist(lapply(windows, named_by_plain_test, 0.03 / weeks_a_year / 2))
    if (length(named) > 0) {
      return(list(week = week, named = named))
    }
  }
}

# The change comes in a random week of the first half of the year.
changing_year <- function(to, share = 1) {
  job <- replies_job()
  start <- sample.int(weeks_a_year / 2, 1)
  changed <- job$changed(to, share)
  bandit_in <- function(week) if (week < start) job$bandit else changed
  weeks_until <- function(alarm) {
    weeks <- if (job$odd %in% alarm$named && alarm$week >= start) alarm$week - start + 1 else Inf
    setNames(weeks <= c(1, 2, 4, 7), paste0("in", c(1, 2, 4, 7)))
  }
  c(
    ours = weeks_until(our_first_alarm(verify_for_watch(job), bandit_in)),
    plain = weeks_until(plain_first_alarm(job, bandit_in))
  )
}

quiet_year <- function(job) {
  job <- job()
  bandit_in <- function(week) job$bandit
  fit <- verify_for_watch(job)
  is_refused <- fit$status == "faulty_references"
  c(
    refused = is_refused,
    ours = !is_refused && !is.null(our_first_alarm(fit, bandit_in)),
    plain = !is.null(plain_first_alarm(job, bandit_in))
  )
}

long_series <- function() {
  job <- replies_job()
  audit <- verify_for_watch(job)
  times <- double(1010)
  for (number in seq_along(times)) {
    times[number] <- system.time(audit <- audit_groups(audit, job$bandit, weekly_budget), FALSE)[[
      "elapsed"
    ]]
  }
  1000 * c(tenth = median(times[5:15]), thousandth = median(times[995:1005]))
}

replies_case <- function(...) case(..., needs = "data/mmlupro", tuned = TRUE)
graded_case <- function(...) case(function() graded_job(...), needs = "data/cruxeval", tuned = TRUE)

list(
  `endpoints-verify` = benchmark(
    "the first endpoint",
    list(
      `is honest` = replies_case(),
      `serves the other model` = replies_case("small"),
      `serves a foreign model` = replies_case("foreign"),
      `gives junk on 20% of its calls` = replies_case("junk", 0.2),
      `sends 20% of its calls to the other model` = replies_case("small", 0.2),
      `is honest, and alone with one reference` = replies_case(
        endpoints = 1,
        references = 1,
        models = "large"
      )
    ) |>
      quick("gives junk on 20% of its calls"),
    verifying,
    runs = 200,
    list(
      queries = lower(~queries, TRUE),
      `honest ones as claimed (%)` = higher(~honest),
      `the first not as claimed (%)` = higher(~named),
      `all limits cover (%)` = shown(~covered),
      `the plain test names the first (%)` = shown(~plain)
    )
  ),
  `endpoints-reruns` = benchmark(
    "references of a set-up",
    list(
      two = case(2, needs = "data/reruns", tuned = TRUE),
      one = case(1, needs = "data/reruns", tuned = TRUE)
    ),
    reruns,
    runs = 200,
    list(
      queries = lower(~queries, TRUE),
      `runs of other set-ups unlike all (%)` = higher(~others),
      `own runs labelled (%)` = higher(~own),
      `own runs unlike all (%)` = lower(~rejected)
    )
  ),
  `endpoints-audit` = benchmark(
    "change",
    list(
      `to a foreign model` = replies_case(function() replies_job(60), "foreign"),
      `to a sibling model` = replies_case(function() replies_job(60), "sibling"),
      `gateway, all fixed` = graded_case(1),
      `gateway, none fixed` = graded_case(0),
      `from March's model to June's` = case(opinions_job, budget = 200, needs = "data/opinions")
    ) |>
      quick("to a sibling model"),
    one_audit,
    runs = 200,
    list(
      `named (%)` = higher(~named),
      `another is named (%)` = lower(~others),
      `named by the plain test (%)` = shown(~plain),
      `another is, by that (%)` = shown(~plain_others)
    )
  ),
  `endpoints-year` = benchmark(
    "change",
    list(
      `to the other model` = replies_case("small"),
      `to a foreign model` = replies_case("foreign"),
      `junk on 15% of its calls` = replies_case("junk", 0.15)
    ),
    changing_year,
    runs = 200,
    list(
      `named in its first week (%)` = higher(~ours.in1),
      `within two (%)` = higher(~ours.in2),
      `within four (%)` = higher(~ours.in4),
      `within seven (%)` = higher(~ours.in7),
      `by the plain test, in its first week (%)` = shown(~plain.in1),
      `by that, within four (%)` = shown(~plain.in4),
      `by that, within seven (%)` = shown(~plain.in7)
    )
  ),
  `endpoints-quiet` = benchmark(
    "endpoints",
    list(`chosen options` = replies_case(replies_job), `gateway, half fixed` = graded_case(0.5, 8)),
    quiet_year,
    runs = 200,
    list(
      `references refused (%)` = lower(~refused),
      `years with an alarm (%)` = lower(~ours),
      `from the plain test (%)` = shown(~plain)
    )
  ),
  `endpoints-series` = benchmark(
    "series",
    list(`weekly audits` = case(needs = "data/mmlupro")),
    long_series,
    runs = 1,
    list(`the tenth (ms)` = shown(~tenth), `the thousandth (ms)` = shown(~thousandth)),
    timed = TRUE
  )
)
