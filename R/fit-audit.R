#' Test a fit's assumptions on fresh queries
#'
#' The guarantee holds if the noise is within `sigma` and the experts of a group have equal means.
#' The audit spends `budget` queries to test that. Up to a fifth goes to the
#' [sequential method's][method_sequential()] search for a further group. It then asks the decided
#' experts every task at least twice, or as many random tasks as the budget covers, and gives the
#' rest to the deciding task.
#'
#' | Test | Fails when |
#' |---|---|
#' | `noise` | repeated draws of a cell vary more than `sigma` allows |
#' | `deciding_task` | experts of a group differ on the deciding task |
#' | `other_tasks` | they differ on the other tasks |
#' | `third_group` | the search finds two who differ, or their differences line up (spectral test) |
#' | `experts` | some expert is far from its own group |
#'
#' On a table with one value a cell, it reads no cell twice and may spend less than `budget`. It
#' then cannot tell noise from differences between experts, so `noise` and `other_tasks` are not
#' run.
#' The p-values are approximations (chi-square, normal and Tracy-Widom), and are conservative when
#' `sigma` is larger than the noise. A test that cannot be run, such as `noise` with an unknown
#' `sigma`, is `NA`. One fault often fails several tests. Passing shows only that this budget found
#' no fault. Wrong labels fail the tests too, even those that `mistakes` allows.
#'
#' @param fit A fit with at least two decided experts.
#' @param bandit The bandit or table to query, with the fit's experts and tasks. The `sigma` under
#'   test is the fit's.
#' @param budget A whole number: the audit's own queries, on top of the fit's, at least two for each
#'   decided expert and at most 10 million.
#' @param level A number between 0 and 1: about the most often that a sound fit may fail. The tests
#'   share it.
#' @return A list with `passed` (a flag), `failed` (the names of the tests that failed), `tests` (a
#'   data frame with each one's `p_value`, `level` and `passed`), `experts` (a data frame of the
#'   experts who do not fit, with their `group` and the `reason`), `noise_ratio` (the noise over
#'   `sigma`), `further_group` (two `experts` and a `task`, if the search found them) and `queries`.
#' @examples
#' set.seed(1)
#' means <- as.matrix(sparse_instance(n = 60, d = 40, s = 40, gap = 1))
#' means[1:10, 1:10] <- means[1:10, 1:10] + 2
#' bandit <- bandit_gaussian(means)
#' fit <- suppressWarnings(cluster_experts(bandit))
#' audit_groups(fit, bandit, budget = 5000)
#' @export
audit_groups <- function(fit, bandit, budget, level = 0.03) {
  fit <- check_fit(fit)
  bandit <- as_bandit(bandit, reading_for(fit))
  level <- check_between(level, "level")
  decided <- which(!is.na(fit$groups))
  if (length(decided) < 2) {
    fail("argument", "{.arg fit} has no groups to audit: its status is {quoted(fit$status)}.")
  }
  if (!is.null(bandit$categorical)) {
    fail("argument", "An audit compares means, so it cannot take {.arg categorical} tasks.")
  }
  experts <- locate(fit$experts[decided], bandit$experts, "fit$experts")
  tasks <- locate(fit$tasks, bandit$tasks, "fit$tasks")
  budget <- check_count(budget, "budget", 2 * length(decided), max_cells_read)
  if (allowed_mistakes(fit$mistakes, length(fit$groups)) > 0) {
    advise(c(
      "The audit tests every label as exact, so the {.arg mistakes} that {.arg fit} tolerates can
       fail it.",
      i = "Its {.field experts} then lists the likely ones."
    ))
  }

  deciding <- match(fit$task, fit$tasks, nomatch = 1L)
  others <- seq_along(tasks)[-deciding]
  chosen <- c(deciding, others[sample.int(length(others))])
  repeats <- !has_single_values(bandit)
  # The search gets a fifth of what is left once every expert has two draws.
  search <- if (repeats) {
    search_groups(fit, bandit, experts, tasks, (budget - 2 * length(decided)) %/% 5)
  }
  budget <- budget - sum(search$queries)
  cells <- open_cells(bandit, experts, tasks[chosen], budget / (1 + repeats))
  cell <- rep(seq_along(cells$row), if (repeats) audit_design(cells, budget) else 1)
  chosen <- chosen[seq_len(max(cells$column, 0))]
  values <- draw(bandit, experts[cells$row[cell]], tasks[chosen][cells$column[cell]])
  if (all(is.na(values))) {
    fail("data", "All {count_text(length(values))} answers were NA, so nothing could be tested.")
  }

  estimated <- fit$noise == "estimated"
  sigma <- if (!estimated && (repeats || !bandit$sigma_from_range)) fit$sigma[chosen]
  sample <- audit_sample(values, cell, cells, fit$groups[decided], sigma, estimated)
  new_audit(sample, fit$experts[decided], level, search, length(values) + sum(search$queries))
}

# Runs the sequential method's search for a further group. Returns its `queries` and, if it found
# two experts of one group who differ, their `rows` among `experts` and the `task`.
search_groups <- function(fit, bandit, experts, tasks, budget) {
  noise <- usable_noise(fit, bandit)
  if (is.null(noise) || length(tasks) < length(bandit$tasks) || budget < 2) {
    return(NULL)
  }
  bandit["sigma"] <- list(fit$sigma[order(tasks)])
  plan <- list(
    method = new_method("further_group", gap = deciding_gap(fit)),
    budget = budget,
    seed = new_seed(),
    noise = noise,
    bounds = if (noise == "bounded") bandit$bounds,
    missing = bandit$missing,
    labels = replace(rep(NA, length(bandit$experts)), experts, fit$groups[!is.na(fit$groups)])
  )
  with_run(bandit, plan, NULL, function(run, setup) {
    recorder <- if (is_paid(bandit)) new_recorder()
    if (!is.null(failure <- drive(run, setup, recorder))) {
      raise_failure(failure, if (is_paid(bandit)) answers_in(recorder$journal(), bandit))
    }
    report <- run_report(run)
    positions <- list(experts = seq_along(bandit$experts), tasks = bandit$tasks)
    found <- findings_as_checks(report$findings, positions)$further_group
    list(
      queries = report$queries,
      rows = match(found$experts, experts),
      task = found$task,
      level = report$tables$test$level
    )
  })
}

# The fit's kind of noise, as far as this bandit has what that needs.
usable_noise <- function(fit, bandit) {
  noise <- if (fit$noise == "bounded" && is.null(bandit$bounds)) "known" else fit$noise
  if (noise != "known" || !is.null(fit$sigma)) noise
}

# In units of the noise.
deciding_gap <- function(fit) {
  limits <- fit$limits[fit$limits$task == fit$task & !is.na(fit$limits$mean), ]
  scale <- if (fit$noise == "estimated") {
    max(limits$sigma, 0)
  } else {
    fit$sigma[match(fit$task, fit$tasks)]
  }
  gap <- if (NROW(limits) > 1) diff(range(limits$mean)) / scale
  if (isTRUE(gap > 0)) gap else 1
}

# The cells that can be asked, on as many of `tasks` as `most` cells cover. Each has its `row` among
# `experts` and its `column` among `tasks`.
open_cells <- function(bandit, experts, tasks, most) {
  record <- bandit$record
  listed <- if (is.null(record)) {
    rep(length(experts), length(tasks))
  } else {
    diff(record$task_start)[tasks]
  }
  covered <- seq_len(max(1, sum(cumsum(pmax(1, listed)) <= most)))
  row <- if (is.null(record)) {
    sequence(listed[covered])
  } else {
    places <- sequence(listed[covered], record$task_start[tasks[covered]] + 1L)
    match(record$expert[places] + 1L, experts)
  }
  take(list(row = row, column = rep(covered, listed[covered])), !is.na(row))
}

# Draws for each cell: the same number everywhere, and the rest on the first column.
audit_design <- function(cells, budget) {
  design <- rep(budget %/% max(1, length(cells$row)), length(cells$row))
  first <- which(cells$column == 1)
  design[first] <- design[first] +
    tabulate(rep_len(seq_along(first), budget - sum(design)), length(first))
  design
}

new_audit <- function(sample, experts, level, search, queries) {
  levels <- level *
    c(noise = 0.1, deciding_task = 0.1, other_tasks = 0.15, third_group = 0.5, experts = 0.15)
  spectral <- third_group_test(sample)
  found <- length(search$rows) > 0
  each <- expert_tests(sample)
  p_values <- c(
    sample$noise_p,
    deciding_task_test(sample),
    other_tasks_test(sample),
    # The two ways to find a further group share that test's level, one part to four.
    if (found) {
      min(spectral$p / 0.8, search$level / 0.2 * (1 - 1e-9), na.rm = TRUE)
    } else {
      min(1, spectral$p / 0.8)
    },
    min(1, length(experts) * each$own)
  )
  passed <- unname(p_values > levels)
  cut <- levels[["experts"]] / length(experts)
  reason <- rep(NA_character_, length(experts))
  if (isFALSE(passed[4])) {
    reason[c(
      if (isTRUE(spectral$p < levels[["third_group"]])) spectral$members,
      search$rows
    )] <- "may belong to a third group"
  }
  two <- max(sample$groups) <= 2
  reason[each$own <= cut] <- if (two) "fits neither group" else "fits no group"
  reason[each$own <= cut & each$other > 0.01] <- if (two) {
    "fits the other group"
  } else {
    "fits another group"
  }
  named <- which(!is.na(reason))
  structure(
    list(
      passed = all(passed, na.rm = TRUE),
      failed = names(levels)[passed %in% FALSE],
      tests = new_frame(
        test = names(levels),
        p_value = unname(p_values),
        level = unname(levels),
        passed = passed
      ),
      experts = new_frame(
        expert = experts[named],
        group = sample$groups[named],
        reason = reason[named]
      ),
      noise_ratio = sample$noise_ratio,
      further_group = if (found) list(experts = experts[search$rows], task = search$task),
      queries = as.double(queries)
    ),
    class = "banditclust_audit"
  )
}

#' @export
print.banditclust_audit <- function(x, ...) {
  say(
    "Audit on ",
    counted(x$queries, "query", "queries"),
    ": ",
    if (x$passed) "passed. No fault was found, which does not prove the model." else "failed."
  )
  findings <- c(
    noise = sprintf("The noise is larger than sigma (%.2f times, over all tasks).", x$noise_ratio),
    deciding_task = "Experts of one group differ on the deciding task.",
    other_tasks = "Experts of one group differ on other tasks.",
    third_group = "Their differences are those of a further group.",
    experts = "Some experts are far from their own group."
  )
  for (test in x$failed) {
    say("* ", findings[[test]])
  }
  for (reason in unique(x$experts$reason)) {
    named <- some(quoted(x$experts$expert[x$experts$reason == reason]), 12)
    say("* Experts who ", sub("^fits", "fit", reason), ": ", named, ".")
  }
  invisible(x)
}
