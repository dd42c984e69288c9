#' Live studies: ask, tell, and go on
#'
#' A *study* sorts experts whose answers arrive in their own time, as when people give them over
#' days. The queries go out in batches, which are called *rounds*. `study_ask()` lists what the
#' round still needs, and `study_tell()` takes answers in any order and in parts. When a round is
#' whole, the method plans the next. With the same seed and answers, a study equals
#' [cluster_experts()] on a [bandit_function()].
#'
#' A study is plain R data. These functions return a new study and never change their argument, so
#' keep the result. [save_study()] stores it between R processes. Answers that are
#' [missing, late or wrong][banditclust_study_answers] have a page of their own.
#'
#' @inheritParams bandit_function
#' @param missing `"close"` or `"retry"`: what an answer of `NA` means. Keep `"close"` if that
#'   expert cannot do that task, and give `"retry"` if the query failed and may be asked again.
#'   `study_extend()` changes it from the open round on, unless it is `NULL`.
#' @inheritParams read_responses
#' @inheritParams cluster_experts
#' @param budget A number: the most to spend in all, in whole queries or in the unit of the
#'   `prices`. It is never exceeded, and `study_extend()` can raise it at any time. If you have no
#'   figure, begin with about 30 queries for each expert, and then ask [budget_forecast()] of the
#'   `study_result()`.
#' @param study A study.
#' @param answers A data frame with the columns `expert`, `task` and `value` and a row for each
#'   observation, or a wide one, as for [bandit_replay()]. Blank text is no answer, and in a wide
#'   table neither is `NA` in a cell that was not asked. If any row is bad, the error names it, and
#'   nothing is taken. It may also be a copy of the study, whose further answers and corrections are
#'   then taken; see [save_study()].
#' @param replace A flag: may rows correct the answers that their ids were told with?
#' @param tasks For `start_study()`, a count or a vector of distinct ids. For `study_tell()`, `NULL`
#'   or the only tasks to read from `answers`.
#' @param experts A count, for the ids 1, 2, ..., or a vector of distinct ids.
#' @param dropped A vector of the ids of experts who have left for good.
#' @param extra_budget A number to add to the budget, in its unit. The guarantee is unaffected.
#' @return `study_ask()` returns a data frame with `expert`, `task` and `n`, the answers that the
#'   cell still owes, and with `prices` their `cost`; it has no rows once the method has ended or
#'   the budget has. `study_result()` returns a [fit][banditclust_fit], at any time, on which
#'   `summary()`, `plot()`, `predict()`, `tidy()` and its kin report. The others return the study.
#' @family studies
#' @examples
#' set.seed(1)
#' study <- start_study(experts = 6, tasks = c("sums", "maps"), sigma = 1, budget = 2000)
#' study_ask(study)
#'
#' while (nrow(owed <- study_ask(study)) > 0) {
#'   answers <- owed[rep(seq_len(nrow(owed)), owed$n), c("expert", "task")]
#'   answers$value <- rnorm(nrow(answers), 2 * (answers$expert > 4 & answers$task == "maps"))
#'   study <- study_tell(study, answers)
#' }
#' study
#' study_result(study)$groups
#' @export
start_study <- function(
  experts,
  tasks,
  sigma = NULL,
  bounds = NULL,
  delta = 0.05,
  method = NULL,
  budget = NULL,
  k = 2,
  missing = c("close", "retry"),
  history = NULL,
  categorical = NULL,
  prices = NULL,
  known = NULL,
  mistakes = 0
) {
  experts <- check_ids(experts, "experts", 2)
  tasks <- check_ids(tasks, "tasks")
  bounds <- check_bounds(bounds)
  study <- list(
    format = stored_format,
    kind = "study",
    experts = experts,
    tasks = tasks,
    sigma = noise_scale(sigma, bounds, tasks),
    bounds = bounds
  )
  study$categorical <- check_categorical(categorical, tasks)
  source <- c(
    study,
    only_bounded = is_only_bounded(sigma, bounds),
    missing = check_missing(missing)
  )
  job <- list(prices = prices, known = known, mistakes = check_mistakes(mistakes))
  method <- method %||% default_method(source)
  plan <- new_plan(source, method, delta, budget, k, job = job)
  check_storable(method, "run a live study")
  study <- c(study, start_from_history(history, source, plan))
  study$journal <- new_journal()
  study$corrected <- no_corrections
  study$key <- new_study_key()
  class(study) <- "banditclust_study"
  advance(study)
}

study_bandit_traits <- function() {
  new_bandit_traits("a live study", paid = TRUE, extender = "study_extend()", extended = "study")
}

# Settles the round if it is whole, and opens the next. `prepare(run)` comes in between.
# `excuse(run)` comes first, to name the cells whose NA does not make them absent from the table.
advance <- function(study, prepare = function(run) NULL, excuse = function(run) NULL) {
  with_run(study, study$plan, study$state, function(run, setup) {
    excuse(run)
    journal <- study$journal
    is_whole <- length(journal$pending$n) > 0 && all(answers_owed(study) == 0)
    if (is_whole) {
      journal <- close_round(journal, run)
      if (shows_early_ties(journal, setup)) {
        caution(
          "Repeated answers are often tied, so this study will have no guarantee.",
          i = ties_remedy,
          kind = "model"
        )
      }
    }
    prepare(run)
    study$undo <- NULL
    # An outage stops a study as it stops a run, and the next call that advances it goes on.
    study$journal <- if (is_whole && run_in_outage(run)) journal else open_round(journal, run)
    study$state <- run_state(run)
    seal(study)
  })
}

# Has the method learn the closed rounds again, if they are not as they were `before`.
relearn <- function(study, before) {
  sums <- function(x) vapply(x$journal$log, `[[`, 0, "checksum")
  if (identical(sums(study), sums(before))) {
    return(study)
  }
  answers <- logged_answers(study$journal, length(study$experts))[c("expert", "task", "value")]
  if (!is.null(study$history)) {
    answers <- Map(c, study$history[names(answers)], answers)
  }
  advance(study, function(run) {
    with_core(run_remember(run, answers$expert, answers$task, answers$value))
    run_reopen(run)
  })
}

#' @rdname start_study
#' @export
study_ask <- function(study) {
  study <- check_study(study)
  owed <- answers_owed(study)
  cell <- which(owed > 0)
  new_frame(
    expert = study$experts[study$journal$pending$expert[cell]],
    task = study$tasks[study$journal$pending$task[cell]],
    n = as.integer(owed[cell]),
    cost = if (!is.null(study$plan$prices)) {
      owed[cell] * study$plan$prices[study$journal$pending$task[cell]]
    }
  )
}

#' @rdname start_study
#' @export
study_tell <- function(
  study,
  answers,
  replace = FALSE,
  na = NULL,
  codes = NULL,
  skip_rows = NULL,
  tasks = NULL,
  answer_id = NULL,
  expert = NULL,
  task = NULL,
  value = NULL
) {
  study <- check_study(study)
  reading <- new_reading(expert, task, value, answer_id, na, codes, skip_rows, tasks)
  replace <- check_flag(replace, "replace")
  check_given(missing(answers), "answers")
  if (!inherits(answers, "banditclust_study")) {
    return(tell_table(study, answers, replace, reading))
  }
  if (replace || !identical(reading, new_reading())) {
    fail("argument", "If {.arg answers} is a copy of the study, give no further argument.")
  }
  merge_copy(study, check_study(answers, whole = TRUE), tell_table, study_drop)
}

tell_table <- function(study, answers, replace, reading = new_reading()) {
  told <- read_answers(answers, study, reading)
  given <- study
  blank <- attr(told, "blank")
  if (replace) {
    corrected <- correct_answers(study, told)
    study <- corrected$study
    told <- corrected$told
  }
  told <- new_answers(told, study)
  if (takes_amendments(study)) {
    study <- relearn(fill_in_late(study, told$late), given)
  }
  study$journal <- receive(study$journal, told$cell, told$value, if (!all(is.na(told$id))) told$id)
  acknowledge(c(told$value, told$late$value), blank, study)
  if (identical(study$journal, given$journal)) {
    return(given)
  }
  study$undo <- NULL
  wild <- is_wild(study)
  if (any(wild)) {
    study$journal <- name_wild_answers(study$journal, wild)
    warn_of_wild(study, wild)
  }
  if (any(answers_owed(study) > 0)) {
    return(seal(study))
  }
  end_round(study, given, any(wild))
}

# A round that ends with a slip's signs can be reopened. `given` is the study before the telling.
end_round <- function(study, given, has_wild) {
  closes_cells <- !keeps_slots(study) && anyNA(study$journal$inbox$value)
  study <- if (has_wild || closes_cells) {
    keep_for_reopening(advance(study), study)
  } else {
    advance(study)
  }
  round <- open_round_number(given$journal)
  reopened <- open_round_number(study$journal) == round
  if (reopened && round_tags(study, round) != round_tags(given, round)) {
    advise("The correction has planned round {round} anew. If its sheet is out, send a new one.")
  }
  study
}

#' @rdname start_study
#' @export
study_drop <- function(study, dropped) {
  study <- check_study(study)
  gone <- locate(dropped, study$experts, "dropped")
  study <- give_up_on(study, study$journal$pending$expert %in% gone)
  advance(study, excuse = function(run) run_drop(run, gone))
}

#' @rdname start_study
#' @export
study_close_round <- function(study) {
  study <- check_study(study)
  if (
    !has_retries(study$plan) &&
      (!takes_amendments(study) || method_traits(study$plan$method)$guarantee)
  ) {
    fail(
      "argument",
      "A round can be closed early only in a study with {.code missing = \"retry\"}, or of
       {.fn method_mixture}.",
      i = "In this one, tell NA for a cell that will never be answered, or use {.fn study_drop}."
    )
  }
  # Where an NA closes its cell, an overdue one is closed only until there is more budget.
  overdue <- take(study$journal$pending, answers_owed(study) > 0 & !has_retries(study$plan))
  advance(give_up_on(study, TRUE), excuse = function(run) run_give_up(run, overdue))
}

# Settles with NA what those of the pending `cells` still owe.
give_up_on <- function(study, cells) {
  owed <- answers_owed(study) * cells
  cell <- rep(seq_along(owed), if (keeps_slots(study)) owed else pmin(owed, 1))
  study$journal <- receive(study$journal, cell, rep(NA_real_, length(cell)))
  study
}

#' @rdname start_study
#' @export
study_extend <- function(study, extra_budget, missing = NULL) {
  study <- check_study(study)
  plan <- with_missing(study$plan, if (!is.null(missing)) check_missing(missing))
  if (plan$missing != study$plan$missing && anyNA(study$journal$inbox$value)) {
    fail("argument", "The open round has an NA, so {.arg missing} can change only once it ends.")
  }
  study$plan <- extend_plan(plan, study, extra_budget)
  advance(study, run_reopen)
}

#' @rdname start_study
#' @export
study_result <- function(study) warn_of_misfit(study_fit(check_study(study)))

study_fit <- function(study) stored_fit(study, study$plan, study$state, study$journal)
