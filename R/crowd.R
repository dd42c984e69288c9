#' A crowd's labels, and its poor workers
#'
#' Takes the answers that workers gave to items, however sparse. It gives each item a label with a
#' confidence, and each worker a skill with limits and a verdict. It needs no gold labels, and uses
#' any that it is given. It claims no guarantee: all of it rests on a model, which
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
#' * Workers with like habits form a group. Its name says what it does: `"careful"`, `"guessing"`,
#'   `"reversed"`, or `always` one option. Many crowds are a continuum, of which the groups are only
#'   slices, so go by the skills to judge a worker.
#'
#' @section Buying answers a few at a time:
#' `next_tasks(crowd, answers, experts, size)` gives each
#' of the `experts` the items on which their answers are worth most. It keeps no state. `answers`
#' are all so far, or `NULL` for the crowd's own. A row with the value `NA` has been handed out and
#' is still to come, so nobody else gets that item.
#'
#' No worker gets an item twice, and a poor one gets none. A new worker first gets a few items whose
#' labels are nearly sure, which show their skill. An item whose label has reached `confidence` is
#' otherwise asked no more, so the job has ended once no worker gets anything.
#'
#' To begin, have a few workers answer the same 20 or so items, and give all the items as `tasks`.
#' Call `cluster_crowd()` again whenever the answers have grown by about a quarter, and at the end.
#'
#' @param answers A table of answers, as for [bandit_replay()]: a data frame with the columns
#'   `expert`, `task` and `value`, or a row for each worker and a column for each item. The values
#'   are up to 100 options with no order, as text or numbers. Spellings that differ only in case
#'   count as one. A worker's repeated answers to an item count as one in all.
#' @param k A whole number from 1 to 20, or a range of them: the number of groups of workers.
#' @param gold `NULL`, or the true values of some items, named by task.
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
  if (
    !is.numeric(k) || length(k) == 0 || length(k) > 20 || !all(k %in% 1:20) || any(diff(k) != 1)
  ) {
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

# Each worker's `group`, and the groups' `names`, `skills` and `confusions`. The most skilled is
# first, and a group that is nobody's likeliest is left out.
crowd_groups <- function(found, table, least_skill) {
  workers <- length(table$experts)
  options <- length(table$options)
  likeliest <- max.col(matrix(found$chances, workers, byrow = TRUE), "first")
  has_answers <- seq_len(workers) %in% table$expert
  hits <- rowsum(
    matrix(found$hits, workers, byrow = TRUE)[has_answers, , drop = FALSE],
    likeliest[has_answers]
  )
  counts <- lapply(seq_len(nrow(hits)), function(group) {
    matrix(hits[group, ], options, byrow = TRUE)
  })
  skills <- vapply(counts, kappa_of, 0)
  best <- order(-skills)
  list(
    group = replace(match(likeliest, as.integer(rownames(hits))[best]), !has_answers, NA),
    group_names = vapply(counts[best], habit_name, "", table$options, least_skill),
    group_skills = skills[best],
    confusions = lapply(counts[best], function(own) own / rowSums(own))
  )
}

# `counts` has a row for each truth and a column for each answer.
kappa_of <- function(counts) {
  shares <- counts / sum(counts)
  by_chance <- sum(rowSums(shares) * colSums(shares))
  if (by_chance < 1) (sum(diag(shares)) - by_chance) / (1 - by_chance) else 0
}

habit_name <- function(counts, options, least_skill) {
  least_constant_share <- 0.85
  skill <- kappa_of(counts)
  given <- colSums(counts) / sum(counts)
  if (abs(skill) >= least_skill) {
    if (skill > 0) "careful" else "reversed"
  } else if (max(given) >= least_constant_share) {
    paste("always", quoted(options[which.max(given)]))
  } else {
    "guessing"
  }
}

crowd_checksum <- function(crowd) checksum(unclass(crowd)[c("table", "least_skill", "state")])

# Returns the crowd in today's format.
check_crowd <- function(crowd) {
  upgrade(crowd, "crowd", function(crowd) identical(crowd$checksum, crowd_checksum(crowd)))
}
