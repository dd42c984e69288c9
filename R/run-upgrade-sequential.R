# Takes the sequential method's stored runs from each format to the next.

upgrade_sequential <- function(run, format) {
  if (format == 1) {
    # A run that began without the check goes on without it.
    run$plan$method$verify <- 0
  } else if (format == 4) {
    run <- check_from_format_4(run, run$plan$method$verify %||% 0.3)
  } else if (format == 5) {
    run <- sequential_from_format_5(run)
  }
  run
}

# Until format 4 a check kept only what the budget had allowed it.
check_from_format_4 <- function(run, share) {
  state <- run$state
  labelling <- sum(state$ledger.by_step[1:3])
  scopes <- sub("allowance$", "", grep("check[.]allowance$", names(state), value = TRUE))
  additions <- length(run$plan$additions$first)
  last <- if (additions == 0) "method.check." else sprintf("method.added.%d.check.", additions - 1)
  for (scope in scopes) {
    begun <- state[[paste0(scope, "phase")]] > 0
    owed <- if (begun && scope == last) floor(share * labelling)
    wanted <- max(state[[paste0(scope, "allowance")]], owed)
    run$state[paste0(scope, c("wanted", "done"))] <- list(wanted, 1 * (begun && state$stage == 3))
  }
  run
}

# Until format 5 there was an engine for two groups, one for more, and one for added experts. Their
# labels, limits and unspent delta become knowledge; vignette("proof") says why that is sound. The
# searches and the last check go on as they were.
sequential_from_format_5 <- function(run) {
  state <- run$state
  old <- within_scope(state, "method.")
  additions <- seq_along(run$plan$additions$first) - 1
  scopes <- c("check.", sprintf("added.%d.check.", additions))
  checks <- lapply(scopes, within_scope, fields = old)
  last <- checks[[length(checks)]]
  known <- old_knowledge(run$plan, old, length(state$ledger.by_expert), state$stage == 3)
  known$findings <- stack_rows(c(
    list(known$findings),
    lapply(checks[-length(checks)], old_findings)
  ))
  run$plan$known <- do.call(new_knowledge, known)
  run$plan$settled <- NULL

  kept <- old_searches(old, known, state)
  if (isTRUE(last$phase > 0)) {
    kept <- c(kept, in_scope(old_check(last, state), "check."))
  } else if (state$stage %in% 1:2) {
    # The round that is out stays out. One that awaits more budget is planned anew.
    state$inherited <- 1
    state$batch.count <- state$batch.count * (state$stage == 2)
  }
  run$state <- c(state[!startsWith(names(state), "method.")], in_scope(kept, "method."))
  run
}

in_scope <- function(fields, scope) {
  stats::setNames(as.list(fields), paste0(scope, names(fields), recycle0 = TRUE))
}

old_searches <- function(old, known, state) {
  spent <- state$ledger.by_step
  many <- !is.null(old$groups.spent)
  since <- function(reading) max(0, spent[1] - sum(old$groups.spent) + sum(reading))
  sorter <- if (many && length(known$representatives) > 0) within_scope(old, "groups.sorter.")
  if (!is.null(sorter)) {
    sorter$shuffled <- as.double(length(sorter$sets.of))
    sorter$sets.of <- c(sorter$sets.of, rep(-1, length(state$ledger.by_expert) - sorter$shuffled))
    sorter[c("asked.index", "asked.column")] <- list(double())
  }
  split <- if (!known$has_all_groups) within_scope(old, if (many) "groups.search." else "search.")
  tasks <- within_scope(old, if (many) "tasks.search." else "scout.")
  c(
    list(
      groups.spent_when_found = since(old$groups.spent_when_found),
      groups.spent_when_sorted = since(old$groups.spent_when_sorted)
    ),
    in_scope(sorter, "groups.sorter."),
    in_scope(split, "groups.search."),
    if (known$has_all_groups && length(tasks) > 0) {
      c(
        in_scope(tasks, "tasks.search."),
        list(
          # Two groups have one pair, whose job has this number.
          tasks.job = old$tasks.job %||% 3,
          tasks.began_at = max(0, spent[2] - tasks$spent),
          tasks.rejected = as.double(old$tasks.rejected),
          tasks.cost_to_beat = 0,
          tasks.under_way = 0
        )
      )
    }
  )
}

old_check <- function(check, state) {
  findings <- lapply(old_findings(check), function(x) replace(x - 1, is.na(x), -1))
  until <- function(allowance, spent) state$ledger.queries + max(0, allowance - spent)
  c(
    check,
    list(
      until = until(check$allowance, check$spent),
      further.until = until(check$further.allowance, check$further.spent),
      experts = as.double(length(state$ledger.by_expert))
    ),
    in_scope(findings, "findings.")
  )
}

# Kinds are numbered as in src/core/outcome.h, from 1.
old_findings <- function(check) {
  found <- list(check$retest.experts_differ, check$retest.drifted, check$further.found)
  pair <- (check$further.lead.experts %||% c(NA, NA)) + 1
  findings <- list(
    kind = c(2, 3, 4),
    expert = c(NA, NA, pair[1]),
    other = c(NA, NA, pair[2]),
    task = c(NA, NA, (check$further.lead.task %||% NA) + 1)
  )
  take(findings, vapply(found, identical, NA, 1))
}
