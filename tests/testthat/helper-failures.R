# Runs in which cells go unanswered, and which release 0.4.0 got wrong. tools/make-fixtures.R shares
# them.

# The references are all 0 and all 1. Each further row has ones on so many of the first tasks.
leading_ones <- function(ones, tasks = 1000) 1 * outer(c(0, tasks, ones), seq_len(tasks), `>=`)
two_references <- c(`1` = "zeros", `2` = "ones")

newcomer_table <- `rownames<-`(leading_ones(c(50, 950, rep(450, 10))), 1:14)
newcomer_bandit <- function(rows) bandit_replay(newcomer_table[rows, ], bounds = 0:1)
fit_with_newcomers_alone <- function() {
  fit <- cluster_experts(newcomer_bandit(1:4), 0.05, method_nearest(), known = two_references)
  suppressMessages(add_experts(fit, newcomer_bandit(5:14)))
}

# The third worker returns the top 30% of each sheet before the round is closed.
slow_table <- leading_ones(c(400, 50, 950))
slow_study <- function(rounds = 10, delta = 0.05) {
  study <- start_study(
    5,
    1000,
    bounds = 0:1,
    delta = delta,
    method = method_nearest(rounds),
    budget = 1e4,
    known = two_references,
    missing = "retry"
  )
  while (nrow(owed <- study_ask(study)) > 0) {
    is_slow <- owed$expert == 3
    in_time <- owed[!is_slow | cumsum(is_slow) <= ceiling(0.3 * sum(is_slow)), ]
    study <- study_tell(study, answers_to(in_time, function(i, t) slow_table[cbind(i, t)]))
    if (nrow(in_time) < nrow(owed)) {
      study <- study_close_round(study)
    }
  }
  study
}

# Endpoints 1 to 4 are the references of two models, and eight more serve those in turn.
gateway_replies <- function(tasks, slips = 0.02) {
  models <- matrix(sample(LETTERS[1:4], 2 * tasks, TRUE), 2)
  replies <- models[rep(1:2, 6), ]
  replace(replies, stats::runif(length(replies)) < slips, "slip")
}
gateway_references <- stats::setNames(rep(c("large", "small"), 2), 1:4)
# `fails(expert, task)` says where it gives the `blank` instead.
gateway_bandit <- function(replies, fails = function(...) FALSE, blank = NA, missing = NULL) {
  f <- function(expert, task) replace(replies[cbind(expert, task)], fails(expert, task), blank)
  bandit_function(f, nrow(replies), ncol(replies), categorical = TRUE, missing = missing)
}
gateway_fit <- function(bandit, tolerance = 0.1) {
  method <- method_nearest(tolerance = tolerance)
  quietly(cluster_experts(bandit, 0.05, method, 2e4, known = gateway_references))
}
is_fifth_silent <- function(expert, task) expert == 5 & task <= 280
