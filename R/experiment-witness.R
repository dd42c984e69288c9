# A bandit function can read its settings from anywhere, so no look at its code can tell that they
# are unchanged. Runs therefore carry checksums of their bandit and of a simulating function's
# answers, and one run of each design row is made again here and compared.

# Of each of the design's `rows`, the first run that did not fail, and each method's first whose
# answers can be compared.
witnesses <- function(runs, spec, rows = seq_len(nrow(spec$design))) {
  sound <- which(runs$status != "failed" & unit_row(runs$unit, spec) %in% rows)
  sound <- sound[order(runs$unit[sound])]
  kind <- ifelse(is.na(runs$answers[sound]), 0, runs$method[sound])
  lapply(sound[!duplicated(cbind(unit_row(runs$unit[sound], spec), kind))], take, columns = runs)
}

# The bandits alone, and then the runs by the time that they took.
quickest_first <- function(witnesses) {
  bandits <- witnesses[!duplicated(vapply(witnesses, `[[`, 0, "unit"))]
  runs <- Filter(function(run) !is.na(run$answers), witnesses)
  c(
    lapply(bandits, replace, c("answers", "seconds"), NA),
    runs[order(vapply(runs, `[[`, 0, "seconds"))]
  )
}

# Why `run` cannot have come from `spec` in this process, or NULL if it can.
disagreement <- function(run, spec) {
  stored <- c(run$witness, run$answers, run$lower, run$upper)
  again <- function() {
    methods <- run$method[!is.na(run$answers)]
    trial <- with_own_seed(0, prepare_unit(run$unit, methods, spec, design_arguments(spec)))
    failure <- trial$failure %||% unlist(lapply(trial$runs, `[[`, "message"))
    answers <- unlist(lapply(trial$runs, `[[`, "answers")) %||% NA
    list(failure = failure[nzchar(failure)], seen = c(trial$witness, answers, trial$bounds))
  }
  first <- if (!all(is.na(stored))) again()
  if (length(first$failure) > 0) {
    return(paste("fails:", first$failure))
  }
  alike <- is.na(stored) |
    c(stored[1:2] == first$seen[1:2], same_value(stored[3:4], first$seen[3:4]))
  # What does not repeat itself even here, such as a live service, proves nothing by differing.
  if (!isTRUE(all(alike)) && identical(again(), first)) "comes out otherwise"
}
