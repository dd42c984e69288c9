# The nearest method's lines in the print of a fit.

nearest_notes <- function(fit) {
  c(verdict_notes(fit), excess_note(fit), wanting_note(fit), stalled_note(fit))
}

wanting_note <- function(fit) {
  if (length(fit$wanting) > 0) {
    paste0(
      "Too many answers are missing for a verdict on ",
      some(quoted(id_text(fit$wanting))),
      "."
    )
  }
}

stalled_note <- function(fit) {
  if (length(fit$stalled) == 0) {
    return(NULL)
  }
  places <- match(fit$stalled, fit$experts)
  remedy <- if (!is.null(fit$journal) && any(places <= last_with_holes(fit))) {
    "Their rows came from a table with holes, so a function cannot stand for them."
  } else if (any(places <= (fit$resume$absent %||% 0))) {
    "The bandit lacks them. resume_clustering() can go on with one that has all the experts."
  } else if (any(fit$queries_by_expert[places] >= (fit$method$per_expert %||% Inf))) {
    "They have reached the cap on each expert's queries."
  } else if (fit$missing == "retry") {
    "If their NA means that there is no answer, give missing = \"close\"."
  }
  paste(
    sprintf(
      "Some experts are undecided because answers are lacking from the exemplars (%s).",
      some(quoted(id_text(fit$stalled)))
    ),
    remedy
  )
}

excess_note <- function(fit) {
  pairs <- fit$group_excess
  if (nrow(pairs) == 0) {
    return(NULL)
  }
  pairs <- pairs[order(pairs$excess), ]
  pairs <- pairs[
    !duplicated(row_key(pmin(pairs$group, pairs$from), pmax(pairs$group, pairs$from))),
  ]
  names <- ifelse(is.na(fit$group_names), seq_len(fit$k), quoted(fit$group_names))
  low <- pmin(pairs$group, pairs$from)
  high <- pmax(pairs$group, pairs$from)
  shown <- sprintf("%.2g between groups %s and %s", pairs$excess, names[low], names[high])
  paste0(
    "Each group is defined by ",
    if (anyNA(fit$group_names)) "a few central members, its exemplars" else "its references",
    ". Their excess, which is how much more they differ from another group's than from each ",
    "other, is about ",
    some(shown),
    ", on a scale from 0 to 1."
  )
}

nearest_statement <- function(fit) {
  method <- fit$method
  nearest <- if (method$margin > 0) {
    sprintf(
      "at least %s%% of the way from any other group's average exemplar to its own group's",
      50 - 100 * method$margin
    )
  } else {
    "nearest to the average of its own group's exemplars"
  }
  tasks <- counted(length(fit$tasks), "task")
  tolerance <- method$tolerance
  matches <- if (isTRUE(fit$absolute_tolerance)) {
    sprintf("within a mean excess distance of %s from the exemplars", format(tolerance))
  }
  claim <- if (is.null(tolerance) || fit$absolute_tolerance) {
    sprintf(
      "Guarantee: had all %s been asked of everyone, each expert with a label would be %s.",
      tasks,
      paste(c(if (fit$k > 1) nearest, matches), collapse = ", and ")
    )
  } else {
    sprintf(
      paste(
        "Guarantee: over all %s, each expert with a label agrees with its group's %s at least %s",
        "as often as they agree with each other. An expert who is unlike all falls short of that",
        "for every group."
      ),
      tasks,
      if (anyNA(fit$group_names)) "exemplars" else "references",
      percent_text(1 - tolerance)
    )
  }
  paste(
    claim,
    sprintf(
      "The chance that this is false of %s is at most %s.",
      if (fit$mistakes == 0) "any" else too_many_text(fit),
      format(fit$delta)
    ),
    "It assumes only that no answer depends on what is asked, or when."
  )
}
