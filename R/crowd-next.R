# What next_tasks() does for a crowd.

next_items <- function(crowd, answers, experts, size, confidence, tasks) {
  if (is.null(experts)) {
    fail("argument", "Give the ids of the workers who are to be served, as {.arg experts}.")
  }
  experts <- check_id_vector(experts, "experts")
  handout <- list(
    size = check_count(size, "size", 1, 1000),
    confidence = confidence,
    least_skill = crowd$least_skill
  )
  table <- if (is.null(answers)) crowd$table else later_table(answers, crowd$table)
  columns <- c("expert", "task", "option")
  has_all <- identical(table[columns], crowd$table[columns])
  table$experts <- join_ids(table$experts, experts[is.na(match_ids(experts, table$experts))])
  open <- if (is.null(tasks)) seq_along(table$tasks) else locate(tasks, table$tasks, "tasks")
  held <- intersect(open, held_tasks(table))
  open <- setdiff(open, held)
  served <- match_ids(experts, table$experts)
  handed <- with_core(crowd_next(core_table(table), crowd$state, has_all, served, open, handout))
  is_poor <- served %in% which(crowd$workers$is_poor == 1)
  if (length(handed$task) == 0 && length(held) > 0 && !all(is_poor)) {
    advise(held_text(length(held)))
  }
  new_frame(expert = table$experts[handed$expert], task = table$tasks[handed$task])
}

# All the `answers` so far, counted as the crowd's own `table` is, with any new ids after its own.
later_table <- function(answers, own) {
  table <- read_crowd_table(answers, own$tasks)
  options <- match_options(table$options, own$options)
  if (anyNA(options)) {
    fail(
      "data",
      "{.arg answers} has {some(quoted(table$options[is.na(options)]))}, which this crowd lacks.",
      i = "If it is a further option, call {.fn cluster_crowd} again."
    )
  }
  table$option <- options[table$option]
  table[c("options", "gold")] <- own[c("options", "gold")]
  with_ids_first(with_ids_first(table, "expert", own$experts), "task", own$tasks)
}

# Those that were handed out, and whose answers have not come.
held_tasks <- function(table) {
  if (length(table$failed$task) == 0) {
    return(NULL)
  }
  workers <- length(table$experts)
  table$failed$task[!cell_key(table$failed, workers) %in% cell_key(table, workers)]
}

held_text <- function(count) {
  paste(
    counted(count, "item is", "items are"),
    "handed out and still to come. To free those of a worker who has left, delete its rows of NA."
  )
}
