# What a method proves. Shared code asks a claim's parts, and never tests its name.

new_claim <- function(
  # As glance() calls it.
  name,
  # The paragraphs that state it for a fit, with what it assumes.
  statement,
  # A line for the print on how many groups there are.
  count_note = function(fit) NULL,
  # Does it assume that every expert is in one of the groups, and has that group's means? Then a
  # misfit voids it, and an audit tests the assumption. Otherwise it holds on any means.
  assumes_groups = FALSE,
  # Does it need a fresh answer each time that a cell is asked? Otherwise it is about a fixed table.
  fresh = TRUE,
  # Is it void if a cell's answer never changes?
  needs_varying = FALSE,
  # Is "unlike all" a proved verdict? Then there is something to prove with one group too.
  proves_unlike = FALSE,
  # Why nothing is proved, or NULL if something is.
  caveat = NULL
) {
  as.list(environment())
}

no_claim <- function(caveat = "The method claims no guarantee.") {
  new_claim("none", NULL, caveat = caveat)
}

# The labels are the exact groups.
exact_claim <- function() {
  new_claim("exact", exact_statement, group_count_text, assumes_groups = TRUE)
}

exact_statement <- function(fit) {
  wrong <- if (fit$mistakes == 0) {
    "any wrong label"
  } else {
    paste("wrong labels for", too_many_text(fit))
  }
  c(
    paste0("Guarantee: the chance of ", wrong, " is at most ", format(fit$delta), "."),
    paste("It assumes", assumption_text(fit), checked_text(fit))
  )
}

group_count_text <- function(fit) {
  if (fit$k < 2 || fit$k_range[2] == 2) {
    NULL
  } else if (fit$k < fit$k_range[1]) {
    sprintf(
      "At least %d groups exist, of the %d asked for. There may be no more.",
      fit$k,
      fit$k_range[1]
    )
  } else if (fit$k_range[1] < fit$k_range[2]) {
    sprintf(
      "At least %d groups exist. %s if there are no more.",
      fit$k,
      if (fit$mistakes == 0) "The labels are right" else "The guarantee holds"
    )
  }
}

assumption_text <- function(fit) {
  sprintf(
    "at most %d groups, equal means within a group, and %s.",
    max(fit$k, fit$k_range[1]),
    noise_text(fit)
  )
}

checked_text <- function(fit) {
  spent <- counted(fit$checks$queries %||% 0, "query", "queries")
  wanted <- fit$checks$wanted
  remedy <- if (!is.null(wanted) && fit$status %in% c("complete", "data_exhausted")) {
    more <- bandit_traits(fit$source)$extender
    paste0(" With ", amount_text(wanted), " more in the budget, ", more, " makes it in full.")
  }
  if (fit$checked == "passed") {
    paste("That was checked on", spent, "and no fault was found.")
  } else if (fit$checked == "cut short" && fit$status == "in_progress") {
    paste0("The check of that is under way, with ", spent, " so far.")
  } else if (fit$checked == "cut short") {
    paste0("The check of that was cut short after ", spent, ", and shows little.", remedy)
  } else if (!is.null(remedy)) {
    paste0("That was not checked: the budget ended before the check.", remedy)
  } else if (bandit_traits(fit$source)$simulated && !is.null(fit$checks$constant)) {
    "That was checked against the simulation's means, not on queries."
  } else {
    "That was not checked."
  }
}
