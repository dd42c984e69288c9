#' @export
print.banditclust_audit <- function(x, ...) {
  audit <- check_audit(x)
  verdict <- switch(
    audit$status,
    passed = "passed. Nobody was found to have moved.",
    inconclusive = "inconclusive. Nobody is named, but not everyone is clear.",
    failed = if (
      length(setdiff(audit$failed, "experts")) > 0 || audit$audits %in% audit$moved$audit
    ) {
      "failed."
    } else {
      "failed, since an earlier audit named someone. Nobody new is named."
    }
  )
  number <- if (audit$audits > 1) paste0(" ", count_text(audit$audits), ",")
  cost <- if (!is.null(audit$series$prices)) paste(" that cost", amount_text(audit$cost))
  say("Audit", number, " on ", counted(audit$queries, "query", "queries"), cost, ": ", verdict)
  groups <- audit$group_names
  groups <- ifelse(is.na(groups), paste("group", seq_along(groups)), quoted(groups))
  lines <- c(
    moves_text(audit, groups),
    note_on("No answer, or always the same, came from %s.", audit$dead),
    if (nrow(audit$moved) > 0) {
      "The named are asked no more. Once they are mended, fit again and begin a new series."
    },
    model_tests_text(audit),
    open_cases_text(audit),
    unwatched_text(audit),
    reach_text(audit, groups)
  )
  for (line in lines) {
    say("* ", line)
  }
  invisible(x)
}

moves_text <- function(audit, groups) {
  moved <- audit$moved
  to <- ifelse(is.na(moved$to), "no group", groups[moved$to])
  when <- if (audit$audits > 1) sprintf(" (named in audit %s)", count_text(moved$audit)) else ""
  experts <- sprintf("%s%s", quoted(id_text(moved$expert)), when)
  moves <- split(experts, sprintf("from %s to %s", groups[moved$from], to))
  references <- audit$series$experts[audit$series$tables$references$expert]
  c(
    sprintf("Moved %s: %s.", names(moves), vapply(moves, some, "", 12)),
    note_on(
      "Since reference %s has moved, its group is compared only with the answers kept so far.",
      intersect(moved$expert, references)
    )
  )
}

model_tests_text <- function(audit) {
  findings <- c(
    noise = sprintf(
      "The noise is larger than sigma (%.2f times, over all tasks).",
      audit$noise_ratio
    ),
    deciding_task = "Experts of one group differ on the deciding task.",
    other_tasks = "Experts of one group differ on other tasks.",
    third_group = sprintf(
      "Experts %s are of one group, but differ.",
      paste(quoted(id_text(audit$further_group$experts)), collapse = " and ")
    )
  )
  findings[intersect(audit$failed, names(findings))]
}

open_cases_text <- function(audit) {
  experts <- tidy.banditclust_audit(audit)
  with_verdict <- function(verdict) experts$expert[experts$verdict == verdict]
  doubtful <- with_verdict("suspect")
  is_changed <- experts$verdict %in% c("suspect", "moved") & experts$audit == audit$audits
  is_failing <- experts$verdict == "untested" & experts$failed > experts$queries / 5
  references <- audit$series$experts[audit$series$tables$references$expert]
  c(
    note_on(
      "Suspect, but not proved to have moved: %s. The next audit goes on with that.",
      doubtful
    ),
    note_on(
      "Reference %s is among them, so the model itself may have changed.",
      intersect(doubtful, references)
    ),
    if (sum(is_changed) > max(2, nrow(experts) / 2)) {
      "Most experts seem to have changed at once. Check that each task has its old prompt."
    },
    note_on("Too many queries failed to test %s.", experts$expert[is_failing]),
    note_on(
      "Too few answers to test %s. Give a larger budget.",
      setdiff(with_verdict("untested"), experts$expert[is_failing])
    )
  )
}

unwatched_text <- function(audit) {
  series <- audit$series
  c(
    note_on(
      "Not as claimed, and so watched as members of the group that the fit put them in: %s.",
      series$experts[series$misclaimed]
    ),
    note_on("Not watched, for want of a label in the fit: %s.", series$experts[series$unlabelled]),
    note_on("Not watched, since the fit lacks them: %s.", audit$unwatched$new),
    note_on("Not watched, since the bandit lacks them: %s.", audit$unwatched$gone)
  )
}

# What the audit could have seen.
reach_text <- function(audit, groups) {
  has_tolerance <- !is.na(audit$tolerance)
  tolerances <- audit$tolerance[has_tolerance]
  unseen <- glance.banditclust_audit(audit)$unseen
  experts <- tidy.banditclust_audit(audit)
  least_known <- experts$expert[experts$verdict == "clear" & experts$excess_high %in% unseen][1]
  rivals <- tabulate(audit$contrasts$group[!is.na(audit$contrasts$rival)], length(groups))
  blind <- groups[rivals < length(groups) - 1]
  c(
    if (all(has_tolerance) && length(unique(tolerances)) == 1) {
      sprintf("The tolerance is %s.", format(tolerances[1]))
    } else if (any(has_tolerance)) {
      sprintf("The tolerance is %s.", some(paste(tolerances, "for", groups[has_tolerance])))
    },
    if (!is.na(unseen)) {
      sprintf(
        paste(
          "By this audit alone, up to about %s of a clear expert's answers could still differ from",
          "what its model would say. That limit is of %s, and tidy() has each expert's."
        ),
        percent_text(max(1, ceiling(100 * unseen)) / 100),
        quoted(id_text(least_known))
      )
    },
    if (!all(has_tolerance)) {
      sprintf(
        "With no tolerance, only a move toward another group or a broken expert can be seen in %s.",
        if (any(has_tolerance)) some(groups[!has_tolerance]) else "these answers"
      )
    },
    if (length(blind <- intersect(blind, groups[!has_tolerance])) > 0) {
      sprintf("Too few tasks are known to show every move from %s.", some(blind))
    }
  )
}
