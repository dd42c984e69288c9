# The first audit of a series that names anyone, or the last.
until_alarm <- function(audit, bandit, weeks, budget = 150, ...) {
  for (week in seq_len(weeks)) {
    audit <- audit_groups(audit, bandit, budget, ...)
    if (nrow(audit$moved) > 0) break
  }
  audit
}

test_that("any change beyond the tolerance is named, toward a known model or not", {
  withr::local_seed(1)
  replies <- model_replies()
  fit <- verified(endpoints(replies))
  changes <- list(endpoints(replies, c(ep1 = "foreign")), endpoints(replies, c(ep1 = "sorry"), 0.5))
  for (bandit in changes) {
    named <- replicate(10, identical(audit_groups(fit, bandit, 600)$moved$expert, "ep1"))
    expect_rate_at_most(sum(!named), 10, 0.05)
  }
  ids <- c("ref1", "ref3", "ep1")
  alone <- quietly(verify_experts(endpoints(replies, ids = ids), ids[1:2]))
  audit <- audit_groups(alone, endpoints(replies, c(ep1 = "foreign"), ids = ids), 400)
  expect_identical(audit$moved$expert, "ep1")
})

test_that("an audit passes only whom it has tested, and says what could be hidden", {
  withr::local_seed(1)
  replies <- model_replies()
  fit <- verified(endpoints(replies))
  sorry <- endpoints(replies, stats::setNames(rep("sorry", 8), endpoint_ids))
  expect_false(any(replicate(10, audit_groups(fit, sorry, 16)$passed)))
  thin <- audit_groups(fit, endpoints(replies), 16)
  expect_identical(thin$status, "inconclusive")
  expect_match(printed(thin), "Too few answers to test")
  audit <- audit_groups(fit, endpoints(replies), 400)
  expect_true(audit$passed)
  expect_match(printed(audit), "tolerance is 0.1.*up to about [0-9]+% of a clear expert")
  expect_gt(glance(audit)$unseen, glance(audit_groups(fit, endpoints(replies), 2000))$unseen)

  honest <- endpoints(replies)$f
  evasive <- function(expert, task) {
    replace(
      honest(expert, task),
      expert == "ep1" & replies["foreign", task] != replies[1, task],
      NA
    )
  }
  evasive <- bandit_function(evasive, endpoint_ids, 1000, categorical = TRUE)
  expect_rate_at_most(sum(replicate(10, audit_groups(fit, evasive, 400)$passed)), 10, 0.1)
})

test_that("evidence adds up over audits that could each prove nothing", {
  withr::local_seed(1)
  replies <- model_replies()
  fit <- verified(endpoints(replies), tolerance = 0.05)
  drifting <- endpoints(replies, c(ep1 = "sorry"), 0.15)
  alone <- replicate(10, nrow(audit_groups(fit, drifting, 100)$moved))
  expect_rate_at_most(sum(alone), 10, 0.1)
  audit <- until_alarm(fit, drifting, 30, 100)
  expect_identical(
    audit$moved,
    data.frame(expert = "ep1", from = 1L, to = NA_integer_, audit = audit$audits)
  )

  later <- audit_groups(audit, endpoints(replies, ids = rev(setdiff(endpoint_ids, "ep1"))), 150)
  expect_identical(later$moved, audit$moved)
  expect_match(printed(later), sprintf('failed.*"ep1" [(]named in audit %d', audit$audits))
  expect_identical(tidy(later)$expert, endpoint_ids)
  expect_identical(tidy(later)$verdict == "moved", endpoint_ids == "ep1")
  expect_equal(sum(tidy(later, "history")$queries), glance(later)$total_queries)
  points <- ggplot2::layer_data(plot(later), 3)
  expect_equal(nrow(points), 8 * later$audits - 1)
  expect_equal(nlevels(ggplot2::layer_data(plot(later, "ep1"), 3)$PANEL), 1)
})

test_that("the level covers a whole series, with everyone at the edge of the tolerance", {
  withr::local_seed(1)
  # The references disagree on a fifth of the tasks, and the others have an excess of just 0.25.
  row <- rep(0:1, 20)
  references <- rbind(row, replace(row, 33:40, 1 - row[33:40]))
  source <- function(others) table_function(rbind(references, others), bounds = 0:1)$bandit
  copies <- matrix(row, 6, 40, TRUE)
  fit <- quietly(verify_experts(source(copies), 1:2, tolerance = 0.25))
  alarms <- function(wrong) {
    copies[, seq_len(wrong)] <- 1 - copies[, seq_len(wrong)]
    replicate(40, nrow(until_alarm(fit, source(copies), 5, 400, level = 0.5)$moved) > 0)
  }
  expect_rate_at_most(sum(alarms(8)), 40, 0.5)
  expect_true(all(alarms(20)))
})

test_that("references are paid for once, and one who changes is named", {
  withr::local_seed(1)
  replies <- model_replies(60)
  audit <- until_alarm(verified(endpoints(replies, slips = 0)), endpoints(replies, slips = 0), 6)
  expect_lte(max(table(row_key(audit$series$tables$kept$expert, audit$series$tables$kept$task))), 1)
  audit <- until_alarm(audit, endpoints(replies, c(ref1 = "foreign")), 6)
  expect_identical(audit$moved$expert, "ref1")
  expect_match(printed(audit), 'reference "ref1" has moved')
  expect_identical(
    audit_groups(audit, endpoints(replies, c(ep1 = "sorry")), 300)$moved$expert,
    c("ref1", "ep1")
  )
})

test_that("after a fit with no tolerance, it takes a wider one where the members lay apart", {
  withr::local_seed(1)
  rows <- coin_rows(2, 600)[rep(1:2, each = 15), ]
  flipped <- matrix(runif(length(rows)), 30) < c(rep(0.02, 15), seq(0, 0.2, length.out = 15))
  fit <- cluster_experts(abs(rows - flipped))
  audit <- audit_groups(fit, abs(rows - flipped), 5000)
  expect_equal(nrow(audit$moved), 0)
  expect_equal(audit$tolerance, c(0.1, 0.28), tolerance = 0.2)
  expect_match(printed(audit), "tolerance is 0.1.? for group 1, 0.[23].? for group 2")
  flipped[9, ] <- runif(600) < 0.3
  expect_identical(audit_groups(fit, abs(rows - flipped), 5000)$moved$expert, 9L)
})

test_that("an audit's budget is in the unit of the prices, and dear tasks hide nothing", {
  withr::local_seed(1)
  replies <- model_replies()
  prices <- rep(c(0.001, 0.05), 500)
  fit <- verified(endpoints(replies), prices = prices)
  replies["foreign", ] <- ifelse(prices > 0.01, "junk", replies["large", ])
  spy <- spy_on(endpoints(replies, c(ep1 = "foreign"))$f)
  audit <- audit_groups(fit, bandit_function(spy$f, endpoint_ids, 1000, categorical = TRUE), 8)
  expect_equal(audit$cost, sum(prices[as.integer(spy$pairs()[, "task"])]))
  expect_lte(audit$cost, 8)
  expect_identical(audit$moved$expert, "ep1")
  expect_true(all(prices[audit$series$tables$terms$task] < 0.01))
})

test_that("an audit says whom it does not watch", {
  withr::local_seed(1)
  bandit <- endpoints(model_replies(), c(ep1 = "small", ep3 = "sorry"))
  later <- bandit_function(bandit$f, c(endpoint_ids[-8], "ep9"), 1000, categorical = TRUE)
  fit <- verified(bandit)
  expect_match(
    printed(audit_groups(fit, later, 200)),
    paste0(
      'Not as claimed[^*]*"ep1".*label in the fit: "ep3".*',
      'fit lacks them: "ep9".*bandit lacks them: "ep4"'
    )
  )
  expect_refusal(
    audit_groups(fit, endpoints(model_replies(), ids = endpoint_ids[-1]), 200),
    "argument",
    "ref1"
  )
})

test_that("a table cannot stand in where fresh answers are needed", {
  withr::local_seed(1)
  replies <- model_replies(200)
  fit <- quietly(verify_experts(endpoints(replies, ids = c("ref1", "ep1")), "ref1"))
  table <- `dimnames<-`(replies[c(1, 1), ], list(c("ref1", "ep1"), 1:200))
  expect_refusal(audit_groups(fit, table, 100), "argument", "fresh answers")
})

test_that("references who have changed do not become the standard", {
  withr::local_seed(1)
  replies <- model_replies()
  named <- replicate(6, {
    audit <- verified(endpoints(replies))
    for (week in 1:4) {
      audit <- audit_groups(audit, endpoints(replies, c(ref1 = "foreign", ref3 = "foreign")), 300)
    }
    c("ref1", "ep1", "ep3") %in% audit$moved$expert
  })
  expect_gt(mean(named[1, ]), 0.5)
  expect_rate_at_most(sum(named[-1, ]), 12, 0.03)
})

test_that("a service that is down for a while makes nobody a mover", {
  withr::local_seed(1)
  replies <- model_replies()
  calls <- 0
  waking <- function(expert, task) {
    if ((calls <<- calls + 1) <= 2) rep(NA, length(task)) else endpoints(replies)$f(expert, task)
  }
  bandit <- bandit_function(waking, endpoint_ids, 1000, categorical = TRUE)
  expect_equal(nrow(audit_groups(verified(endpoints(replies)), bandit, 2000)$moved), 0)
})

test_that("a series keeps its level, and refuses to go on from what is damaged", {
  withr::local_seed(1)
  bandit <- endpoints(model_replies(200))
  audit <- audit_groups(verified(bandit), bandit, 100, level = 0.1)
  expect_identical(audit_groups(audit, bandit, 100)$level, 0.1)
  expect_refusal(audit_groups(audit, bandit, 100, level = 0.03), "argument", "cannot change")
  audit$series$trials <- -1
  expect_refusal(audit_groups(audit, bandit, 100), "state", "damaged")
})

for (folder in fixture_folders()[-(1:10)]) {
  test_that(paste("a verification and a series of", basename(folder), "open whole and go on"), {
    withr::local_seed(1)
    replies <- fixture_replies()
    fit <- readRDS(file.path(folder, "verified-fit.rds"))
    done <- resume_clustering(fit, endpoints(replies, c(ep3 = "foreign"), ids = fit$experts), 3000)
    expect_identical(tidy(done)$as_claimed, fit$experts != "ep3")
    audit <- readRDS(file.path(folder, "audit.rds"))
    expect_identical(tidy(audit, "history"), readRDS(file.path(folder, "audit-seen.rds")))
    later <- audit_groups(audit, endpoints(replies, c(ep2 = "foreign")), 600)
    expect_identical(later$moved$expert, c("ep1", "ep2"))
  })
}

test_that("an audit of release 0.4.0 is shown as it was, and says how to begin a series", {
  audit <- readRDS(fixture_path("format-9", "audit.rds"))
  expect_match(printed(audit), 'failed.*Moved from "large" to no group: "ep1"')
  expect_identical(
    tidy(audit)[c("expert", "verdict")],
    data.frame(expert = "ep1", verdict = "moved")
  )
  expect_identical(glance(audit)$queries, audit$queries)
  expect_refusal(audit_groups(audit, endpoints(fixture_replies()), 100), "argument", "its fit")
})

test_that("a fit that has labelled only its references cannot be audited", {
  withr::local_seed(1)
  replies <- sample(LETTERS, 600, TRUE)
  gateway <- bandit_function(function(expert, task) replies[task], 8, 600, categorical = TRUE)
  fit <- verify_experts(gateway, references = 1:2, budget = 4000)
  fit$groups[-(1:2)] <- NA
  expect_refusal(audit_groups(fit, gateway, 200), "argument", "finish the run first")
})
