# Wide tables, with a row for each expert or each task.

wide_to_long <- function(data, columns, reading, rows) {
  given <- names(reading$columns)
  if ("value" %in% given || "task" %in% given && !is.na(columns[["expert"]])) {
    remedy <- "Give only {.arg expert} or only {.arg task}, or else {.code layout = \"long\"}."
    fail("argument", "A wide table has no column of values, and one of ids.", i = remedy)
  }
  if (is.na(columns[["task"]]) || !is.na(columns[["expert"]])) {
    return(by_expert_to_long(data, columns, reading, rows))
  }
  tasks <- as_id_column(data[[columns[["task"]]]], rows, "task")
  kept <- if (is.null(reading$tasks)) TRUE else on_tasks(tasks, reading$tasks)
  reading$tasks <- NULL
  columns[["expert"]] <- columns[["task"]]
  long <- by_expert_to_long(data[kept, , drop = FALSE], columns, reading, rows[kept])
  replace(long, c("expert", "task"), long[c("task", "expert")])
}

by_expert_to_long <- function(data, columns, reading, rows) {
  answer_id <- columns[["answer_id"]]
  if (!is.na(answer_id)) {
    fresh <- !duplicated(data) | is.na(as_answer_ids(data[[answer_id]]))
    data <- data[fresh, , drop = FALSE]
    rows <- rows[fresh]
  }
  roles <- column_roles(data, columns, reading)
  experts <- if (is.na(roles$ids)) attr(data, "row.names") else data[[roles$ids]]
  experts <- as_id_column(experts, rows, "expert")
  again <- anyDuplicated(experts)
  if (reading$layout != "wide" && again > 0) {
    problem <- "The table reads as wide, but expert {quoted(experts[again])} comes again in row
                {rows[again]}."
    remedy <- "If its ids are not in column {quoted(names(data)[roles$ids])}, give {.arg expert}."
    fail("data", problem, i = remedy, i = long_remedy)
  }
  tasks <- check_id_vector(names(data)[roles$tasks], "names(data)")
  last <- c(experts[length(experts)], tasks[length(tasks)])
  for (margin in grep("^(totals?|sum|mean|average)\\W*$", last, TRUE, value = TRUE)) {
    advise("{quoted(margin)} is read as data. If it sums up the table, remove it.")
  }
  long <- list(
    expert = rep(experts, length(tasks)),
    task = rep(tasks, each = length(experts)),
    row = rep(rows, length(tasks))
  )
  if (!is.na(answer_id)) {
    ids <- rep(as_answer_ids(data[[answer_id]]), length(tasks))
    long$answer_id <- replace(paste0(ids, ":", as_utf8(long$task)), is.na(ids), NA)
  }
  c(long, read_values(data[roles$tasks], long$row, long$task, reading))
}
