# What a fit says of its guarantee.

# Adds what the bandit knows to the method's own checks. No method sees it.
check_model <- function(fit, report, setup) {
  checks <- setup$traits$checks(fit, report)
  if (setup$traits$claim == "exact") {
    # With a range, labels are given for the number of groups found.
    assumed <- if (sum(!is.na(fit$groups)) > fit$k) max(fit$k, setup$k[1]) else setup$k[2]
    checks$true_groups <- bandit_traits(fit$source)$groups_beyond(setup$bandit, assumed)
  }
  if (is.null(fit$journal)) checks else check_answers_seen(checks, fit, report, setup)
}

# Adds what only single answers can show.
check_answers_seen <- function(checks, fit, report, setup) {
  if (setup$traits$guarantee && setup$traits$fresh) {
    size <- lengths(fit[c("experts", "tasks")])
    replayed <- find_replays(fit$journal, size[1], size[2], setup$bandit$chunk_size %||% Inf)
    checks$replayed <- if (!is.null(replayed)) fit$experts[replayed]
  }
  if (setup$traits$needs_varying) {
    checks$fixed <- are_answers_fixed(fit$journal, replace(fit$guess, is.na(fit$guess), 0L))
  }
  if (setup$noise == "estimated") {
    used <- report$tables$limits$task %||% utils::head(order(-report$by_task), 10)
    found <- not_gaussian(fit$journal, fit$groups, used)
    checks[names(found)] <- lapply(found, function(tasks) fit$tasks[tasks])
  }
  checks
}

# What the `earlier` part of a run found still stands.
with_findings <- function(checks, earlier) {
  if (is.null(earlier)) {
    return(checks)
  }
  for (name in intersect(c("noisy", "experts_differ", "drifted"), names(earlier))) {
    checks[[name]] <- isTRUE(checks[[name]]) || earlier[[name]]
  }
  for (name in intersect(c("misfits", "ties", "tails"), names(earlier))) {
    checks[[name]] <- union(earlier[[name]], checks[[name]])
  }
  if (!is.null(earlier$further_group)) {
    checks$further_group <- earlier$further_group
  }
  checks
}

check_outcome <- function(notes, begun, whole) {
  if (length(notes) > 0) {
    "failed"
  } else if (!begun) {
    "skipped"
  } else if (whole) {
    "passed"
  } else {
    "cut short"
  }
}

# Such a fit does not say, but its accounts show whether the budget had room for the check.
check_outcome_before_format_5 <- function(fit) {
  spent <- fit$checks$queries %||% 0
  labelling <- fit$queries - spent
  had_room <- fit$budget - labelling >= floor((fit$method$verify %||% 0.3) * labelling)
  ended <- fit$status != "in_progress"
  mixture <- !is.null(fit$checks$one_group)
  begun <- spent > 0 || mixture && ended
  check_outcome(misfit_notes(fit$checks), begun, ended && (mixture || had_room))
}

# A claim that holds on any means is not contradicted by a misfit.
failure_notes <- function(fit) {
  holds <- !is.null(method_traits(fit$method)$statement)
  misfit_notes(replace(fit$checks, "misfits", list(if (!holds) fit$checks$misfits)))
}

misfit_notes <- function(checks) {
  further <- checks$further_group
  c(
    note_on(
      "Answers of expert %s are replayed, as from a cache: a cell repeats its earlier ones.",
      checks$replayed
    ),
    if (isTRUE(checks$fixed)) "A cell that is asked again gives the same answer, or nearly always.",
    if (isTRUE(checks$noisy)) {
      sprintf(
        "Repeated draws vary more than sigma allows (over all tasks, %.2f times sigma).",
        checks$noise_ratio
      )
    },
    note_on("Repeated answers are often tied on task %s, so they are not Gaussian.", checks$ties),
    note_on("The answers have heavy or lopsided tails on task %s.", checks$tails),
    if (length(checks$misfits) > 0) {
      sprintf("Some experts fit no group: %s.", some(quoted(checks$misfits)))
    },
    if (!is.null(checks$true_groups)) {
      sprintf("The simulation's means form %s groups.", count_text(checks$true_groups))
    },
    if (isTRUE(checks$experts_differ)) {
      "Experts with the same label differ on the task that labelled them."
    },
    if (!is.null(further)) {
      sprintf(
        "Experts %s have the same label, but differ on task %s.",
        in_words(quoted(id_text(further$experts))),
        quoted(id_text(further$task))
      )
    },
    if (isTRUE(checks$drifted)) "A group's mean has drifted since it was measured.",
    if (isTRUE(checks$one_group)) "The groups predict the answers no better than one group does.",
    if (isTRUE(checks$continuum)) {
      "The experts do not thin out between the groups, which may be slices of a continuum."
    }
  )
}

note_on <- function(note, ids) {
  if (length(ids) > 0) sprintf(note, some(quoted(id_text(ids))))
}

constant_note <- "Repeated answers never varied, so asking a cell again may add nothing."

caveats <- function(fit, traits, notes) {
  source <- if (traits$fresh) bandit_traits(fit$source)$caveat
  # A claim about no label would be true, and mislead.
  is_empty <- !is.null(traits$statement) &&
    all(is.na(fit$groups)) &&
    (traits$claim != "match" || length(fit$checks$misfits) == 0)
  as.character(c(
    if (traits$guarantee) source else traits$caveat,
    notes,
    if (is_empty) "No label is proved."
  ))
}

# What to do about each kind of finding, as cli's bullets.
remedies <- function(fit) {
  checks <- fit$checks
  if (isTRUE(checks$fixed)) {
    return(c(i = "{.fn method_nearest} has a guarantee for such answers."))
  }
  if (any(checks$one_group, checks$continuum)) {
    return(c(i = "Do not rely on any label or its confidence. More queries may show groups."))
  }
  if (!method_traits(fit$method)$guarantee) {
    return(c(i = "They have no label; {.field guess} has the nearest group."))
  }
  if (length(checks$replayed) > 0) {
    return(c(i = "Turn the cache off, or put a count of all a cell's queries so far in its key."))
  }
  model_remedies(fit, checks)
}

model_remedies <- function(fit, checks) {
  strays <- checks[c("misfits", "true_groups", "further_group")]
  unequal <- any(lengths(strays) > 0, checks$experts_differ)
  larger <- if (fit$k < max_groups) {
    sprintf("%d:%d", max(fit$k, 2) + 1, min(max_groups, 2 * fit$k + 4))
  }
  c(
    i = if (isTRUE(checks$noisy)) "Give a larger {.arg sigma}.",
    i = if (length(checks$ties) > 0) ties_remedy,
    i = if (length(checks$tails) > 0) {
      "Transform the answers, as by logarithms, or cap them and give {.arg bounds}."
    },
    i = if (unequal) {
      sprintf("If there are more groups, give a larger {.arg k}, such as {.code k = %s}.", larger)
    },
    i = if (unequal || isTRUE(checks$constant)) {
      "If experts vary within a group, use {.fn method_batched}, or {.fn method_mixture} with no
       guarantee."
    },
    i = if (isTRUE(checks$drifted)) {
      "If the answers changed during the run, run it again once they are stable."
    },
    i = if (method_traits(fit$method)$claim == "exact") {
      "{.fn audit_groups} tests the assumptions on more queries."
    }
  )
}

lost_text <- function(fit) {
  if (fit$lost_cells == 0) {
    return(NULL)
  }
  lost <- counted(fit$lost_cells, "cell was", "cells were")
  if (fit$missing == "retry") {
    paste(lost, "closed after failing round after round.")
  } else {
    paste(
      lost,
      "closed by NA. If NA means a failed query, such as a timeout, give missing = \"retry\"."
    )
  }
}

warn_of_misfit <- function(fit) {
  notes <- if (fit$checked == "failed") failure_notes(fit)
  # A table with one value a cell has drawn that advice already.
  constant <- if (isTRUE(fit$checks$constant) && bandit_traits(fit$source)$paid) constant_note
  if (length(notes) > 0) {
    notes <- c(notes, constant)
    bullets <- stats::setNames(sprintf("{notes[%d]}", seq_along(notes)), rep("x", length(notes)))
    shapeless <- any(fit$checks$one_group, fit$checks$continuum)
    headline <- if (method_traits(fit$method)$guarantee && !shapeless) {
      "The data contradict the model, so the guarantee does not apply."
    } else if (!shapeless) {
      "The groups do not suit everyone."
    } else {
      "The data do not bear out these groups."
    }
    caution(headline, bullets, remedies(fit), kind = "model")
  } else if (!is.null(constant)) {
    advise("!" = constant, i = "{.fn method_nearest} is made for answers that do not change.")
  }
  warn_of_misnamed(fit)
  if (fit$status == "outage") {
    caution(
      "The last round got no answer at all.",
      i = "{bandit_traits(fit$source)$extender} goes on from here, with any extra_budget.",
      kind = "outage"
    )
  }
  if (
    fit$status %in%
      c("data_exhausted", "budget_spent", "rounds_spent", "no_split") &&
      fit$lost_cells > 0
  ) {
    advise("{lost_text(fit)}")
  }
  fit
}
