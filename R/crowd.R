#' A crowd's labels, and its poor workers
#'
#' Takes the answers that workers gave to items, however sparse. It gives each item a label with a
#' confidence, and each worker a skill with limits and a verdict. It needs no right answers, and
#' uses any that it is given as `gold`. It claims no guarantee: all of it rests on a model, which
#' `vignette("crowd")` writes down. Workers are the experts here, and items the tasks.
#'
#' @section What the figures mean:
#' * An item's `confidence` is the model's chance that many more answers would give the same label.
#'   Where the whole crowd is mistaken, it does not know.
#' * A worker's `skill` is Cohen's kappa against the labels. It is 1 for no mistake, and 0 for
#'   answers that ignore the item, whether they are guessed or always the same. Its limits are an
#'   80% interval.
#' * A worker is `"sound"` if its lower limit is at least `least_skill`. It is `"poor"` if its skill
#'   is below that, and even its upper limit is below twice that. Otherwise it is `"undecided"`.
#' * Workers with like habits form a group. Its name says what it does: `"careful"`, `"sloppy"` (not
#'   far above `least_skill`), `"guessing"`, `"reversed"`, or `always` one option. Many crowds are a
#'   continuum, of which the groups are only slices, so go by the skills to judge a worker.
#'
#' @section Buying answers a few at a time:
#' `next_tasks(crowd, answers, experts, size)` gives each
#' of the `experts` the items on which their answers are worth most. It keeps no state. `answers`
#' are all so far, or `NULL` for the crowd's own. A row with the value `NA` has been handed out and
#' is still to come, so nobody else gets that item. Delete such a row if its worker has left.
#'
#' No worker gets an item twice, and a poor one gets none. A new worker first gets a few items whose
#' labels are nearly sure, which show their skill. An item whose label has reached `confidence` is
#' otherwise asked no more, so the job has ended once no worker gets anything, and nothing is still
#' to come.
#'
#' To begin, have a few workers answer the same 20 or so items, and give all the items as `tasks`.
#' Call `cluster_crowd()` again whenever the answers have grown by about a quarter. Do so too when
#' no worker gets anything, and then ask once more, since the new fit may doubt a few items. If a
#' worker can do only some items, name those in the `tasks` of `next_tasks()`.
#'
#' @param answers A table of answers, as for [bandit_replay()]: a data frame with the columns
#'   `expert`, `task` and `value`, or a row for each worker and a column for each item. The values
#'   are up to 100 options with no order, as text or numbers. Spellings that differ only in case
#'   count as one. A worker's repeated answers to an item count as one in all.
#' @param k A whole number from 1 to 20, or a range of them: the number of groups of workers with
#'   like habits. The default suits most crowds.
#' @param gold `NULL`, or the true values of some items: a vector that is named by task, or a data
#'   frame with the columns `task` and `value`. Blanks are left out.
#' @param tasks `NULL`, or the ids of all items, if some have no answer yet.
#' @param least_skill A number between 0 and 1: the skill below which a worker is poor. With two
#'   options that are equally common, 0.2 means being right 60% of the time.
#' @return A crowd, which has [tidy()][tidy.banditclust_crowd] and its kin, and
#'   [plot()][plot.banditclust_crowd]. It can be kept with [saveRDS()]. Its fields are internal.
#' @examples
#' crowd <- cluster_crowd(bluebird$answers)
#' crowd
#' head(tidy(crowd, "tasks"))
#' mean(fitted(crowd) == bluebird$gold)
#'
#' pilot <- subset(bluebird$answers, task %in% names(bluebird$gold)[1:20])
#' begun <- cluster_crowd(pilot, tasks = names(bluebird$gold))
#' next_tasks(begun, experts = c(pilot$expert[1], "newcomer"), size = 3)
#' @export
cluster_crowd <- function(answers, k = 1:4, gold = NULL, tasks = NULL, least_skill = 0.2) {
  check_given(missing(answers), "answers")
  k <- check_crowd_k(k)
  least_skill <- check_between(least_skill, "least_skill")
  tasks <- if (!is.null(tasks)) check_id_vector(tasks, "tasks")
  table <- read_crowd_table(answers, tasks)
  if (length(table$option) == 0) {
    fail("data", "{.arg answers} must hold values, but it has none.")
  }
  table <- with_tidy_options(table)
  table <- with_ids_first(table, "expert", sort(table$experts, method = "radix"))
  table <- with_gold(with_ids_first(table, "task", tasks), gold)
  check_can_judge(table)
  found <- with_core(crowd_fit(core_table(table), k[1], k[2], least_skill))
  kept <- c(
    "experts",
    "tasks",
    "options",
    "has_words",
    "gold",
    "expert",
    "task",
    "option",
    "failed"
  )
  crowd <- c(
    list(
      format = stored_format,
      table = table[intersect(kept, names(table))],
      least_skill = least_skill
    ),
    found[c("items", "workers", "state")],
    crowd_groups(found, table, least_skill)
  )
  crowd$checksum <- crowd_checksum(crowd)
  structure(crowd, class = "banditclust_crowd")
}

check_crowd_k <- function(k) {
  if (!is.numeric(k) || !length(k) %in% 1:20 || !all(k %in% 1:20, diff(k) == 1)) {
    refuse("k", "a whole number from 1 to 20, or a range of them such as `1:4`", k)
  }
  range(k)
}

check_can_judge <- function(table) {
  if (length(table$options) == 1) {
    fail(
      "data",
      "Every answer is {quoted(table$options)}, so there is only one option to choose from.",
      i = "Get answers to more items first."
    )
  }
  pairs <- !duplicated(cell_key(table, length(table$experts)))
  if (anyDuplicated(table$task[pairs]) || !all(is.na(table$gold))) {
    return()
  }
  cause <- if (length(unique(table$expert)) == 1) {
    "There is only one worker"
  } else {
    "No item has answers from two workers"
  }
  advise(
    paste0(cause, ", so no skill can be measured, and each label is just its one worker's answer."),
    i = "Have some items answered by several workers, or give {.arg gold}."
  )
}

crowd_checksum <- function(crowd) checksum(unclass(crowd)[c("table", "least_skill", "state")])

# Returns the crowd in today's format.
check_crowd <- function(crowd) {
  upgrade(crowd, "crowd", function(crowd) identical(crowd$checksum, crowd_checksum(crowd)))
}
