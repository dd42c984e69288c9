# Users' tables, long or wide, as data frames and as the text of files.

# How a table is to be read. For a file, read_responses() adds `sep`, and may leave `dec` open.
new_reading <- function(
  expert = NULL,
  task = NULL,
  value = NULL,
  answer_id = NULL,
  na = NULL,
  codes = NULL,
  skip_rows = NULL,
  tasks = NULL,
  categorical = NULL
) {
  given <- list(expert = expert, task = task, value = value, answer_id = answer_id)
  given <- Filter(Negate(is.null), given)
  if (!is.null(skip_rows) && !is_row_numbers(skip_rows, "skip_rows")) {
    refuse("skip_rows", "row numbers, from 1", skip_rows)
  }
  list(
    columns = vapply(names(given), function(role) check_string(given[[role]], role), ""),
    na = check_na(na),
    spells_na = !identical(na, character()),
    codes = check_codes(codes),
    skip_rows = skip_rows,
    tasks = if (!is.null(tasks)) check_id_vector(tasks, "tasks"),
    categorical = check_categorical_ids(categorical),
    layout = "auto",
    dec = "."
  )
}

check_skipped <- function(skip_rows, rows) {
  if (any(skip_rows > rows)) {
    fail("argument", "{.arg skip_rows} has row {max(skip_rows)}, but there are only {rows}.")
  }
}

is_wide <- function(data, reading) {
  columns <- find_columns(names(data), reading$columns)
  reading$layout == "wide" || reading$layout == "auto" && all(is.na(columns[c("task", "value")]))
}

# A data frame that the user gave, as for as_long().
frame_as_long <- function(data, reading) {
  data <- as.data.frame(data)
  labelled <- vapply(data, inherits, NA, "haven_labelled")
  data[labelled] <- lapply(data[labelled], without_labels)
  check_skipped(reading$skip_rows, nrow(data))
  rows <- setdiff(seq_len(nrow(data)), reading$skip_rows)
  as_long(if (length(rows) < nrow(data)) data[rows, , drop = FALSE] else data, reading, rows)
}

# `data` as a list of the standard columns, with the `row` where each value stood and whether it
# was `blank`. Where answer ids stand in for experts and tasks, those are NA.
as_long <- function(data, reading, rows) {
  columns <- find_columns(names(data), reading$columns)
  if (is_wide(data, reading)) {
    return(wide_to_long(data, columns, reading, rows))
  }
  lacking <- names(which(is.na(columns[1:3])))
  by_id_alone <- identical(lacking, c("expert", "task")) && !is.na(columns[["answer_id"]])
  if (length(lacking) > 0 && !by_id_alone) {
    remedy <- "Its columns are {some(quoted(names(data)), 8)}. Rename one, or name it in the
               {.arg {lacking}} argument{?s}."
    fail("data", "The table has no {.field {lacking}} column{?s}.", i = remedy)
  }
  answer_id <- if (!is.na(columns[["answer_id"]])) as_answer_ids(data[[columns[["answer_id"]]]])
  ids <- function(role) {
    given <- if (by_id_alone) rep(NA, nrow(data)) else data[[columns[[role]]]]
    as_id_column(given, rows, role, optional = !is.na(answer_id %||% NA))
  }
  long <- list(expert = ids("expert"), task = ids("task"), row = rows)
  long$answer_id <- answer_id
  if (!is.null(reading$tasks)) {
    if (by_id_alone) {
      fail("argument", "{.arg tasks} picks rows by their {.field task} column, but there is none.")
    }
    kept <- on_tasks(long$task, reading$tasks)
    long <- take(long, kept)
    data <- data[kept, , drop = FALSE]
  }
  long <- c(long, read_values(data[columns[["value"]]], long$row, long$task, reading))
  if (is.null(answer_id)) {
    long[c("expert", "task")] <- lapply(long[c("expert", "task")], with_one_spelling)
    point_out_copies(long, data[-columns[!is.na(columns)]])
  }
  long
}

# The ids, and the positions and values of the observations that are not missing.
as_table <- function(data, reading) {
  if (is.matrix(data) && is.atomic(data) && has_column_roles(data, reading)) {
    data <- as.data.frame(data)
  }
  table <- if (is.matrix(data) && is.atomic(data)) {
    matrix_as_table(data, reading)
  } else if (is.data.frame(data)) {
    frame_as_table(data, reading)
  } else {
    refuse("data", "a data frame or a matrix", data)
  }
  warn_of_missing_codes(table$value, table$tasks[table$task], reading)
  table
}

matrix_as_table <- function(data, reading) {
  experts <- ids_or_count(rownames(data), nrow(data), "rownames(data)")
  tasks <- ids_or_count(colnames(data), ncol(data), "colnames(data)")
  if (!is.null(reading$skip_rows) || !is.null(reading$tasks)) {
    check_skipped(reading$skip_rows, nrow(data))
    rows <- setdiff(seq_along(experts), reading$skip_rows)
    columns <- locate(reading$tasks %||% tasks, tasks, "tasks")
    experts <- experts[rows]
    tasks <- tasks[columns]
    data <- data[rows, columns, drop = FALSE]
  }
  place <- which(!is.na(data)) - 1L
  cells <- list(expert = place %% nrow(data) + 1L, task = place %/% nrow(data) + 1L)
  cells$value <- as_values(data[place + 1L], cells$expert, "data", tasks[cells$task], reading)
  if (anyNA(cells$value)) {
    cells <- take(cells, !is.na(cells$value))
  }
  c(list(experts = experts, tasks = tasks), cells)
}

frame_as_table <- function(data, reading) {
  long <- frame_as_long(data, reading)
  roles <- c("expert", "task")
  # A study can place a row by its answer id, but a table cannot.
  long[roles] <- lapply(roles, function(role) as_id_column(long[[role]], long$row, role))
  long[roles] <- lapply(long[roles], function(ids) if (is.character(ids)) trim(ids) else ids)
  experts <- unique(long$expert)
  tasks <- unique(long$task)
  check_limit(max(length(experts), length(tasks)), max_size, "The number of experts or tasks")
  present <- !is.na(long$value) & !is_repeated(long, reading)
  list(
    experts = experts,
    tasks = tasks,
    expert = match(long$expert[present], experts),
    task = match(long$task[present], tasks),
    value = long$value[present],
    # A wide table's NA may be a cell that was never asked.
    failed = if (anyNA(long$value) && !is_wide(data, reading)) {
      take(Map(match, long[roles], list(experts, tasks)), is.na(long$value))
    }
  )
}

# A table's observations, by their positions among the known `ids`: `tasks`, and perhaps `experts`.
# The others are left out, with a message.
on_known_ids <- function(table, ids, arg) {
  known <- table[c("expert", "task", "value")]
  unknown <- character()
  for (role in intersect(c("experts", "tasks"), names(ids))) {
    found <- match_ids(table[[role]], ids[[role]])
    column <- sub("s$", "", role)
    known[[column]] <- found[known[[column]]]
    if (anyNA(found)) {
      unknown <- c(unknown, paste(role, some(quoted(id_text(table[[role]][is.na(found)])))))
    }
  }
  kept <- !is.na(known$expert) & !is.na(known$task)
  if (all(kept)) {
    return(known)
  }
  advise(
    "Leaving out {counted(sum(!kept), 'answer')} of the {count_text(length(kept))} in {.arg {arg}},
     for the unknown {paste(unknown, collapse = '; ')}."
  )
  take(known, kept)
}

# `x` has the ids, and any `bounds` and `categorical` tasks.
check_answers <- function(answers, x, arg) {
  bad <- which(are_invalid(answers$value, is_categorical(x, answers$task), x[["bounds"]]))[1]
  if (!is.na(bad)) {
    first <- take(answers[c("expert", "task", "value")], bad) # nolint: object_usage_linter.
    fail(
      "data",
      "{.arg {arg}} has {shown_values(first$value)} for expert {quoted(x$experts[first$expert])} on
       task {quoted(x$tasks[first$task])}. Values must be {valid_text(x[['bounds']], first$value)}."
    )
  }
}
