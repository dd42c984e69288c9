# What a series of audits keeps, and how the core is told of it. A series counts experts and tasks
# as its fit does, since each audit's bandit may have them in another order.

audit_shares <- c(noise = 1, deciding_task = 1, other_tasks = 1, third_group = 2) / 10
# The search for a third group has this level of its own, as FurtherGroup::kLevel.
third_group_level <- 0.003

# The `sigma` under test is the fit's, unless that may have been read off a table.
with_tested_sigma <- function(bandit, fit, tasks) {
  if (is.null(bandit_traits(fit$source)$caveat)) {
    places <- match(seq_along(bandit$tasks), tasks, 1L)
    bandit["sigma"] <- list(if (fit$noise != "estimated") fit$sigma[places])
  } else if (!has_known_noise(bandit)) {
    bandit["sigma"] <- list(NULL)
  }
  bandit
}

# What only the first audit needs: the groups' means, and which tests of the model it can run.
# `tasks` are the places of the fit's in the bandit.
audit_opening <- function(fit, bandit, tasks, level) {
  claim <- method_traits(fit$method)$claim
  repeats <- claim$fresh && !has_single_values(bandit) && !any(is_categorical(bandit))
  can_search <- repeats && level * audit_shares[["third_group"]] >= third_group_level
  noise <- if (claim$assumes_groups && can_search) search_noise(fit, bandit)
  means <- group_means(fit, all_options = TRUE)
  means <- take(means, !is.na(means$mean + means$sd) & means$group %in% fit$groups)
  exact <- claim$assumes_groups
  list(
    repeats = repeats,
    exact = exact,
    noise = noise,
    runs_test = c(repeats && !is.null(bandit$sigma), exact, exact, !is.null(noise)),
    deciding = tasks[match(fit$task, fit$tasks, 1L)],
    gap = if (is.null(noise)) 0 else deciding_gap(means, fit),
    means = c(
      list(task = tasks[match_ids(means$task, fit$tasks)], cells = means$n),
      list(option = as_values(means$option, NULL, NULL, means$task, reading_for(fit))),
      means[c("group", "mean", "sd")]
    )
  )
}

# The noise under which a further group can be sought, if any.
search_noise <- function(fit, bandit) {
  noise <- if (fit$noise == "bounded" && is.null(bandit$bounds)) "known" else fit$noise
  if (noise != "known" || !is.null(bandit$sigma)) noise
}

# The ends of each task's answers, as far as they are known, and its `sigma` or 0.
task_scales <- function(bandit, task, means, is_known) {
  each <- function(x) rep_len(x, length(bandit$tasks))
  ends <- if (has_ranges(bandit)) answer_ranges(bandit)
  low <- each(ends$low %||% -Inf)
  high <- each(if (is.null(ends)) Inf else ends$low + ends$range)
  # A table may no longer reach as far as a group's mean did.
  low[task] <- pmin(low[task], stats::ave(means, task, FUN = min))
  high[task] <- pmax(high[task], stats::ave(means, task, FUN = max))
  is_known <- is_known && has_known_noise(bandit) && !isTRUE(bandit$only_bounded)
  list(low = low, high = high, sigma = each(if (is_known) bandit$sigma else 0))
}

# In units of the noise.
deciding_gap <- function(means, fit) {
  means <- take(means, means$task %in% fit$task)
  gap <- if (length(means$mean) > 1) diff(range(means$mean)) / max(means$sd)
  if (isTRUE(gap > 0 && gap < Inf)) gap else 1
}

new_series <- function(fit, bandit, tasks, level, opening) {
  scales <- task_scales(bandit, opening$means$task, opening$means$mean, fit$noise == "known")
  scales <- take(scales, tasks)
  if (!is.null(fit$method$tolerance)) {
    # An excess must be on the fit's own scale.
    own <- lapply(fit$scales %||% refitted(fit)$scales, rep_len, length(tasks))
    scales[c("low", "high")] <- list(own$low, own$low + own$range)
  }
  standard <- audit_standard(fit, bandit, scales)
  references <- standard$references
  # A reference that the budget left undecided belongs to its group by definition.
  watched <- unname(fit$groups)
  is_open <- verdicts(fit)[references$expert] == "undecided"
  watched[references$expert[is_open]] <- references$group[is_open]
  list(
    experts = fit$experts,
    tasks = fit$tasks,
    categorical = fit$categorical,
    spellings = fit[["spellings"]],
    prompts = fit$prompts,
    prices = unname(fit$prices),
    group_names = fit$group_names,
    watched = watched,
    unlabelled = is.na(watched),
    misclaimed = (fit$group_names[watched] != fit$claimed %||% NA) %in% TRUE,
    level = level,
    experts_level = level * (1 - sum(audit_shares[opening$runs_test])),
    repeats = opening$repeats,
    twice = has_twice_asked_reference(fit, references),
    scales = scales,
    tolerance = standard$tolerance,
    audits = 0L,
    trials = 0,
    tables = list(references = references, kept = standard$kept)
  )
}

has_twice_asked_reference <- function(fit, references) {
  was_live <- !is.null(fit$journal) || bandit_traits(fit$source)$simulated
  was_live && isFALSE(fit$absolute_tolerance) && any(tabulate(references$group + 0L) == 1)
}

# The core's tables that pass from audit to audit.
lasting_tables <- c("contrasts", "terms", "kept", "bets", "wealth")

# `convert(column, places)` takes each column of experts or tasks to the other way of counting.
with_places <- function(tables, places, convert) {
  lapply(tables, function(table) {
    for (name in intersect(names(places), names(table))) {
      table[[name]] <- convert(table[[name]], places[[name]])
    }
    table
  })
}

# `places` has where the bandit has each `expert` and `task` of the series.
audit_plan <- function(series, bandit, places, budget, opening) {
  by_task <- function(x) replace(rep(x[1], length(bandit$tasks)), places$task, x)
  tables <- with_places(series$tables, places, function(column, places) places[column])
  settings <- c(
    list(
      number = series$audits + 1,
      trials = series$trials,
      repeats = series$repeats,
      reuses = !series$repeats && series$audits == 0 || has_single_values(bandit),
      twice = series$twice,
      tolerance = series$tolerance,
      tasks = places$task,
      categorical = is_categorical(bandit),
      gap = opening$gap %||% 0
    ),
    lapply(series$scales, by_task),
    opening[c("exact", "deciding")],
    unlist(c(tables, opening["means"]), recursive = FALSE)
  )
  is_watched <- !is.na(series$watched + places$expert)
  list(
    method = new_method("audit", settings = settings),
    delta = series$experts_level,
    budget = budget,
    prices = if (!is.null(series$prices)) by_task(series$prices),
    labels = replace(
      rep(NA, length(bandit$experts)),
      places$expert[is_watched],
      series$watched[is_watched]
    ),
    seed = new_seed(),
    k = rep(length(series$group_names), 2),
    noise = opening$noise %||% "known",
    bounds = if (identical(opening$noise, "bounded")) bandit$bounds,
    missing = missing_rule(bandit)
  )
}

# The series once this `report` is part of it.
series_after <- function(series, report, places) {
  tables <- with_places(report$tables[c(lasting_tables, "moved")], places, match)
  series$tables[lasting_tables] <- tables[lasting_tables]
  series$watched[tables$moved$expert] <- NA
  series$audits <- series$audits + 1L
  series$trials <- report$tables$purse$trials
  series
}
