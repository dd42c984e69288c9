# The complete table's own verdicts, in plain R.

# `rows` are groups' typical answers, of which each expert keeps a share.
noisy_copies <- function(rows, groups, kept = 0.9) {
  table <- rows[groups, , drop = FALSE]
  other <- stats::runif(length(table)) > kept
  replace(table, other, sample(rows, sum(other), TRUE))
}
coin_rows <- function(k, d) matrix(stats::rbinom(k * d, 1, 0.5), k)

# By expert and group: the `distance` from the centre, and the relative `excess`. `gap` is by expert
# too. In the `worst_excess`, a task that the expert has not answered is one on which it differs.
complete_table <- function(table, exemplars, categorical = FALSE) {
  apart <- if (categorical) `!=` else function(x, y) (x - y)^2
  members <- split(exemplars$expert, exemplars$group)
  across <- function(some, others) {
    pairs <- expand.grid(some, others)
    colMeans(apart(table[pairs[[1]], , drop = FALSE], table[pairs[[2]], , drop = FALSE]), TRUE)
  }
  within <- lapply(members, function(own) across(own, own))
  counts <- lapply(members, function(own) colSums(!is.na(table[own, , drop = FALSE])))
  used <- !is.na(table) & rep(!is.na(Reduce(`+`, within)), each = nrow(table))
  total <- function(f) {
    sapply(seq_along(members), function(group) {
      by_task <- t(vapply(seq_len(nrow(table)), f, numeric(ncol(table)), group))
      rowSums(matrix(ifelse(used, by_task, 0), nrow(table)))
    })
  }
  spread <- function(g) within[[g]] * counts[[g]] / pmax(1, counts[[g]] - 1)
  excess <- total(function(i, g) across(i, members[[g]]) - spread(g))
  agreement <- total(function(i, g) 1 - spread(g))
  counted <- sum(!is.na(Reduce(`+`, within)))
  list(
    distance = total(function(i, g) across(i, members[[g]]) - within[[g]] / 2),
    excess = excess / agreement,
    worst_excess = (excess + counted - rowSums(used)) / (agreement + counted - rowSums(used)),
    gap = total(function(i, g) {
      across(members[[1]], members[[g]]) - (within[[1]] + within[[g]]) / 2
    })
  )
}

# The experts whose verdicts it contradicts. A margin is checked for two groups.
false_verdicts <- function(fit, table, categorical = FALSE) {
  if (nrow(fit$exemplars) == 0) {
    return(which(!is.na(fit$groups)))
  }
  truth <- complete_table(table, fit$exemplars, categorical)
  own <- cbind(seq_along(fit$groups), fit$groups)
  slack <- if (fit$method$margin > 0) 2 * fit$method$margin * truth$gap[, 2] else 0
  false <- truth$distance[own] > apply(truth$distance, 1, min) + slack + 1e-9
  tolerance <- fit$method$tolerance
  if (!is.null(tolerance)) {
    false <- false |
      truth$worst_excess[own] > tolerance |
      tidy(fit)$verdict == "unlike all" & apply(truth$excess, 1, min) <= tolerance
    limits <- fit$excess_limits
    cell <- cbind(match(limits$expert, fit$experts), limits$group)
    is_outside <- truth$excess[cell] < limits$low - 1e-9 |
      truth$worst_excess[cell] > limits$high + 1e-9
    false[cell[which(is_outside), 1]] <- TRUE
  }
  which(false)
}

# The fit with its exemplars as rows of the table, in place of their ids.
numbered <- function(fit) {
  fit$exemplars$expert <- match(fit$exemplars$expert, fit$experts)
  fit
}

table_function <- function(table, ...) {
  spy <- spy_on(function(expert, task) table[cbind(expert, task)])
  list(spy = spy, bandit = bandit_function(spy$f, nrow(table), ncol(table), ...))
}

nearest_fit <- function(table, ..., method = method_nearest()) {
  silent_fit(bandit_replay(table, bounds = 0:1), method, ...)
}
