# What must hold after every event of a history.

keep_rule <- function(rule, holds) if (!isTRUE(holds)) stop(rule, call. = FALSE)

check_rules <- function(world) {
  fit <- world_fit(world)
  keep_rule("The claim is true.", is_claim_true(fit, world))
  keep_rule("The budget is kept.", fit$cost <= fit$budget)
  keep_rule(
    "Each expert's cap is kept.",
    max(fit$queries_by_expert) <= world$job$per_expert %||% Inf
  )
  keep_rule("The cap on rounds is kept.", rounds_counted(fit, world) <= world$job$rounds %||% Inf)
  keep_rule("The fit can be shown.", nzchar(printed(fit)) && sum(tidy(fit)$failed) == fit$failed)
  if (!is.null(fit$journal)) check_answers_kept(fit, world)
}

# Labels are judged whether or not a check has withheld the guarantee.
is_claim_true <- function(fit, world) {
  places <- expert_numbers(fit$experts)
  means <- world$means[places, , drop = FALSE]
  if (world$job$method == "nearest") {
    return(length(false_verdicts(numbered(fit), means, world$job$answers == "options")) == 0)
  }
  if (world$job$method == "batched") {
    return(
      all(is.na(fit$groups)) || cores_claim_holds(fit, world$whole_means[places, , drop = FALSE])
    )
  }
  world$job$method != "sequential" || no_wrong_label(fit, list(groups = world$truth[places]))
}

# Those since the last renewal. A round with no answer does not count under "retry", and nor does
# the one that follows two such rounds, which may have only controls.
rounds_counted <- function(fit, world) {
  if (is.null(fit$journal)) {
    return(fit$rounds - world$renewed)
  }
  is_silent <- vapply(fit$journal$log, function(round) all(is.na(round$value)), NA)
  is_silent[world$silent] <- TRUE
  follows <- function(lag) c(logical(lag), is_silent)[seq_along(is_silent)]
  counts <- !is_silent & !(follows(1) & follows(2))
  sum(counts[seq_along(counts) > if (isTRUE(world$is_renewed_live)) world$renewed else 0])
}

check_answers_kept <- function(fit, world) {
  answers <- raw_answers(fit)
  answers$expert <- expert_numbers(answers$expert)
  answered <- function(x) {
    x <- x[!is.na(x$value), ]
    sort(paste(x$expert, x$task, x$value))
  }
  keep_rule("No answer is lost.", identical(answered(answers), answered(world$given)))
  if (world$job$source == "function") {
    keep_rule("Every query is counted.", fit$queries == nrow(world$given))
  }
  settings <- world$job$settings
  most <- if (world$job$method == "nearest") {
    1 + length(settings$tolerance)
  } else {
    settings$repeats %||% Inf
  }
  cells <- paste(answers$expert, answers$task)[!is.na(answers$value)]
  keep_rule("No cell is paid for too often.", max(0, table(cells)) <= most)
}

# Once nothing fails and the budget is ample, whoever is still undecided has been asked again.
check_taken_up <- function(world, before) {
  job <- world$job
  has_excuse <- !is.null(job$per_expert) || isTRUE(world$has_dropped) || anyNA(world$means)
  if (has_excuse || job$method == "sequential" && !is.null(before$added)) {
    return()
  }
  fit <- world_fit(world)
  if (fit$status == "faulty_references") {
    return()
  }
  is_left <- tidy(fit)$verdict == "undecided" & fit$queries_by_expert == before$queries_by_expert
  if (job$method == "nearest") {
    # A tie stays open once every cell is read. Without groups there is nothing to ask about.
    given <- world$given[!is.na(world$given$value), ]
    read <- tabulate(given$expert, world$size)[expert_numbers(fit$experts)]
    logged <- (seq_along(read) <= job$experts) * isTRUE(job$history) * ceiling(job$tasks / 3)
    is_read <- logged + pmax(read, fit$queries_by_expert - fit$failed_by_expert) >= job$tasks
    is_left <- is_left & !is_read & nrow(fit$exemplars) > 0
  }
  keep_rule("More budget takes up the undecided.", !any(is_left) || fit$queries > before$queries)
}

# Nothing has changed since the fit, so an audit may name only those whose calls fail, or whom a
# method with no exact claim has left near another group.
check_audit_rules <- function(world, fit, audit, budget, asked) {
  keep_rule("An audit keeps its budget.", audit$cost <= budget)
  keep_rule("An audit counts every query.", is.null(asked) || audit$queries == asked)
  experts <- tidy(audit)
  keep_rule(
    "An audit can be shown.",
    nzchar(printed(audit)) && glance(audit)$moved == nrow(audit$moved)
  )
  has_answered <- experts$queries > experts$failed
  keep_rule("An audit passes only those who answered.", !audit$passed || all(has_answered))
  named <- expert_numbers(audit$moved$expert)
  is_plain <- vapply(
    named,
    function(expert) identical(world$means[expert, ], world$means[world$truth[expert], ]),
    NA
  )
  has_failed <- audit$moved$expert %in% audit$history$expert[audit$history$failed > 0]
  is_sound <- fit$guaranteed &&
    no_wrong_label(fit, list(groups = world$truth[expert_numbers(fit$experts)]))
  is_standard_plain <- world$job$method != "nearest" ||
    all(expert_numbers(fit$exemplars$expert) <= 2 * world$job$k)
  keep_rule(
    "An audit names no true member.",
    !is_sound || !is_standard_plain || !any(is_plain & !has_failed)
  )
}
