# Wide tables: which column holds the ids, and which are tasks.

wide_to_long <- function(data, columns, reading, rows) {
  given <- names(reading$columns)
  if ("value" %in% given || "task" %in% given && !is.na(columns[["expert"]])) {
    fail(
      "argument",
      c(
        "A wide table has no column of values, and one column of ids: of experts or of tasks.",
        i = "Give only {.arg expert} or only {.arg task}, or else {.code layout = \"long\"}."
      )
    )
  }
  if (is.na(columns[["task"]]) || !is.na(columns[["expert"]])) {
    return(by_expert_to_long(data, columns, reading, rows))
  }
  # It has a row for each task.
  if (!is.null(reading$tasks)) {
    kept <- on_tasks(data[[columns[["task"]]]], reading$tasks)
    data <- data[kept, , drop = FALSE]
    rows <- rows[kept]
    reading$tasks <- NULL
  }
  as_id_column(data[[columns[["task"]]]], rows, "task")
  long <- by_expert_to_long(data, replace(columns, "expert", columns[["task"]]), reading, rows)
  replace(long, c("expert", "task"), long[c("task", "expert")])
}

by_expert_to_long <- function(data, columns, reading, rows) {
  answer_id <- columns[["answer_id"]]
  if (!is.na(answer_id)) {
    fresh <- !duplicated(data) | is.na(as_answer_ids(data[[answer_id]]))
    data <- data[fresh, , drop = FALSE]
    rows <- rows[fresh]
  }
  chosen <- locate_columns(id_text(reading$tasks), names(data), needed = TRUE)
  id_column <- columns[["expert"]]
  if (is.na(id_column)) {
    id_column <- find_id_column(
      data,
      c(setdiff(seq_along(data), c(chosen, answer_id)), answer_id),
      reading
    )
  }
  experts <- if (is.na(id_column)) attr(data, "row.names") else data[[id_column]]
  experts <- as_id_column(experts, rows, "expert")
  if (reading$layout != "wide" && anyDuplicated(experts)) {
    fail(
      "data",
      c(
        "The table reads as wide, but expert {quoted(experts[anyDuplicated(experts)])} comes again
         in row {rows[anyDuplicated(experts)]}.",
        i = "If its ids are not in column {quoted(names(data)[id_column])}, give {.arg expert}.",
        i = "If it is long, name its columns with {.arg expert}, {.arg task} and {.arg value}."
      )
    )
  }
  if (length(chosen) == 0) {
    chosen <- task_columns(data, setdiff(seq_along(data), c(id_column, answer_id)), reading)
  }
  tasks <- check_id_vector(names(data)[chosen], "names(data)")
  point_out_margins(c(experts[length(experts)], tasks[length(tasks)]))
  long <- list(
    expert = rep(experts, length(tasks)),
    task = rep(tasks, each = length(experts)),
    row = rep(rows, length(tasks))
  )
  if (!is.na(answer_id)) {
    ids <- rep(as_answer_ids(data[[answer_id]]), length(tasks))
    long$answer_id <- replace(paste0(ids, ":", as_utf8(long$task)), is.na(ids), NA)
  }
  c(long, read_values(data[chosen], rows, reading))
}

task_columns <- function(data, columns, reading) {
  columns <- columns[nzchar(names(data)[columns])]
  words <- columns[vapply(data[columns], holds_no_numbers, NA, reading)]
  words <- words[!takes_words(reading, names(data)[words])]
  ids <- setdiff(columns[ends_in_id(names(data)[columns])], words)
  if (length(words) + length(ids) == length(columns)) {
    fail(
      "data",
      c(
        "The table has no column of numbers.",
        i = "If its answers are words, give them numbers: {.code codes = c(yes = 1, no = 0)}.",
        i = "If they are options with no order, give {.code categorical = TRUE}.",
        i = "If it is long, name its columns with {.arg expert}, {.arg task} and {.arg value}."
      )
    )
  }
  if (length(words) > 0) {
    advise(c(
      "Left out, as holding no numbers: column {some(quoted(names(data)[words]))}.",
      i = "To read words as answers, give {.arg codes} or {.arg categorical}."
    ))
  }
  if (length(ids) > 0) {
    advise("Left out, as holding ids: column {some(quoted(names(data)[ids]))}.")
  }
  setdiff(columns, c(words, ids))
}

point_out_margins <- function(last_ids) {
  margins <- grep("^(totals?|sum|mean|average)\\W*$", last_ids, TRUE, value = TRUE)
  if (length(margins) > 0) {
    advise("{quoted(margins[1])} is read as data. If it sums up the table, remove it.")
  }
}

id_words <- "worker|annotator|rater|judge|participant|subject|respondent|user|student|person|sample"

ends_in_id <- function(names) {
  grepl(sprintf("(^|_|%s)(id|uuid)$", id_words), plain_name(names)) |
    grepl("([a-z]ID|[A-Za-z]Id)$", names)
}

is_id_name <- function(names) {
  ends_in_id(names) | grepl(sprintf("^(%s|model|nr)$|(^|_)name$", id_words), plain_name(names))
}

# What speaks for and against each of a table's `columns` holding its ids.
id_clues <- function(data, columns, reading) {
  text <- lapply(data[columns], function(x) if (is.atomic(x)) trim(id_text(x)) else NA)
  each <- function(test) vapply(text, test, NA, USE.NAMES = FALSE)
  names <- names(data)[columns]
  stems <- sub("[0-9]+$", "", names(data))
  words <- vapply(data[columns], function(x) is.atomic(x) && holds_no_numbers(x, reading), NA)
  digits <- each(function(x) all(grepl("^[0-9]+$", x)))
  list(
    words = words & !grepl("comment|note|remark", plain_name(names)),
    named = ends_in_id(names) | !nzchar(names) | is_id_name(names) & (words | digits),
    distinct = reading$layout == "wide" | each(function(x) !anyDuplicated(x) && !anyNA(x)),
    decimals = !words & each(function(x) any(grepl("^-?[0-9]*[.,][0-9]+$", x))),
    # Such as q1 beside q2.
    in_series = stems[columns] != names & stems[columns] %in% stems[duplicated(stems)],
    serial = digits & each(is_serial)
  )
}

# Numbers that rise, or that are padded or long like codes.
is_serial <- function(text) {
  rising <- isFALSE(is.unsorted(suppressWarnings(as.numeric(text)), strictly = TRUE))
  rising || any(grepl("^0[0-9]", text)) || all(nchar(text) >= 3 & nchar(text) == nchar(text[1]))
}

# Which columns hold categorical answers? If all tasks are categorical, one column may hold ids.
is_options <- function(data, reading) {
  may_be_ids <- is_id_name(names(data)) | !vapply(data, anyDuplicated, 0)
  takes_words(reading, names(data)) & !(isTRUE(reading$categorical) & may_be_ids)
}

# The position of the column of ids, among the `candidates`, or NA for the row names.
find_id_column <- function(data, candidates, reading) {
  candidates <- candidates[!is.na(candidates)]
  options <- is_options(data[candidates], reading)
  candidates <- candidates[!options]
  from_file <- !is.null(reading$sep) && !any(options)
  if (is.character(attr(data, "row.names")) || length(candidates) == 0 && !from_file) {
    return(NA_integer_)
  }
  clues <- id_clues(data, candidates, reading)
  first <- seq_along(candidates) == 1
  as_text <- vapply(data[candidates], is_text, NA)
  serial <- first & as_text & clues$serial & !clues$in_series
  usual <- list(!from_file & plain_name(names(data)[candidates]) == "id", first & clues$words)
  ranked <- c(
    usual,
    list(first & clues$named, from_file & serial, clues$named, clues$words, serial)
  )
  found <- unlist(lapply(ranked, function(fits) which(fits & clues$distinct)))[1]
  if (is.na(found)) {
    found <- doubtful_id_column(data, candidates, clues, from_file)
  }
  name <- names(data)[candidates[found]]
  plain <- isTRUE((usual[[1]] | usual[[2]] | !nzchar(name))[found])
  if (!is.na(found) && !plain && clues$distinct[found]) {
    advise("The experts' ids are taken from column {quoted(name)}. If not, give {.arg expert}.")
  }
  candidates[found]
}

# No column plainly holds the ids. One with repeats is returned only to be refused for them.
doubtful_id_column <- function(data, candidates, clues, from_file) {
  # One last column of words beside several of numbers is a label, as in iris.
  is_label <- seq_along(candidates) == length(candidates) & sum(!clues$words) >= 3
  repeating <- which(clues$named | clues$words & !is_label)
  holds_values <- !isFALSE(clues$decimals[1] | clues$in_series[1])
  if (length(candidates) > 0 && all(clues$words)) {
    NA_integer_
  } else if (length(repeating) > 0) {
    repeating[1]
  } else if (!from_file) {
    point_out_first_task(data[candidates[1]], clues$distinct[1] & !holds_values, clues$serial[1])
    NA_integer_
  } else if (holds_values) {
    fail(
      "data",
      c("The first column, {quoted(names(data)[1])}, holds values rather than ids.", i = id_remedy)
    )
  } else {
    1L
  }
}

id_remedy <- "Add a column of ids named {.field expert}, or name it in {.arg expert}."

# A data frame's rows are about to be numbered, and its `first` column read as a task.
point_out_first_task <- function(first, may_be_ids, serial) {
  column <- first[[1]]
  if (is_text(column) && may_be_ids) {
    fail("data", c("Column {quoted(names(first))} may hold ids or values.", i = id_remedy))
  }
  if (is_text(column) || serial && length(column) >= 5 && all(diff(column) == 1)) {
    advise(
      "Column {quoted(names(first))} is read as a task. If it holds ids, name it in {.arg expert}."
    )
  }
}
