#' Choose the next tasks: a short test, or an adaptive one
#'
#' Once a [mixture][method_mixture()] has sorted a table, a few of its tasks are often enough to
#' place a newcomer. These functions choose those tasks, so that none repeats what the others tell.
#' [predict()][predict.banditclust_fit] then gives the labels, with the model's confidence and no
#' guarantee. `vignette("tables")` has a whole example.
#'
#' `short_form()` is one list of tasks for everyone.
#'
#' `next_tasks()` is an adaptive test: given the answers so far, it says what each expert should be
#' asked next. It keeps no state, so the fit may have been saved and read in another process, and
#' experts may come at any time. It never offers a task that an expert has had, even with the answer
#' `NA`. Give those in a long table, since a wide table's `NA` is a task that was not asked.
#'
#' Given a crowd, `next_tasks()` hands out items to workers instead. [cluster_crowd()] says how.
#'
#' @param fit A [fit][banditclust_fit] of [method_mixture()] or [method_once()]. For `next_tasks()`,
#'   it may be a crowd.
#' @param size A whole number up to 1,000: the number of tasks, or the most for each expert. There
#'   are fewer if fewer were seen to vary. To choose it, call `short_form(fit, 20, table = TRUE)`,
#'   and take the first length whose error you can accept. For `next_tasks()`, 1 buys the fewest
#'   answers, and 5 is a usual page of items for a worker in a crowd.
#' @param prices As for [cluster_experts()]. Each next task is the one that tells most for its
#'   price. The default is the fit's, and `NULL` means none.
#' @param table A flag: give the expected error at each length?
#' @return `short_form()` gives the tasks' ids, the best first. With `table = TRUE`, it gives a data
#'   frame of each `length`, its last `task`, its `cost` and its `error`, which `plot()` draws. The
#'   error is the share of experts whom the form would label otherwise than all the tasks would. It
#'   is judged by cross-validation: each part of the fit's rows is tested with a form that was
#'   chosen from the other rows. If the fit read no rows whole, it is the model's own figure, which
#'   tends to be low.
#'
#'   `next_tasks()` gives a data frame of `expert` and `task`. It has no row for an expert who is
#'   sure enough, is unlike every group, or has no task left.
#' @examples
#' set.seed(1)
#' votes <- senate109$votes
#' fit <- cluster_experts(votes[1:80, ])
#' form <- short_form(fit, 5)
#' predict(fit, votes[81:85, form])
#' plot(short_form(fit, 8, table = TRUE))
#'
#' answers <- NULL
#' while (nrow(asked <- next_tasks(fit, answers, rownames(votes)[81:85])) > 0) {
#'   answers <- rbind(answers, cbind(asked, value = votes[as.matrix(asked)]))
#' }
#' predict(fit, answers)
#' @export
short_form <- function(fit, size, prices = fit$prices, table = FALSE, tasks = NULL) {
  fit <- check_fit(fit)
  prices <- check_prices(prices, fit$tasks)
  table <- check_flag(table, "table")
  items <- with_core(model_form(
    test_model(fit)$core,
    as.list(if (!is.null(fit$resume)) stored_run(fit)$state),
    is_categorical(fit),
    prices %||% rep(1, length(fit$tasks)),
    barred_tasks(fit, tasks),
    check_count(size, "size", 1, 1000),
    table,
    progress_line("Choosing tasks for")
  ))
  if (!table) {
    return(fit$tasks[items$task])
  }
  form <- new_frame(
    length = seq_along(items$task),
    task = fit$tasks[items$task],
    cost = cumsum(prices[items$task] %||% rep(1, length(items$task))),
    # A longer form is no worse, so a rise is luck, and is averaged with the lengths before it.
    error = if (length(items$error) > 0) -stats::isoreg(-items$error)$yf else double()
  )
  structure(form, class = c("banditclust_short_form", "data.frame"))
}

#' @rdname short_form
#' @param answers `NULL`, or a table of all that has come so far, as for
#'   [predict()][predict.banditclust_fit].
#' @param experts `NULL`, or a vector of ids: further experts, who may have no answer yet. For a
#'   crowd, give the workers who are asking for items.
#' @param confidence A number between 0.5 and 1: ask no more of an expert whose label is this sure.
#'   For a crowd, that is an item's label. The usual value is 0.95, and 0.99 takes a few more
#'   answers.
#' @param tasks `NULL` for all, or the ids of the tasks to choose from.
#' @export
next_tasks <- function(
  fit,
  answers = NULL,
  experts = NULL,
  size = 1,
  confidence = 0.95,
  tasks = NULL
) {
  confidence <- check_between(confidence, "confidence", 0.5)
  if (inherits(fit, "banditclust_crowd")) {
    return(next_items(check_crowd(fit), answers, experts, size, confidence, tasks))
  }
  fit <- check_fit(fit)
  model <- test_model(fit)
  table <- list(experts = NULL, tasks = fit$tasks, expert = 0L[0], task = 0L[0], value = double())
  if (!is.null(answers) && !identical(nrow(answers), 0L)) {
    table <- answers_table(answers, "answers", fit)
  }
  if (length(experts) > 0) {
    experts <- check_id_vector(experts, "experts")
    table$experts <- join_ids(table$experts, experts[is.na(match_ids(experts, table$experts))])
  }
  if (length(table$experts) == 0) {
    if (is.null(experts)) {
      fail("argument", "There are no {.arg answers} yet, so give the ids of the {.arg experts}.")
    }
    return(new_frame(expert = experts, task = fit$tasks[0]))
  }

  answers <- model_answers(fit, model, table, "answers")
  labels <- model_labels(fit, model, answers, table$experts)
  open <- which(is.na(labels$fits) | labels$confidence < confidence)
  answers$expert <- match(answers$expert, open)
  asked <- match_ids(table$tasks, fit$tasks)[c(table$task, table$failed$task)]
  asked <- split(asked, factor(c(table$expert, table$failed$expert), open))
  barred <- barred_tasks(fit, tasks)
  size <- check_count(size, "size", 1, 1000)
  items <- with_core(model_items(
    model$core,
    take(answers, !is.na(answers$expert)),
    lapply(asked, function(own) sort(union(own, barred))),
    is_categorical(fit),
    fit$prices %||% rep(1, length(fit$tasks)),
    size,
    imagined = if (size > 1) 30 else 1
  ))
  new_frame(expert = table$experts[open[items$expert]], task = fit$tasks[items$task])
}

test_model <- function(fit) {
  model <- mixture_model(fit)
  if (length(model$core$share) < 2) {
    fail("argument", "{.arg fit} has one group, so there is nothing for a test to tell.")
  }
  model
}

# The places of the fit's tasks that are not among those to choose from.
barred_tasks <- function(fit, tasks) {
  if (is.null(tasks)) {
    integer()
  } else {
    setdiff(seq_along(fit$tasks), locate(tasks, fit$tasks, "tasks"))
  }
}
