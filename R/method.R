# A method is plain data: its name and its settings. Checkpoints hold a checksum of it, so a setting
# that is NULL is left out. An argument that a method gains later defaults to NULL, and so orphans
# no checkpoint.
new_method <- function(name, ...) {
  settings <- list(...)
  `class<-`(c(list(name = name), settings[lengths(settings) > 0]), "banditclust_method")
}

check_method <- function(method, arg = "method") {
  check_class(method, arg, "method", "a method, such as `method_sequential()` with its brackets")
}

check_methods <- function(methods) {
  if (inherits(methods, "banditclust_method")) {
    methods <- list(methods)
  }
  if (!is.list(methods) || length(methods) == 0) {
    refuse("methods", "a list of methods", methods)
  }
  if (any(vapply(methods, is.function, NA))) {
    fail(
      "argument",
      "{.arg methods} holds a function, which is not yet a method.",
      i = "Call a built-in one with its brackets, and wrap your own in {.fn method_function}."
    )
  }
  own <- vapply(
    methods,
    function(method) method_traits(check_method(method, "methods[[i]]"))$label,
    ""
  )
  given <- rlang::names2(methods)
  stats::setNames(methods, check_id_vector(ifelse(given == "", own, given), "names(methods)"))
}

# What shared code may ask of a method. Each answers in its own file, in `<name>_method_traits()`.
method_traits <- function(method) find_traits(.subset2(method, "name"), "method", method)

new_method_traits <- function(
  title,
  # Its name in tables, and in src/core/methods/factory.cpp.
  label,
  core = label,
  # What it proves, from new_claim().
  claim = no_claim(),
  # Its caps on the rounds and on each expert's queries, if it has any. The driver keeps them.
  rounds = NULL,
  per_expert = NULL,
  # Settings that stand for none, and are not printed.
  unset = character(),
  # What a fit calls the task that mattered most.
  task_title = "Best task",
  # How many groups it can be asked for: "two", any one "number", or a "range".
  groups = "two",
  # May a range begin at one group?
  one_group = FALSE,
  # Can it be held to a few rounds?
  few_rounds = FALSE,
  # Does a fit have a model for predict()?
  predicts = FALSE,
  # Does it take answers that are names?
  categorical = FALSE,
  # Does this plan compare such answers with those of references, letter for letter?
  compares_text = function(plan) FALSE,
  # Which of "prices", "known" and "mistakes" guide its queries. Any method can be given them.
  heeds = character(),
  # What it assumes of this bandit's noise: "known", "bounded" or "estimated".
  noise = function(bandit) "known",
  # Where the noise is "known".
  needs_sigma = FALSE,
  needs_budget = FALSE,
  # Refuses a run that it cannot do.
  check = function(bandit, plan) NULL,
  # Refuses a new run, with no history, that could give no label.
  check_start = function(bandit, plan) NULL,
  # A message for a user who starts it on this bandit.
  advice = function(bandit) NULL,
  # The numbers that its C++ side reads, by name.
  settings = function(bandit, plan) list(),
  # Are the answers divided by sigma before it sees them?
  scaled = function(bandit) FALSE,
  # How it uses earlier answers, if it can. A `history` has the positions of each `expert` and
  # `task`, and the `value`. Either it gives `likely_tasks(history, bandit)`, or the core takes
  # them. Such a method `remembers`, and a study can correct its answers at any time.
  likely_tasks = NULL,
  remembers = FALSE,
  # For add_experts(): the method with which a fit goes on, if it can.
  extended = NULL,
  # Does it need its state for that, even when it is complete?
  keeps_state = FALSE,
  # Fields for the fit, from the core's tables. `numbering` gives each label its group.
  evidence = function(report, setup, numbering) list(),
  # Checks of the model, for `fit$checks`.
  checks = function(fit, report) NULL,
  # Further lines for a fit's print().
  notes = function(fit) NULL,
  # Sentences that a user must not miss, and so gets as a message too.
  remarks = function(fit) NULL,
  # Further columns for a fit's tidy().
  columns = function(fit) NULL,
  # What the run returns, if not a fit.
  result = function(report, setup, plan) NULL,
  # The queries that it needs on an instance_shape(), if that can be forecast. The shape also has
  # the wrong labels that are `allowed`. It is "simulated" if there is no formula.
  forecast = NULL,
  # The same on a groups_shape(), if it takes more than two groups.
  forecast_many = NULL,
  # What it would cost to finish a fit that stopped short, or NULL if nothing shows that yet.
  # `next_round()` gives the cost of the round that it would ask with an ample budget.
  rest = NULL,
  # Does it end once its labels are good enough? If not, stopping at the budget is no shortfall.
  has_own_end = function(fit) TRUE,
  # What a study is doing in each of the core's steps.
  steps = c(
    search = "Step 1 of 3, looking for a split",
    task = "Step 2 of 3, looking for a better task",
    classify = "Step 3 of 3, classifying",
    verify = "Checking the model"
  ),
  # What a study still needs, in words. `owed` is the cost of what its open round lacks.
  remaining = function(report, plan, owed) {
    paste0(
      "at most ",
      more_text(plan$budget - report$cost, plan$prices),
      ", the rest of the budget"
    )
  },
  # For a method that is written in R: `script(ask, setup)` gives its `groups` and `status`.
  script = NULL
) {
  c(as.list(environment()), guarantee = is.null(claim$caveat))
}

#' @export
print.banditclust_method <- function(x, ...) {
  settings <- unlist(lapply(Filter(is.atomic, x[-1]), toString))
  settings <- settings[nzchar(settings) & !names(settings) %in% method_traits(x)$unset]
  say(
    "Method: ",
    method_traits(x)$title,
    if (length(settings) > 0) paste0(" (", toString(paste(names(settings), "=", settings)), ")")
  )
  invisible(x)
}
