status_meanings <- c(
  budget_spent = "The budget ran out.",
  rounds_spent = "The run used all its rounds before every expert was labelled.",
  data_exhausted = "The run has asked all that could help, and some experts have no label.",
  no_split = paste(
    "The run ended before the groups were shown to differ,",
    "which does not prove that there is one group."
  ),
  faulty_references = "Nobody can be judged by these references, so the run stopped.",
  outage = "No query was being answered, so the run stopped.",
  in_progress = "The run has not ended.",
  undecided = "The method left some experts without a label."
)

status_text <- function(fit) {
  meaning <- status_meanings[fit$status]
  if (fit$status == "budget_spent" && isTRUE(fit$budget > 1.01 * fit$cost)) {
    meaning <- "The rest of the budget is too little for another step."
  }
  if (is.na(meaning)) fit$status else paste0(fit$status, ". ", meaning)
}

# So many experts are named in a print. With more, it says where to find them.
most_named <- 8

# Who has no label, and why. Under a tolerance the method's own notes say who is unlike all.
unlabelled_notes <- function(fit) {
  verdict <- verdicts(fit)
  is_between <- fit$experts %in% fit$between & verdict == "undecided"
  named <- function(is, one, many) {
    ids <- quoted(id_text(fit$experts[is]))
    if (length(ids) > 0 && length(ids) <= most_named) {
      paste(in_words(ids), if (length(ids) == 1) one else many)
    }
  }
  has_own_notes <- method_traits(fit$method)$claim$proves_unlike
  c(
    named(
      is_between & !has_own_notes,
      "lies between the groups, and so has no label.",
      "lie between the groups, and so have no label."
    ),
    named(
      verdict == "unlike all" & !has_own_notes,
      "is unlike every group, and so has no label.",
      "are unlike every group, and so have no label."
    ),
    named(
      verdict == "undecided" & (!is_between | has_own_notes) & is.null(fit$claimed),
      "is undecided.",
      "are undecided."
    ),
    if (fit$status == "data_exhausted" && any(verdict == "undecided" & !is_between)) {
      paste0(
        "The undecided lack answers, because cells are missing",
        if (!is.null(method_traits(fit$method)$per_expert)) " or they have reached their cap",
        "."
      )
    },
    if (any(verdict != "labelled" & !is.na(fit$guess)) && !has_own_notes) {
      "For an expert with no label, `guess` in tidy() has the likeliest group."
    }
  )
}

next_step_text <- function(fit) {
  traits <- method_traits(fit$method)
  if (!fit$status %in% setdiff(stopped_short, "in_progress") || !can_forecast_rest(fit)) {
    return(NULL)
  }
  extender <- bandit_traits(fit$source)$extender
  if (fit$status == "outage") {
    return(paste("Next: once the source answers again,", extender, "goes on from here."))
  }
  if (!traits$has_own_end(fit)) {
    return(paste("Next: if you want surer labels, give", extender, "an extra_budget."))
  }
  rest <- rest_of(fit)
  outlook <- if (!rest$knows_groups) {
    "nothing shows yet how far the groups differ, so try about %s."
  } else if (rest$extra > price_unit(fit$prices)) {
    "about %s should finish it."
  } else {
    "the rest of the budget should finish it, and %s gives the run a fresh start."
  }
  arguments <- sprintf(
    "(%s, extra_budget = %s)",
    bandit_traits(fit$source)$extended,
    format(rest$extra, scientific = FALSE, decimal.mark = ".")
  )
  paste0(
    "Next: ",
    sprintf(outlook, more_text(rest$extra, fit$prices)),
    " Call ",
    sub("()", arguments, extender, fixed = TRUE),
    "."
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
    if (!all(is.na(names))) {
      ". The names are taken on trust, and the counts include the experts who were given them."
    }
  )
}

#' @export
print.banditclust_fit <- function(x, ...) {
  x <- check_fit(x)
  traits <- method_traits(x$method)
  sizes <- paste(counted(length(x$experts), "expert"), "on", counted(length(x$tasks), "task"))
  say("Fit of ", sizes, ": ", traits$title)
  say("Status: ", status_text(x))
  say("Groups: ", groups_text(x))
  lapply(c(traits$claim$count_note(x), unlabelled_notes(x)), say)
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
  lapply(next_step_text(x), say)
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
