# What a fit says of its guarantee.

# Adds what the bandit knows to the method's own checks. No method sees it.
check_model <- function(fit, report, setup) {
  checks <- setup$traits$checks(fit, report)
  if (setup$traits$claim$assumes_groups) {
    # With a range, labels are given for the number of groups found.
    assumed <- if (sum(!is.na(fit$groups)) > fit$k) max(fit$k, setup$k[1]) else setup$k[2]
    checks$true_groups <- bandit_traits(fit$source)$groups_beyond(setup$bandit, assumed)
  }
  if (is.null(fit$journal)) checks else check_answers_seen(checks, fit, report, setup)
}

# Adds what only single answers can show.
check_answers_seen <- function(checks, fit, report, setup) {
  if (setup$traits$guarantee && setup$traits$claim$fresh) {
    size <- lengths(fit[c("experts", "tasks")])
    replayed <- find_replays(fit$journal, size[1], size[2], setup$bandit$chunk_size %||% Inf)
    checks$replayed <- if (!is.null(replayed)) fit$experts[replayed]
  }
  if (setup$traits$claim$needs_varying) {
    checks$fixed <- are_answers_fixed(fit$journal, replace(fit$guess, is.na(fit$guess), 0L))
  }
  if (setup$noise == "estimated") {
    used <- report$tables$limits$task %||% utils::head(order(-report$by_task), 10)
    found <- not_gaussian(fit$journal, fit$groups, used)
    checks[names(found)] <- lapply(found, function(tasks) fit$tasks[tasks])
  }
  checks
}

constant_note <- "Repeated answers never varied, so asking a cell again may add nothing."

failure_notes <- function(fit) {
  traits <- method_traits(fit$method)
  finding_notes(fit$checks, holds_on_any_means = traits$guarantee && !traits$claim$assumes_groups)
}

caveats <- function(fit, traits, notes) {
  claim <- traits$claim
  if (!traits$guarantee) {
    return(c(claim$caveat, notes))
  }
  # A claim about no label would be true, and mislead.
  has_verdict <- !all(is.na(fit$groups)) || claim$proves_unlike && length(fit$checks$misfits) > 0
  as.character(c(
    if (claim$fresh) bandit_traits(fit$source)$caveat,
    notes,
    if (!claim$assumes_groups && !has_verdict) "No label is proved."
  ))
}

# What to do about the findings, as cli's bullets.
remedies <- function(fit) {
  traits <- method_traits(fit$method)
  found <- findings_in(fit$checks)
  sweeping <- Filter(function(check) check$explains_all, found)
  remedy_of <- function(checks) unique(unlist(lapply(checks, function(check) check$remedy(fit))))
  advice <- if (length(sweeping) > 0) {
    remedy_of(sweeping)
  } else if (!traits$guarantee) {
    "They have no label. In {.fn tidy}, {.field guess} has the nearest group of each."
  } else {
    unique(c(
      remedy_of(found),
      if (isTRUE(fit$checks$constant)) varying_remedy,
      if (traits$claim$assumes_groups) "{.fn audit_groups} tests the assumptions on more queries."
    ))
  }
  stats::setNames(advice, rep("i", length(advice)))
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
  for (remark in method_traits(fit$method)$remarks(fit)) {
    advise("{remark}")
  }
  notes <- if (fit$checked == "failed") failure_notes(fit)
  # A table with one value a cell has drawn that advice already.
  constant <- if (isTRUE(fit$checks$constant) && bandit_traits(fit$source)$paid) constant_note
  if (length(notes) > 0) {
    notes <- c(notes, constant)
    bullets <- stats::setNames(sprintf("{notes[%d]}", seq_along(notes)), rep("x", length(notes)))
    usual <- if (method_traits(fit$method)$guarantee) {
      "The data contradict the model, so the guarantee does not apply."
    } else {
      "The groups do not suit everyone."
    }
    headline <- unname(c(unlist(lapply(findings_in(fit$checks), `[[`, "headline")), usual)[1])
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
