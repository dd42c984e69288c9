# What the checks of the model can find: one table, by their names in `fit$checks`.

# A check has found something if its field is TRUE, or lists anything.
new_check <- function(
  # What it has found, as a function of that field and all the `checks`, or as a fixed sentence.
  note,
  # What to do about it, as a function of the fit or as fixed sentences. They may have cli's markup.
  remedy,
  # Would it explain all other findings, so that their remedies would mislead?
  explains_all = FALSE,
  # Does it void a claim that holds on any means too?
  voids_all = TRUE,
  # If the finding still stands when a run goes on: `join(earlier, later)` gives that of the whole.
  join = NULL,
  # The first line of its warning, if the usual one would mislead.
  headline = NULL
) {
  list(
    note = if (is.function(note)) note else function(found, checks) note,
    remedy = if (is.function(remedy)) remedy else function(fit) remedy,
    explains_all = explains_all,
    voids_all = voids_all,
    join = join,
    headline = headline
  )
}

naming <- function(note) function(found, checks) note_on(note, found)
either <- function(earlier, later) isTRUE(later) || earlier

varying_remedy <- "If experts vary within a group, use {.fn method_batched}, or {.fn method_mixture}
  with no guarantee."
shapeless_remedy <- "Do not rely on any label or its confidence. More queries may show groups."

shapeless_headline <- "The data do not bear out these groups."

reference_check <- function(note, remedy) {
  headline <- "Nobody can be judged by these references, so the run has stopped."
  new_check(naming(note), remedy, explains_all = TRUE, headline = headline)
}

unequal_remedy <- function(fit) {
  larger <- if (fit$k < max_groups) {
    sprintf("%d:%d", max(fit$k, 2) + 1, min(max_groups, 2 * fit$k + 4))
  }
  c(
    sprintf("If there are more groups, give a larger {.arg k}, such as {.code k = %s}.", larger),
    varying_remedy
  )
}

model_checks <- list(
  replayed = new_check(
    naming("Answers of expert %s are replayed, as from a cache: a cell repeats its earlier ones."),
    "Turn the cache off, or put a count of all a cell's queries so far in its key.",
    explains_all = TRUE
  ),
  fixed = new_check(
    "A cell that is asked again gives the same answer, or nearly always.",
    "{.fn method_nearest} has a guarantee for such answers.",
    explains_all = TRUE
  ),
  noisy = new_check(
    function(found, checks) {
      sprintf(
        "Repeated draws vary more than sigma allows (over all tasks, %.2f times sigma).",
        checks$noise_ratio
      )
    },
    "Give a larger {.arg sigma}.",
    join = either
  ),
  ties = new_check(
    naming("Repeated answers are often tied on task %s, so they are not Gaussian."),
    function(fit) ties_remedy,
    join = union
  ),
  tails = new_check(
    naming("The answers have heavy or lopsided tails on task %s."),
    "Transform the answers, as by logarithms, or cap them and give {.arg bounds}.",
    join = union
  ),
  misfits = new_check(
    function(found, checks) sprintf("Some experts fit no group: %s.", some(quoted(found))),
    unequal_remedy,
    voids_all = FALSE,
    join = union
  ),
  true_groups = new_check(
    function(found, checks) sprintf("The simulation's means form %s groups.", count_text(found)),
    unequal_remedy
  ),
  experts_differ = new_check(
    "Experts with the same label differ on the task that labelled them.",
    unequal_remedy,
    join = either
  ),
  further_group = new_check(
    function(found, checks) {
      sprintf(
        "Experts %s have the same label, but differ on task %s.",
        in_words(quoted(id_text(found$experts))),
        quoted(id_text(found$task))
      )
    },
    unequal_remedy,
    join = function(earlier, later) earlier
  ),
  drifted = new_check(
    "A group's mean has drifted since it was measured.",
    "If the answers changed during the run, run it again once they are stable.",
    join = either
  ),
  constant_reference = reference_check(
    "Reference %s gives the same answer to nearly every task.",
    "Mend that reference or leave it out, and start anew."
  ),
  unequal_references = reference_check(
    "The references of one group do not answer like one model: see %s.",
    c(
      "Leave out the one that is at fault, or give it a name of its own, and start anew.",
      "If they do serve one model, turn off any cache, and give them the same settings."
    )
  ),
  erratic_references = reference_check(
    "Two answers from the same group's references (%s) agree too seldom to tell anything.",
    c(
      "Ask for short replies at temperature 0, such as one letter or number.",
      "Or reduce each reply to its gist or a grade, as the {.arg grade} of {.fn bandit_chat} does.",
      "If they agree now and then, more tasks or a wider {.arg tolerance} may do."
    )
  ),
  one_group = new_check(
    "The groups predict the answers no better than one group does.",
    shapeless_remedy,
    explains_all = TRUE,
    headline = shapeless_headline
  ),
  continuum = new_check(
    "The experts do not thin out between the groups, which may be slices of a continuum.",
    shapeless_remedy,
    explains_all = TRUE,
    headline = shapeless_headline
  )
)

# Those of the table that have found something.
findings_in <- function(checks) {
  is_found <- function(found) if (is.logical(found)) isTRUE(found) else length(found) > 0
  model_checks[vapply(names(model_checks), function(name) is_found(checks[[name]]), NA)]
}

finding_notes <- function(checks, holds_on_any_means = FALSE) {
  found <- Filter(function(check) check$voids_all || !holds_on_any_means, findings_in(checks))
  unlist(lapply(names(found), function(name) found[[name]]$note(checks[[name]], checks)))
}

# What the `earlier` part of a run found still stands.
with_findings <- function(checks, earlier) {
  for (name in intersect(names(model_checks), names(earlier))) {
    join <- model_checks[[name]]$join
    if (!is.null(join) && !is.null(earlier[[name]])) {
      checks[[name]] <- join(earlier[[name]], checks[[name]])
    }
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
