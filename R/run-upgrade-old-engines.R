# What the engines of formats 1 to 5 had shown, as the arguments of new_knowledge(). Their states
# count places from 0. The shares of delta are those of the releases that wrote them.

old_knowledge <- function(plan, old, experts, has_ended) {
  bounds <- c(plan$additions$first, experts + 1)
  known <- if (!is.null(plan$settled)) {
    settled_knowledge(plan$settled)
  } else if (plan$k[2] == 2) {
    two_group_knowledge(old, plan$delta)
  } else {
    many_group_knowledge(old, plan$delta)
  }
  for (place in seq_along(plan$additions$first)) {
    added <- within_scope(old, sprintf("added.%d.", place - 1))
    # Each part began only once those before it had ended.
    known$experts$alpha <- known$experts$alpha * (1 - added$begun)
    newcomers <- old_newcomers(
      added,
      diff(bounds)[place],
      plan$additions$delta[place],
      known$limits
    )
    known$experts <- Map(c, known$experts, newcomers[names(known$experts)])
  }
  misfits <- which(known$experts$misfit)
  none <- rep(NA_real_, length(misfits))
  known$findings <- list(
    kind = rep(1, length(misfits)),
    expert = misfits,
    other = none,
    task = none
  )
  if (known$has_all_groups) {
    known$experts$alpha[has_ended | known$experts$misfit | !is.na(known$experts$label)] <- 0
  }
  # So that limits can still be tightened for those who wait, whatever was left for that.
  known$limits_delta <- known$limits_delta + 0.02 * sum(known$experts$alpha)
  known$experts$alpha <- 0.98 * known$experts$alpha
  known
}

within_scope <- function(fields, scope) {
  fields <- fields[startsWith(as.character(names(fields)), scope)]
  stats::setNames(fields, substring(names(fields), nchar(scope) + 1))
}

from_state <- function(places) replace(places + 1, places < 0, NA)

# The share of an expert's level that is left once so many trials, or starts, have begun.
share_left <- function(begun) ifelse(begun == 0, 1, 0.05 / begun)

settled_knowledge <- function(settled) {
  none <- numeric(length(settled$labels))
  list(
    experts = c(settled$experts, list(label = settled$labels, alpha = none, misfit = none > 0)),
    representatives = settled$representatives,
    limits = settled$limits,
    limits_delta = 0,
    has_all_groups = TRUE
  )
}

two_group_knowledge <- function(old, delta) {
  roster <- within_scope(old, "roster.")
  n <- length(roster$label)
  certificate <- from_state(roster$attempt)
  certificate[roster$count == 0] <- NA
  sides <- lapply(c("certificates.first.", "certificates.second."), within_scope, fields = old)
  distance <- function(side) abs(roster$mean - side$mean[certificate])
  # The deciding certificate comes first.
  decided <- tabulate(
    certificate[roster$label >= 0 & roster$trials > 0],
    length(old$certificates.task)
  )
  deciding <- utils::head(order(-decided, -abs(sides[[1]]$mean - sides[[2]]$mean)), 1)
  rows <- union(deciding, seq_along(decided))
  both <- function(field) c(rbind(sides[[1]][[field]][rows], sides[[2]][[field]][rows]))
  share <- max(0.05, 2 / n)
  left <- delta * share / (old$attempts + 1)
  eta <- if (old$attempts > 0) min(max(2 / sqrt(n), 0.05), 0.5) else 0
  # Two experts had nothing for trials, which they need if an added one is found first.
  alpha <- if (n == 2) left / 4 else (1 - eta) * delta * (1 - share) / n
  list(
    experts = list(
      label = from_state(roster$label),
      guess = 1 + (distance(sides[[2]]) < distance(sides[[1]])),
      task = old$certificates.task[certificate] + 1,
      draws = roster$count,
      mean = roster$mean,
      alpha = alpha * share_left(roster$trials),
      misfit = logical(n)
    ),
    representatives = c(utils::head(roster$first, 1), utils::head(roster$second, 1)) + 1,
    limits = old_limits(both, both, rep(old$certificates.task[rows], each = 2), 2),
    limits_delta = if (n == 2) left / 2 else left,
    has_all_groups = length(rows) > 0
  )
}

many_group_knowledge <- function(old, delta) {
  roster <- within_scope(old, "roster.")
  table <- within_scope(old, "table.")
  n <- length(roster$label)
  accepted <- table$certified == 1
  groups <- if (sum(accepted) > 1) sum(accepted) else 0
  representatives <- table$anchor[seq_len(groups)] + 1
  column <- from_state(roster$attempt)
  # The tasks that labelled most come first.
  columns <- order(-tabulate(column[roster$label >= 0], length(table$task)))
  cells <- c(outer((seq_len(groups) - 1) * length(columns), columns, `+`))
  of <- function(scope) function(field) table[[paste0(scope, field)]][cells]
  share <- min(max(8 / n, 0.1), 0.5)
  penalty <- table$abandoned_fee + max(0, table$fee[accepted]) + sum(table$fee[!accepted])
  list(
    experts = list(
      label = replace(from_state(roster$label), representatives, seq_len(groups)),
      guess = from_state(old$likeliest),
      task = table$task[column] + 1,
      draws = roster$count,
      mean = roster$mean,
      alpha = exp(-penalty) * delta * (1 - share) / n * share_left(roster$trials),
      misfit = old$fits_none == 1
    ),
    representatives = representatives,
    limits = old_limits(
      of("estimates.belief."),
      of("estimates."),
      rep(table$task[columns], each = groups),
      groups
    ),
    limits_delta = delta * share * 8 / (table$numbered + 8),
    has_all_groups = old$phase > 0
  )
}

# `draws(field)` and `limits(field)` read rows that go task by task, with the groups in turn.
old_limits <- function(draws, limits, tasks, groups) {
  list(
    task = tasks + 1,
    label = rep_len(seq_len(groups), length(tasks)),
    draws = draws("count"),
    mean = draws("mean"),
    squares = draws("squares") %||% numeric(length(tasks)),
    lower = limits("lower"),
    upper = limits("upper"),
    scale = sqrt(limits("most_variance") %||% rep(1, length(tasks)))
  )
}

old_newcomers <- function(added, size, delta, limits) {
  none <- rep(NA_real_, size)
  experts <- list(label = none, guess = none, task = none, draws = none, mean = none)
  if (added$begun == 0) {
    return(c(experts, list(alpha = rep(delta / size, size), misfit = logical(size))))
  }
  draws <- matrix(added$count, size, byrow = TRUE)
  most <- cbind(seq_len(size), max.col(draws, "first"))
  list(
    label = from_state(added$label),
    guess = none,
    task = replace(unique(limits$task)[most[, 2]], draws[most] == 0, NA),
    draws = draws[most],
    mean = matrix(added$mean, size, byrow = TRUE)[most],
    alpha = delta / size * share_left(added$starts) * (1 - added$ended),
    misfit = added$fits_none == 1
  )
}
