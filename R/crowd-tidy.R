#' A crowd as data frames
#'
#' These give a crowd's workers, items and groups as data frames. [cluster_crowd()] says what the
#' figures mean.
#'
#' @param x,object A crowd, from [cluster_crowd()].
#' @param what `"experts"`, `"tasks"` or `"groups"`: what the rows are about.
#' @param data `NULL` for the crowd's own answers, or a data frame with a column `expert`, a column
#'   `task`, or both.
#' @param ... Not used.
#' @return
#' * `tidy()`: a row for each `expert`, with its number of `answers`, its `skill` with the limits
#'   `skill_low` and `skill_high`, its `verdict`, and its `group` and `group_name`. The skill is
#'   `NA` if nothing measures it.
#' * `tidy(x, "tasks")`: a row for each `task`, with its number of `answers`, its label (`value`)
#'   and the `confidence` in that. Both are `NA` for an item with no answer and no gold.
#' * `tidy(x, "groups")`: for each `group` and each true option (`truth`), the `share` of its
#'   answers that are each `value`.
#' * `fitted()`: the items' labels, named by task.
#' * `augment()`: `data` with each row's `.skill`, `.verdict`, `.group` and `.group_name` if it has
#'   experts, and its item's `.value` and `.confidence` if it has tasks.
#' * `glance()`: one row, with the numbers of `experts`, `tasks`, `answers`, `options`, groups
#'   (`k`), `poor` workers and `doubtful` items, whose confidence is under 0.95. `expected_wrong` is
#'   the number of labels that more answers are expected to change.
#' @examples
#' crowd <- cluster_crowd(bluebird$answers)
#' subset(tidy(crowd), verdict == "poor")
#' head(augment(crowd))
#' glance(crowd)
#' @export
tidy.banditclust_crowd <- function(x, what = c("experts", "tasks", "groups"), ...) {
  x <- check_crowd(x)
  switch(
    check_choice(what, "what", c("experts", "tasks", "groups")),
    experts = crowd_workers(x),
    tasks = crowd_items(x),
    groups = crowd_confusions(x)
  )
}

crowd_workers <- function(crowd) {
  skills <- lapply(
    crowd$workers[c("skill", "low", "high")],
    replace,
    crowd$workers$evidence == 0,
    NA
  )
  verdict <- rep("undecided", length(crowd$group))
  verdict[crowd$workers$is_poor == 1] <- "poor"
  verdict[which(skills$low >= crowd$least_skill)] <- "sound"
  new_frame(
    expert = crowd$table$experts,
    answers = tabulate(crowd$table$expert, length(verdict)),
    skill = skills$skill,
    skill_low = skills$low,
    skill_high = skills$high,
    verdict = verdict,
    group = crowd$group,
    group_name = crowd$group_names[crowd$group]
  )
}

# As they were given: text, or numbers.
crowd_options <- function(table) if (table$has_words) table$options else as.double(table$options)

crowd_items <- function(crowd) {
  table <- crowd$table
  answers <- tabulate(table$task, length(table$tasks))
  items <- lapply(crowd$items, replace, answers == 0 & is.na(table$gold), NA)
  new_frame(
    task = table$tasks,
    answers = answers,
    value = crowd_options(table)[items$option],
    confidence = items$confidence
  )
}

crowd_confusions <- function(crowd) {
  options <- crowd_options(crowd$table)
  groups <- seq_along(crowd$confusions)
  shares <- unlist(lapply(crowd$confusions, t))
  new_frame(
    group = rep(groups, each = length(options)^2),
    truth = rep(options, length(groups), each = length(options)),
    value = rep(options, length(groups) * length(options)),
    share = replace(shares, is.nan(shares), NA)
  )
}

#' @rdname tidy.banditclust_crowd
#' @export
glance.banditclust_crowd <- function(x, ...) {
  x <- check_crowd(x)
  confidence <- crowd_items(x)$confidence
  new_frame(
    experts = length(x$table$experts),
    tasks = length(confidence),
    answers = length(x$table$option),
    options = length(x$table$options),
    k = length(x$group_names),
    poor = sum(crowd_workers(x)$verdict == "poor"),
    doubtful = sum(confidence < usual_confidence, na.rm = TRUE),
    expected_wrong = sum(1 - confidence, na.rm = TRUE)
  )
}

# That of next_tasks().
usual_confidence <- 0.95

#' @rdname tidy.banditclust_crowd
#' @export
fitted.banditclust_crowd <- function(object, ...) {
  check_unused(...)
  items <- crowd_items(check_crowd(object))
  stats::setNames(items$value, id_text(items$task))
}

#' @rdname tidy.banditclust_crowd
#' @export
augment.banditclust_crowd <- function(x, data = NULL, ...) {
  check_unused(...)
  x <- check_crowd(x)
  table <- x$table
  data <- data %||%
    new_frame(
      expert = table$experts[table$expert],
      task = table$tasks[table$task],
      value = crowd_options(table)[table$option]
    )
  columns <- if (is.data.frame(data)) {
    stats::na.omit(find_columns(names(data), character())[c("expert", "task")])
  }
  if (length(columns) == 0) {
    refuse("data", "a data frame with a column `expert` or `task`", data)
  }
  added <- list(
    expert = crowd_workers(x)[c("expert", "skill", "verdict", "group", "group_name")],
    task = crowd_items(x)[c("task", "value", "confidence")]
  )
  for (role in names(columns)) {
    rows <- match_ids(data[[columns[[role]]]], added[[role]][[role]])
    if (anyNA(rows)) {
      advise(
        "{counted(sum(is.na(rows)), 'row')} of {.arg data} had no {role} of the crowd, and got NA."
      )
    }
    data[paste0(".", names(added[[role]])[-1])] <- take(added[[role]][-1], rows)
  }
  data
}

#' @export
print.banditclust_crowd <- function(x, ...) {
  crowd <- check_crowd(x)
  all <- glance.banditclust_crowd(crowd)
  workers <- crowd_workers(crowd)
  poor <- workers$expert[workers$verdict == "poor"][order(workers$skill[workers$verdict == "poor"])]
  unanswered <- sum(is.na(crowd_items(crowd)$value))
  sizes <- count_text(tabulate(crowd$group, all$k))
  say(
    "Crowd of ",
    counted(all$experts, "worker"),
    " on ",
    counted(all$tasks, "item"),
    ", with ",
    counted(all$answers, "answer"),
    " among ",
    some(quoted(crowd$table$options), 8)
  )
  say(
    "Items: ",
    count_text(all$tasks - all$doubtful - unanswered),
    " sure, and ",
    count_text(all$doubtful),
    " doubtful (under ",
    percent_text(usual_confidence),
    ").",
    " More answers would change about ",
    count_text(round(all$expected_wrong)),
    " of those labels.",
    if (unanswered > 0) paste0(" ", counted(unanswered, "more has", "more have"), " no answer yet.")
  )
  held <- length(unique(held_tasks(crowd$table)))
  if (held > 0) {
    say(held_text(held))
  }
  say(
    "Workers: ",
    count_text(sum(workers$verdict == "sound")),
    " sound, ",
    count_text(sum(workers$verdict == "undecided")),
    " undecided, and ",
    count_text(all$poor),
    " poor (with a skill under ",
    format(crowd$least_skill),
    ")."
  )
  if (length(poor) > 0) {
    say("Poor, the worst first: ", some(quoted(id_text(poor)), 20), ".")
  }
  if (!all(is.na(workers$skill))) {
    skills <- round(crowd$group_skills, 2) + 0
    say("Groups: ", in_words(sprintf("%s %s (skill %.2f)", sizes, crowd$group_names, skills)), ".")
  }
  say("No guarantee: labels, skills and groups all rest on a model.")
  if (all$doubtful + unanswered > 0) {
    say("Next: next_tasks(crowd, experts = ) says which items those workers should do.")
  }
  invisible(x)
}
