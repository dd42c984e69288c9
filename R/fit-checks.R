# What a fit says of its guarantee.

misfit_notes <- function(checks) {
  c(
    if (isTRUE(checks$noisy)) {
      sprintf(
        "Repeated draws vary more than sigma allows (over all tasks, %.2f times sigma).",
        checks$noise_ratio
      )
    },
    if (length(checks$misfits) > 0) {
      sprintf(
        "Some experts fit neither group on the deciding task: %s.",
        some(quoted(checks$misfits))
      )
    }
  )
}

caveats <- function(fit, traits) {
  source <- bandit_traits(fit$source)$caveat
  as.character(c(if (traits$guarantee) source else traits$caveat, misfit_notes(fit$checks)))
}

warn_of_misfit <- function(fit) {
  notes <- misfit_notes(fit$checks)
  if (length(notes) > 0) {
    caution(
      c(
        "The data contradict the model, so the guarantee does not apply.",
        x = "{notes}",
        i = "{.fn audit_groups} tests the assumptions on fresh queries."
      ),
      "model"
    )
  }
  fit
}
