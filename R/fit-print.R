status_text <- function(fit, resumable = TRUE) {
  more <- bandit_traits(fit$source)$extender
  switch(
    fit$status,
    data_exhausted = "data_exhausted (missing cells left experts undecided)",
    budget_spent = paste0("budget_spent", if (resumable) paste0(" (", more, " can go on)")),
    no_split = paste(
      "no_split (the budget ended before any two experts were shown to differ,",
      "which does not prove that there is one group)"
    ),
    fit$status
  )
}

groups_text <- function(groups) {
  sizes <- tabulate(groups, 2)
  undecided <- sum(is.na(groups))
  paste0(
    count_text(sizes[1]),
    " and ",
    count_text(sizes[2]),
    if (undecided > 0) paste0(", with ", count_text(undecided), " undecided")
  )
}

#' @export
print.banditclust_fit <- function(x, ...) {
  traits <- method_traits(x$method)
  say(
    "Fit of ",
    counted(length(x$experts), "expert"),
    " on ",
    counted(length(x$tasks), "task"),
    ": ",
    traits$title
  )
  say("Status: ", status_text(x, resumable = is.null(traits$script)))
  say("Groups: ", groups_text(x$groups))
  if (!is.na(x$task)) {
    say(traits$task_title, ": ", encodeString(id_text(x$task)))
  }
  say("Queries: ", count_text(x$queries), " in ", counted(x$rounds, "round"))
  if (x$guaranteed) {
    say("Guarantee: the chance of any wrong label is at most ", format(x$delta), ".")
  } else {
    say("No guarantee: ", paste(x$caveats, collapse = " "))
  }
  invisible(x)
}

#' @rdname banditclust_fit
#' @export
summary.banditclust_fit <- function(object, ...) {
  busiest <- utils::head(order(-object$queries_by_task), min(5, sum(object$queries_by_task > 0)))
  tables <- list(
    steps = new_frame(
      step = names(object$queries_by_step),
      queries = unname(object$queries_by_step),
      share = unname(object$queries_by_step) / max(1, object$queries)
    ),
    busiest_tasks = new_frame(
      task = object$tasks[busiest],
      queries = unname(object$queries_by_task[busiest])
    ),
    limits = object$limits,
    best_tasks = utils::head(object$task_ranking, 5)
  )
  structure(c(list(fit = object), tables), class = "banditclust_fit_summary")
}

#' @export
print.banditclust_fit_summary <- function(x, ...) {
  print(x$fit)
  if (!anyNA(x$fit$representatives)) {
    say(
      "Representatives: ",
      paste(encodeString(id_text(x$fit$representatives)), collapse = " and ")
    )
  }
  titles <- c(
    steps = "Queries by step",
    busiest_tasks = "Most queried tasks",
    limits = "Group means, with confidence limits",
    best_tasks = "Best tasks"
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
