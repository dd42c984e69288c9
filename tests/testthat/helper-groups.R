# Groups that take turns among the experts. With "own", each has `h` on two tasks of its own; with
# "levels", they are `h` apart on the same two; with "scatter", all their means are random.
groups_instance <- function(n, k, h, shape = "own", d = 2 * k + 2) {
  centres <- switch(
    shape,
    own = h * outer(1:k, ceiling(1:d / 2), `==`),
    levels = h * outer(1:k, 1:d <= 2),
    scatter = matrix(stats::rnorm(k * d, sd = h), k)
  )
  many_groups(centres + rep(stats::rnorm(d, sd = 10), each = k), rep_len(1:k, n))
}

matrix_bandit <- function(means, ...) {
  means <- as.matrix(means)
  answers <- gaussian_answers(means, ...)
  bandit_function(answers, nrow(means), ncol(means), sigma = 1, missing = "close")
}

unchecked <- function(haste = 0) method_sequential(haste, verify = 0)

# Is the run free of faults, in its labels and its limits?
is_faultless <- function(fit, inst) {
  anchors <- inst$groups[fit$representatives]
  means <- centres_of(inst)[cbind(anchors[fit$limits$group], fit$limits$task)]
  no_wrong_label(fit, inst) && all(fit$limits$lower <= means & means <= fit$limits$upper)
}

# Formatting a warning takes far longer than a small run, so tests of rates skip it.
silent_fit <- function(
  bandit,
  method = method_sequential(),
  delta = 0.05,
  budget = 1e6,
  k = 2,
  ...
) {
  plan <- new_plan(bandit, method, delta, budget, k, job = list(...))
  with_run(bandit, plan, NULL, function(run, setup) {
    recorder <- if (is_paid(bandit)) new_recorder()
    stopifnot(is.null(drive(run, setup, recorder)))
    new_fit(run, setup, plan, if (!is.null(recorder)) recorder$journal())
  })
}
