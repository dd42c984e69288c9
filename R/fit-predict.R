#' Label the fit's experts, or others from their recorded answers
#'
#' Without `newdata`, this gives the labels of any fit. With it, this applies a fit of
#' [method_mixture()] or [method_once()] to answers that are already at hand. The fit does not learn
#' from them, as it does with [add_experts()], which also serves the methods with a guarantee. As in
#' the fit, the confidence is the model's, and has no guarantee.
#'
#' @param object A [fit][banditclust_fit] or a study.
#' @param newdata `NULL`, or a table of answers, long or wide, as for [bandit_replay()], or that
#'   function's result. Tasks are matched by id, and unknown ones are left out with a message. Cells
#'   may be missing or repeated. A value far beyond those that the fit has seen draws a warning.
#'   So does an option that it has not seen, which counts as missing. Answers that are coded in
#'   another way, such as 1 and 2 after a fit on 0 and 1, are refused.
#' @param ... Not used.
#' @return A data frame with each `expert`, its `group`, the `confidence` in that, whether it
#'   `fits`, a `guess`, and the `group_name`. An expert whose answers are far less likely under its
#'   nearest group than the fit's own experts' are does not fit, and has only the guess. All are
#'   `NA` for an expert with no answer on a task that the fit has seen vary. Of the fit's own
#'   experts, those in `checks$misfits` or `between` do not fit, and `fits` is `NA` for any other
#'   without a label.
#' @examples
#' set.seed(1)
#' known <- sample(102, 80)
#' fit <- cluster_experts(bandit_replay(senate109$votes[known, ]), 0.05, method_once(), 1600)
#' labels <- predict(fit, senate109$votes[-known, ])
#' table(labels$group, senate109$members$party[-known])
#' @export
predict.banditclust_fit <- function(object, newdata = NULL, ...) {
  check_unused(...)
  fit <- check_fit(object)
  if (is.null(newdata)) own_labels(fit) else new_labels(fit, newdata)
}

own_labels <- function(fit) {
  labels <- tidy.banditclust_fit(fit)
  unlike <- fit$experts %in% c(fit$checks$misfits, fit$between)
  labels$fits <- replace(!unlike, !unlike & is.na(labels$group), NA)
  labels[c("expert", "group", "confidence", "fits", "guess", "group_name")]
}

new_labels <- function(fit, newdata) {
  model <- mixture_model(fit)
  table <- answers_table(newdata, "newdata", fit)
  model_labels(fit, model, model_answers(fit, model, table, "newdata"), table$experts)
}

# A table's answers as the core takes them. `arg` is the table's name.
model_answers <- function(fit, model, table, arg) {
  if (all(is.na(match_ids(table$tasks, fit$tasks)))) {
    fail("data", "{.arg {arg}} has none of the fit's tasks: {some(quoted(id_text(fit$tasks)))}.")
  }
  answers <- on_known_ids(table, fit["tasks"], arg)
  check_answers(answers, replace(fit, "experts", table["experts"]), arg)
  answers <- without_unseen_options(answers, fit, arg)
  check_same_codes(answers, model$tasks, arg)
  varied <- model$tasks$high[answers$task] > model$tasks$low[answers$task]
  warn_of_strange(take(answers, varied), model$tasks, table$experts, fit$tasks, arg)
  take(answers, order(answers$task, answers$expert, answers$value, method = "radix"))
}

model_labels <- function(fit, model, answers, experts) {
  found <- with_core(model_predict(model$core, answers, length(experts), is_categorical(fit)))
  scores <- t(found$log_chances)[, model$labels[seq_len(fit$k)], drop = FALSE]
  scores[found$unread, ] <- NA
  guess <- max.col(scores, "first")
  fits <- replace(!seq_along(guess) %in% found$misfits, found$unread, NA)
  new_frame(
    expert = experts,
    group = replace(guess, found$misfits, NA),
    confidence = replace(1 / rowSums(exp(scores - row_maxima(scores))), found$misfits, NA),
    fits = fits,
    guess = guess,
    group_name = fit$group_names[replace(guess, found$misfits, NA)]
  )
}

# The model would take each for the last option that it knows.
without_unseen_options <- function(answers, fit, arg) {
  chosen <- is_categorical(fit, answers$task)
  choices <- take(answers, chosen)
  given <- new_frame(task = choices$task, option = id_text(shown_values(choices$value)))
  seen <- new_frame(
    task = match(fit$options$task, fit$tasks),
    option = as.character(fit$options$option)
  )
  unseen <- !vctrs::vec_in(given, seen)
  # One new option on most tasks is a new code, and no rare answer.
  spread <- table(given$option[unseen][!duplicated(row_key(given$task, given$option)[unseen])])
  if (isTRUE(mean(unseen) > 0.1) && max(spread, 0) > max(4, length(unique(given$task)) / 2)) {
    fail(
      "data",
      "{.arg {arg}} has the option {quoted(names(which.max(spread)))} on {max(spread)} tasks, but
       the fit's options were {some(quoted(unique(seen$option)), 8)}.",
      i = "Code them as the fit's were. An option that means no answer should be NA."
    )
  }
  if (any(unseen)) {
    caution(
      "{.arg {arg}} has {counted(sum(unseen), 'answer')} with an option that the fit has not
       seen: {some(quoted(unique(given$option[unseen])))}.",
      i = "Each counts as missing.",
      kind = "wild"
    )
  }
  take(answers, !replace(chosen, chosen, unseen))
}

# Votes, marks and ratings have a few whole numbers for codes. If many answers have another, the
# table is coded in another way, and every label from it would be wrong.
check_same_codes <- function(answers, ranges, arg) {
  # Before format 11, a model knew the ends only of the tasks that have two values.
  least <- ranges$least %||% ranges$low
  most <- ranges$most %||% ranges$high
  is_coded <- (least == round(least) & (most - least) %in% 1:10) %in% TRUE
  answers <- take(answers, is_coded[answers$task])
  values <- unname(answers$value)
  if (length(values) == 0) {
    return()
  }
  ends <- sort(unique(c(least[is_coded], most[is_coded])))
  has_two_values <- all((least == ranges$low & most == ranges$high)[is_coded])
  codes <- if (has_two_values) ends else seq(min(ends), max(ends))
  beyond <- pmax(min(ends) - values, values - max(ends))
  # A task of two values may get a share of several answers, and one with finer steps a fraction.
  needs_code <- values == round(values) |
    (ranges$step %||% double(length(least)))[answers$task] > 0.99
  is_new <- beyond > 0 | needs_code & !values %in% codes
  # A few that lie far off are more likely codes for no answer.
  is_near <- beyond <= 2 * diff(range(ends))
  if (mean(is_new & is_near) > 0.05 || sum(is_new) > max(2, length(values) / 4)) {
    fail(
      "data",
      "{.arg {arg}} has the value {some(sort(unique(values[is_new])))} in
       {counted(sum(is_new), 'answer')}, but the fit's answers to those tasks were
       {some(codes, 11)}.",
      i = "Code them as the fit's were. A value that means no answer should be NA."
    )
  }
}

warn_of_strange <- function(answers, ranges, experts, tasks, arg) {
  low <- ranges$low[answers$task]
  high <- ranges$high[answers$task]
  at <- which(pmax(low - answers$value, answers$value - high) > 2 * (high - low))
  if (length(at) > 0) {
    first <- take(answers, at[1]) # nolint: object_usage_linter. The message uses it.
    caution(
      "{.arg {arg}} has {counted(length(at), 'value')} far beyond what the fit has seen.",
      x = "Expert {quoted(experts[first$expert])} has {first$value} on task
           {quoted(tasks[first$task])}.",
      i = "Each counts as the nearest likely value. If it means no answer, make it NA.",
      kind = "wild"
    )
  }
}

mixture_model <- function(fit) {
  traits <- method_traits(fit$method)
  if (!traits$predicts) {
    refuse_feature(
      "predicts",
      c(
        "A fit of the {traits$title} has no model with which to label new answers.",
        i = if (!is.null(traits$extended)) "To label more experts by asking, use {.fn add_experts}."
      )
    )
  }
  if (!is.null(fit[["model"]])) {
    return(upgrade_model(fit$model))
  }
  # Before format 4 a fit kept no model, but one that stopped has its cells.
  if (is.null(fit$resume)) {
    fail(
      "argument",
      "This fit is from a release that kept no model.",
      i = "Run it again, and use that fit."
    )
  }
  refitted(fit)$model
}
