#' A bandit from your own function
#'
#' A *bandit* is a source of answers. This one wraps a function of yours, which asks a model, a
#' simulator or a service. A *query* asks one expert one task, and that pair is called a *cell*. The
#' function is called with whole batches of queries, which are called *rounds*. A run that does not
#' fail asks it for exactly `fit$queries` answers.
#'
#' @section If a run stops early:
#' No answer that `f` has returned is lost. With the `checkpoint` of [cluster_experts()], that holds
#' even if R is killed. If `f` fails or returns something unusable, the error has the class
#' `banditclust_error_callback`. If you interrupt, the condition has the classes
#' `banditclust_interrupt` and `interrupt`. Either holds `observations`, a data frame of every
#' answer so far, and `fit`, which [resume_clustering()] takes up again. However the call was left,
#' [rescued_fit()] has that fit.
#'
#' What `f` returned wrongly is in `rejected`. Those pairs, and those of a call that failed, are not
#' counted, and are asked again on resuming. That leaves the guarantee intact only if failing has
#' nothing to do with the answers, as with an outage. If it may, have `f` catch the failure and
#' return `NA`.
#'
#' @section What `NA` means:
#' By default, or with `missing = "retry"`, `NA` is a failed query, such as a timeout. It counts
#' toward the budget and any cap, and the cell is asked again. The print names the experts whose
#' queries failed, and [tidy()][tidy.banditclust_fit] counts them. A cell is given up once it has
#' given no answer in 8 of its rounds in a row. Under a cap on the rounds, that takes half of them,
#' and at least 3. The methods that take such a cap also pass over an expert who has been silent for
#' two rounds, with one query a round to see if it is back. Any `extra_budget` gives those cells and
#' experts a fresh start.
#'
#' For [method_nearest()], a failure can cost a verdict but never makes one false. The other
#' guarantees are about **the answers that come**. If poor answers are the ones that time out, an
#' expert is judged by its other answers, and looks better than it is. To count a timeout against
#' it, have `f` return the worst value. Whether a query fails may depend on its own answer, but not
#' on another's.
#'
#' With `missing = "close"`, `NA` closes its cell for good, and the guarantee is about all answers,
#' whatever made some go missing. Use it where an expert cannot or will not do a task. An expert
#' with no useful cell left stays undecided.
#'
#' A run that goes on keeps its setting, unless the bandit names another. Changing to `"retry"`
#' opens the closed cells again, except for [method_three_step()].
#'
#' A round with no answer at all may be an outage. It closes no cell, and does not count toward a
#' cap on the rounds. A few other cells are then asked as a test. If they fail too, nothing but such
#' tests is asked until one is answered. They count as queries. After 8 such rounds the run returns
#' a fit with the status `"outage"` and a warning (class `banditclust_warning_outage`), and
#' [resume_clustering()] goes on from there.
#'
#' @param f A function of two equally long vectors of ids, `expert` and `task`. It returns one
#'   number (or logical) for each pair, and a pair may come many times. `NA` is no answer; see
#'   `missing`. If any task is `categorical`, it may return text or a factor.
#' @param experts,tasks A count, for the ids 1, 2, ..., or a vector of distinct ids.
#' @param sigma `NULL`, one positive number, or one for each task, in order or named by task: the
#'   scale of the noise. For Gaussian noise it is the standard deviation of repeated answers to one
#'   task. Too large a value costs queries, and too small a value voids the guarantee. If the
#'   answers are bounded, give `bounds` instead. If you know neither, use `method_sequential(noise =
#'   "estimated")` or [method_mixture()].
#' @param bounds `NULL`, or two numbers: the least and the greatest possible answer. For pass or
#'   fail, give `0:1`. Values outside them are refused.
#' @param chunk_size A whole number: the most pairs that `f` gets in one call, and so the most that
#'   a failure or a kill can make you pay for twice.
#' @param missing `NULL`, `"retry"` or `"close"`: is `NA` a failed query, or does it close its cell?
#' @inheritParams read_responses
#' @return A bandit, for [cluster_experts()] and [query_bandit()].
#' @family bandits
#' @examples
#' skill <- c(w1 = 0.9, w2 = 0.9, w3 = 0.4, w4 = 0.9, w5 = 0.4)
#' mark <- function(expert, task) rbinom(length(expert), 1, skill[expert])
#' bandit <- bandit_function(mark, names(skill), c("sums", "maps"), bounds = c(0, 1))
#' cluster_experts(bandit, budget = 5000)
#' @export
bandit_function <- function(
  f,
  experts,
  tasks,
  sigma = NULL,
  bounds = NULL,
  chunk_size = 10000,
  missing = NULL,
  categorical = NULL
) {
  check_given(base::missing(f), "f")
  arguments <- if (is.function(f)) names(formals(args(f) %||% function(...) NULL))
  if (length(arguments) < 2 && !"..." %in% arguments) {
    refuse("f", "a function of two arguments, `expert` and `task`", f)
  }
  if (identical(arguments[1:2], c("task", "expert"))) {
    swapped <- f
    f <- function(expert, task) swapped(task, expert)
  }
  experts <- check_ids(experts, "experts")
  tasks <- check_ids(tasks, "tasks")
  bounds <- check_bounds(bounds)
  new_bandit(
    "function",
    experts,
    tasks,
    noise_scale(sigma, bounds, tasks),
    bounds = bounds,
    only_bounded = is_only_bounded(sigma, bounds),
    missing = if (!is.null(missing)) check_missing(missing),
    categorical = check_categorical(categorical, tasks),
    f = f,
    chunk_size = check_count(chunk_size, "chunk_size", 1, max_size)
  )
}

function_bandit_traits <- function() {
  new_bandit_traits("an R function", paid = TRUE, missing = "retry", draw = draw_from_function)
}

draw_from_function <- function(bandit, expert, task) {
  values <- rep(NA_real_, length(expert))
  words <- NULL
  answered <- logical(length(expert))
  cells <- list(expert = expert, task = task)
  failure <- call_in_chunks(bandit, cells, rep(1, length(expert)), function(cell, value) {
    values[cell] <<- value
    words <<- c(words, value[is_word(value)])
    answered[cell] <<- TRUE
  })
  values <- with_words(values, words)
  if (!is.null(failure)) {
    observations <- new_frame(
      expert = bandit$experts[expert[answered]],
      task = bandit$tasks[task[answered]],
      value = shown_values(values[answered])
    )
    raise_failure(failure, observations = observations)
  }
  values
}

# Asks `f` for `counts` values of each of `cells`, and hands each call's good values to
# `keep(cell, value)`. Returns NULL, or a failure: the `problem`, what `f` returned wrongly
# (`rejected`), and how many pairs of that call are `unanswered`.
call_in_chunks <- function(bandit, cells, counts, keep) {
  starts <- c(0, cumsum(counts))
  total <- starts[length(starts)]
  reading <- if (!is.null(bandit$categorical)) reading_for(bandit)
  returned <- NULL
  unanswered <- 0
  call_once <- function(cell) {
    expert <- bandit$experts[cells$expert[cell]]
    task <- bandit$tasks[cells$task[cell]]
    unanswered <<- length(cell)
    returned <<- allowInterrupts(bandit$f(expert, task))
    value <- as_returned_values(returned, expert, task, reading)
    bad <- are_invalid(value, is_categorical(bandit, cells$task[cell]), bandit$bounds)
    unanswered <<- sum(bad)
    returned <<- if (any(bad)) {
      new_frame(expert = expert[bad], task = task[bad], value = shown_values(value[bad]))
    }
    keep(cell[!bad], value[!bad])
    if (any(bad)) refuse_returned(returned, valid_text(bandit$bounds, value[bad]))
  }
  problem <- tryCatch(
    for (chunk in seq_len(ceiling(total / bandit$chunk_size))) {
      done <- (chunk - 1) * bandit$chunk_size
      cell <- findInterval(seq(done, min(total, done + bandit$chunk_size) - 1), starts)
      # Nothing may come between an answer and its keeping.
      suspendInterrupts(call_once(cell))
    },
    error = identity,
    interrupt = identity
  )
  if (!is.null(problem)) list(problem = problem, rejected = returned, unanswered = unanswered)
}

# With no `reading`, the values must be numbers.
as_returned_values <- function(value, expert, task, reading) {
  remedy <- "It gets vectors of ids, and must return one number for each pair, in their order."
  text <- !is.null(reading) && is_text(value)
  if (!(is.numeric(value) || is.logical(value) || text) || length(value) != length(expert)) {
    fail(
      "callback",
      "{.arg f} returned {describe(value)} for {counted(length(expert), 'pair')}.",
      i = remedy
    )
  }
  if (is_shuffled(names(value), expert, task)) {
    fail("callback", "{.arg f} returned values named by id, in another order.", i = remedy)
  }
  if (text) as_values(value, NULL, NULL, task, reading) else as.double(value)
}

# As from tapply() or split(), which sort by name.
is_shuffled <- function(names, expert, task) {
  if (is.null(names)) {
    return(FALSE)
  }
  names <- as_utf8(names)
  asked <- list(as_utf8(id_text(expert)), as_utf8(id_text(task)))
  is_permutation <- function(ids) {
    identical(tabulate(match(names, ids), length(ids)), tabulate(match(ids, ids), length(ids)))
  }
  !any(vapply(asked, identical, NA, names)) && any(vapply(asked, is_permutation, NA))
}

refuse_returned <- function(rejected, valid) {
  fail(
    "callback",
    "{.arg f} returned {rejected$value[1]} for expert {quoted(rejected$expert[1])} on task
     {quoted(rejected$task[1])}.",
    i = "Values must be {valid}, or NA for no answer."
  )
}

# Passes on what stopped the queries, with all that was paid for. `remedy` says how to go on.
raise_failure <- function(failure, observations, fit = NULL, remedy = NULL) {
  problem <- failure$problem
  kept <- list(fit = fit, observations = observations, rejected = failure$rejected)
  repeated <- if (!is.null(remedy) && isTRUE(failure$unanswered > 0)) {
    "{counted(failure$unanswered, 'pair')} of the last call to {.arg f} will be asked again."
  }
  if (inherits(problem, "interrupt")) {
    interrupt <- structure(
      c(list(message = "Interrupted.", call = NULL), kept),
      class = c("banditclust_interrupt", "interrupt", "condition")
    )
    pass_on_interrupt(interrupt, advise("Interrupted.", i = remedy, i = repeated))
  }
  kind <- if (inherits(problem, "banditclust_error_limit")) {
    "limit"
  } else if (inherits(problem, "banditclust_error_file")) {
    "file"
  } else if (isTRUE(failure$of_run)) {
    "data"
  } else {
    "callback"
  }
  fail(
    kind,
    if (isTRUE(failure$of_method)) "The method failed." else "The run stopped early.",
    i = if (!kind %in% c("limit", "data")) remedy,
    i = repeated,
    parent = problem,
    fit = fit,
    observations = observations,
    rejected = failure$rejected
  )
}
