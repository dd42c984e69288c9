# The standard by which an audit judges an excess: each group's references and tolerance.

# After a fit with no tolerance, a group's is at least the first. One above the second could show
# next to nothing.
least_audit_tolerance <- 0.1
most_audit_tolerance <- 0.8
# Members who agree less often than this are too loose a group for two of them to be its standard.
least_members_agreement <- 2 / 3
# No member's excess should pass it by luck, so it allows for so many standard errors.
luck_errors <- 3.5

# Gives the `tolerance` by group (NA for none), the `references` (each `expert` and its `group`),
# and the answers that are `kept` of them. The `scales` have each task's `low` and `high` end.
audit_standard <- function(fit, bandit, scales) {
  tolerance <- fit$method$tolerance
  if (is.null(tolerance) && !has_few_answers(fit, bandit)) {
    return(list(tolerance = rep(NA_real_, fit$k)))
  }
  cells <- cells_of(fit)
  if (is.null(tolerance)) {
    references <- chosen_references(fit)
    tolerance <- tolerance_of_members(fit, cells, scales)
    tolerance[tabulate(references$group, fit$k) < 2] <- NA
  } else {
    references <- list(
      expert = match(fit$exemplars$expert, fit$experts),
      group = fit$exemplars$group
    )
    tolerance <- rep(tolerance, fit$k)
  }
  if (isTRUE(fit$absolute_tolerance)) {
    agreement <- refitted(fit)$agreement
    tolerance <- ceiling(100 * tolerance / min(agreement, 1, na.rm = TRUE)) / 100
    tolerance[tolerance >= 1] <- NA
  }
  references <- take(references, !is.na(tolerance[references$group]))
  # Only exemplars have answered tasks that were drawn at random.
  exemplars <- intersect(references$expert, match(fit$exemplars$expert, fit$experts))
  kept <- take(cells[c("expert", "task", "value")], cells$expert %in% exemplars)
  list(tolerance = tolerance, references = references, kept = Filter(length, kept))
}

# Are the answers options, or of two values? Between graded amounts, an excess is always small.
has_few_answers <- function(fit, bandit) {
  if (all(is_categorical(bandit))) {
    return(TRUE)
  }
  seen <- unique(stats::na.omit(c(journal_values(fit$journal), bandit$record$value)))
  has_ranges(bandit) && (bandit_traits(bandit$kind)$two_valued || length(seen) == 2)
}

# The cells that a fit's method has kept, if any, in the answers' own units.
cells_of <- function(fit) {
  if (!method_traits(fit$method)$keeps_state || is.null(fit$resume)) {
    return(NULL)
  }
  with_stored_run(fit, function(run, setup) {
    cells <- run_cells(run)
    cells$value <- setup$origin + cells$value * setup$scale[cells$task]
    cells
  })
}

# The two members of each group who are most to be trusted.
chosen_references <- function(fit) {
  is_among <- function(ids) id_text(fit$experts) %in% id_text(ids)
  best <- order(
    !is_among(fit$exemplars$expert),
    !is_among(names(fit[["known"]])),
    -(fit$confidence %||% is_among(fit$representatives))
  )
  best <- best[!is.na(fit$groups[best])]
  best <- best[occurrence(unname(fit$groups[best])) <= 2]
  list(expert = best, group = unname(fit$groups[best]))
}

# By group. Without cells, the members are taken to be alike, and their answers to be coins.
tolerance_of_members <- function(fit, cells, scales) {
  agreements <- if (length(cells$task) > 0) cell_agreements(fit, cells, scales)
  vapply(
    seq_len(fit$k),
    function(group) {
      own <- take(agreements, agreements$group == group)
      usual <- if (length(own$usual) > 0) mean(own$usual) else 0.5
      if (length(own$usual) > 0 && usual < least_members_agreement) {
        return(NA)
      }
      # The variance of one task's excess, for a copy of two references, is at most this.
      variance <- min(0.75 * (1 - usual), 1.5 * usual)
      luck <- luck_errors * sqrt(max(0, variance) / length(fit$tasks))
      tolerance <- max(least_audit_tolerance, luck / usual) + range_of_members(own) / usual
      if (isTRUE(tolerance < most_audit_tolerance)) ceiling(round(100 * tolerance, 6)) / 100 else NA
    },
    0
  )
}

# For each labelled `expert`'s cell on a task that others of its `group` have answered too: the
# chance that it `agrees` with one of those, and the `usual` such chance on that task.
cell_agreements <- function(fit, cells, scales) {
  cells <- take(cells, !is.na(fit$groups[cells$expert]))
  # The mean of two values is the share of the higher one.
  amounts <- take(cells, !is_categorical(fit, cells$task))
  high <- (amounts$value - scales$low[amounts$task]) / (scales$high - scales$low)[amounts$task]
  as_option <- function(value, share) {
    replace(amounts, c("value", "draws"), list(0 * share + value, amounts$draws * share))
  }
  picks <- stack_rows(list(
    take(cells, is_categorical(fit, cells$task)),
    as_option(1, high),
    as_option(0, 1 - high)
  ))
  total <- function(x, key) c(rowsum(x, key))[key]
  cell <- row_key(picks$expert, picks$task)
  group <- unname(fit$groups)[picks$expert]
  pool <- row_key(group, picks$task)
  share <- picks$draws / total(picks$draws, cell)
  others <- round(total(share, pool)) - 1
  agrees <- total(share * (total(share, row_key(pool, picks$value)) - share) / others, cell)
  found <- list(expert = picks$expert, group = group, agrees = agrees, pool = pool)
  found <- take(found, !duplicated(cell) & others > 0)
  c(found, list(usual = stats::ave(found$agrees, found$pool)))
}

# How far the members' mean agreements lie apart, once what luck adds is taken off.
range_of_members <- function(cells) {
  if (length(unique(cells$expert)) < 2 || !anyDuplicated(cells$expert)) {
    return(0)
  }
  member <- row_key(cells$expert)
  sizes <- tabulate(member)
  lead <- cells$agrees - cells$usual
  means <- c(rowsum(lead, member)) / sizes
  within <- sum((lead - means[member])^2) / sum(sizes - 1)
  freedom <- length(sizes) - 1
  beyond_luck <- sum(sizes * means^2) / freedom - within * (1 + 2 * sqrt(2 / freedom))
  between <- beyond_luck / mean(sizes)
  if (between > 0) diff(range(means * between / (between + within / sizes))) else 0
}
