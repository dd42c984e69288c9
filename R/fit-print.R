status_text <- function(fit, resumable = TRUE) {
  more <- bandit_traits(fit$source)$extender
  short <- c(
    if (isTRUE(fit$budget > 1.01 * fit$cost)) "the rest is too little for another step",
    if (resumable) paste(more, "can go on, with an extra_budget")
  )
  switch(
    fit$status,
    data_exhausted = if (length(fit$between) > 0) {
      "data_exhausted (experts between the groups are undecided)"
    } else if (!is.null(fit$between) && !is.null(method_traits(fit$method)$per_expert)) {
      "data_exhausted (missing cells or the cap on each expert's queries left experts undecided)"
    } else if (length(fit$checks$misfits) > 0) {
      "data_exhausted (experts who fit no group are undecided)"
    } else {
      "data_exhausted (missing cells left experts undecided)"
    },
    budget_spent = if (length(short) > 0) {
      sprintf("budget_spent (%s)", paste(short, collapse = "; "))
    } else {
      "budget_spent"
    },
    faulty_references = "faulty_references (nobody can be judged by them, so the run stopped)",
    rounds_spent = paste0("rounds_spent (", more_rounds_text(fit), ")"),
    outage = paste0("outage (no query was answered)", if (resumable) paste(";", more, "can go on")),
    no_split = paste0(
      "no_split (the run ended before the groups were shown to differ, ",
      "which does not prove that there is one group",
      if (resumable) paste0("; ", more, " can go on, with an extra_budget"),
      ")"
    ),
    fit$status
  )
}

groups_text <- function(fit) {
  unlabelled <- table(factor(verdicts(fit), c("undecided", "unlike all", "mixed")))
  others <- paste(count_text(unlabelled), names(unlabelled))
  if (length(fit$between) > 0) {
    others[1] <- sprintf("%s (%s between groups)", others[1], count_text(length(fit$between)))
  }
  sizes <- group_sizes(fit$groups, fit$k_range[1])
  names <- fit$group_names[seq_along(sizes)]
  groups <- paste0(count_text(sizes), ifelse(is.na(names), "", paste0(" ", quoted(names))))
  paste0(
    if (any(sizes > 0)) in_words(groups) else "none",
    if (anyNA(fit$groups)) paste(", with", in_words(others[unlabelled > 0])),
    if (!all(is.na(names))) ". The names are taken on trust."
  )
}

#' @export
print.banditclust_fit <- function(x, ...) {
  x <- check_fit(x)
  traits <- method_traits(x$method)
  sizes <- paste(counted(length(x$experts), "expert"), "on", counted(length(x$tasks), "task"))
  say("Fit of ", sizes, ": ", traits$title)
  say("Status: ", status_text(x, resumable = is.null(traits$script)))
  say("Groups: ", groups_text(x))
  lapply(traits$claim$count_note(x), say)
  if (!is.na(x$task)) {
    say(traits$task_title, ": ", encodeString(id_text(x$task)))
  }
  cost <- if (!is.null(x$prices)) paste(". Cost:", amount_text(x$cost))
  say("Queries: ", count_text(x$queries), " in ", counted(x$rounds, "round"), cost)
  lapply(c(lost_text(x), traits$notes(x), traits$remarks(x)), say)
  if (x$guaranteed) {
    lapply(traits$claim$statement(x), say)
  } else {
    say("No guarantee: ", paste(x$caveats, collapse = " "))
  }
  lapply(failures_text(x), say)
  if (isTRUE(x$checks$constant)) {
    say(constant_note)
  }
  invisible(x)
}

failures_text <- function(fit) {
  if (fit$failed == 0) {
    return(NULL)
  }
  failed <- fit$failed_by_expert
  asked <- fit$queries_by_expert
  worst <- utils::head(order(-failed * failed / pmax(1, asked)), sum(failed > 0))
  shown <- sprintf(
    "%s of %s to %s",
    count_text(failed[worst]),
    count_text(asked[worst]),
    quoted(names(failed)[worst])
  )
  has_ended <- !fit$status %in% c("in_progress", "outage")
  c(
    paste0(counted(fit$failed, "query", "queries"), " failed: ", some(shown), "."),
    if (method_traits(fit$method)$claim$fresh) {
      "If failing depends on the answer, the groups are those of the answers that came."
    },
    if (has_ended && !is.null(fit$resume) && any(failed > 0 & verdicts(fit) == "undecided")) {
      paste(bandit_traits(fit$source)$extender, "asks the undecided again, with any extra_budget.")
    }
  )
}

#' @rdname banditclust_fit
#' @export
summary.banditclust_fit <- function(object, ...) {
  object <- check_fit(object)
  busiest <- utils::head(order(-cost_by_task(object)), min(5, sum(object$queries_by_task > 0)))
  tables <- list(
    steps = new_frame(
      step = names(object$queries_by_step),
      queries = unname(object$queries_by_step),
      cost = if (!is.null(object$prices)) unname(object$cost_by_step),
      share = unname(object$cost_by_step) / max(price_unit(object$prices), object$cost)
    ),
    busiest_tasks = new_frame(
      task = object$tasks[busiest],
      queries = unname(object$queries_by_task[busiest]),
      cost = if (!is.null(object$prices)) unname(cost_by_task(object)[busiest])
    ),
    limits = object$limits,
    separating_tasks = if (!is.null(object$limits) && object$k > 2) separating_tasks(object),
    k_table = if (NROW(object$k_table) > 1) object$k_table,
    best_tasks = utils::head(object$task_ranking, 5),
    profiles = profile_table(object$profiles, 5)
  )
  structure(c(list(fit = object), tables), class = "banditclust_fit_summary")
}

# A categorical task's mean is the share of one option.
profile_names <- function(profiles) {
  if (is.null(profiles$option)) {
    return(profiles$task)
  }
  paste0(id_text(profiles$task), ifelse(is.na(profiles$option), "", paste(" =", profiles$option)))
}

# The first `tasks` of a fit's profiles, with a column for each group.
profile_table <- function(profiles, tasks) {
  if (NROW(profiles) == 0) {
    return(NULL)
  }
  profiles$task <- profile_names(profiles)
  shown <- utils::head(unique(profiles$task), tasks)
  means <- lapply(split(profiles, profiles$group), function(own) own$mean[match(shown, own$task)])
  do.call(new_frame, c(list(task = shown), stats::setNames(means, paste0("group_", names(means)))))
}

#' @export
print.banditclust_fit_summary <- function(x, ...) {
  print(x$fit)
  if (!anyNA(x$fit$representatives)) {
    say(
      "Representatives: ",
      in_words(encodeString(id_text(x$fit$representatives)))
    )
  }
  titles <- c(
    steps = "Queries by step",
    busiest_tasks = if (is.null(x$fit$prices)) "Most queried tasks" else "Tasks that cost most",
    limits = "Group means, with confidence limits",
    separating_tasks = "Tasks that tell groups apart",
    k_table = "Evidence for each number of groups",
    best_tasks = "Best tasks",
    profiles = "Group means on the tasks that matter most"
  )
  for (table in names(titles)) {
    if (NROW(x[[table]]) == 0) {
      next
    }
    cat("\n", titles[[table]], ":\n", sep = "")
    print(x[[table]], digits = 3, row.names = FALSE)
  }
  invisible(x)
}
