# Users' tables, long or wide, as data frames and as the text of files.

# The names that the user gave for the standard columns.
column_names <- function(expert = NULL, task = NULL, value = NULL) {
  given <- list(expert = expert, task = task, value = value)
  given <- given[!vapply(given, is.null, NA)]
  vapply(names(given), function(role) check_string(given[[role]], role), "")
}

plain_name <- function(name) gsub("[ ._-]+", "_", tolower(trim(name)))

# The positions of the standard columns among `header`, NA where there is none.
find_columns <- function(header, given) {
  wanted <- c(expert = "expert", task = "task", value = "value", answer_id = "answer_id")
  wanted[names(given)] <- given
  vapply(
    wanted,
    function(name) {
      found <- which(plain_name(header) == plain_name(name))
      if (length(found) > 1) {
        fail("data", "More than one column is named {quoted(name)}. Keep one.")
      }
      if (length(found) == 0 && name %in% given) {
        fail(
          "data",
          "No column is named {quoted(name)}. The columns are {some(quoted(header), 8)}."
        )
      }
      found[1]
    },
    1L
  )
}

is_long <- function(columns) !is.na(columns[["task"]]) || !is.na(columns[["value"]])

# `data` as a long data frame with the standard columns, and `row`: where each value stood.
# Blank values are flagged in `blank`. `read_values(x, rows, column)` turns a column into numbers.
as_long <- function(
  data,
  given,
  rows = seq_len(nrow(data)),
  read_values = as_values,
  layout = "auto"
) {
  columns <- find_columns(names(data), given)
  if (layout == "wide" || layout == "auto" && !is_long(columns)) {
    return(wide_to_long(data, columns[["expert"]], rows, read_values, layout == "wide"))
  }
  lacking <- names(which(is.na(columns[1:3])))
  if (length(lacking) > 0) {
    fail(
      "data",
      c(
        "The table has no {.field {lacking}} column{?s}.",
        i = "Its columns are {some(quoted(names(data)), 8)}. Rename one, or name it in
                        the {.arg {lacking}} argument{?s}."
      )
    )
  }
  value <- data[[columns[["value"]]]]
  new_frame(
    expert = as_id_column(data[[columns[["expert"]]]], rows, "expert"),
    task = as_id_column(data[[columns[["task"]]]], rows, "task"),
    value = read_values(value, rows, names(data)[columns[["value"]]]),
    answer_id = if (!is.na(columns[["answer_id"]])) id_text(data[[columns[["answer_id"]]]]),
    row = rows,
    blank = is_blank(value)
  )
}

as_id_column <- function(ids, rows, role) {
  ids <- as_ids(ids)
  if (!is.atomic(ids)) {
    fail("data", "The {role} column must hold ids, not {describe(ids)}.")
  }
  if (!is.numeric(ids)) {
    ids <- as.character(ids)
  }
  lacking <- is.na(ids) | is_blank(ids)
  if (any(lacking)) {
    fail("data", "The {role} is missing in row {some(rows[lacking])}.")
  }
  as.vector(ids)
}

is_text <- function(x) is.character(x) || is.factor(x)

is_blank <- function(x) if (is_text(x)) trim(x) %in% "" else logical(length(x))

wide_to_long <- function(data, id_column, rows, read_values, repeats) {
  words <- vapply(data, holds_no_numbers, NA)
  # Row numbers, which sorting and filtering leave behind, give way to a column of ids.
  if (is.na(id_column) && !is.character(attr(data, "row.names"))) {
    id_column <- c(which(plain_name(names(data)) == "id"), which(vapply(data, is_text, NA)))[1]
  }
  experts <- if (is.na(id_column)) attr(data, "row.names") else data[[id_column]]
  experts <- as_id_column(experts, rows, "expert")
  if (!repeats && anyDuplicated(experts)) {
    fail(
      "data",
      c(
        "The table reads as wide, but expert {quoted(experts[anyDuplicated(experts)])} comes again
         in row {rows[anyDuplicated(experts)]}.",
        i = "If it is long, name its columns with {.arg expert}, {.arg task} and {.arg value}."
      )
    )
  }
  left_out <- setdiff(which(words), id_column)
  kept <- setdiff(seq_along(data), c(left_out, id_column))
  if (length(kept) == 0) {
    fail("data", "The table has no column of numbers.")
  }
  if (length(left_out) > 0) {
    advise("Left out, as holding no numbers: column {some(quoted(names(data)[left_out]))}.")
  }
  tasks <- check_id_vector(names(data)[kept], "names(data)")
  margins <- grep(
    "^(totals?|sum|mean|average)\\W*$",
    c(experts[length(experts)], tasks[length(tasks)]),
    TRUE,
    value = TRUE
  )
  if (length(margins) > 0) {
    advise("{quoted(margins[1])} is read as data. If it sums up the table, remove it.")
  }
  new_frame(
    expert = rep(experts, length(kept)),
    task = rep(tasks, each = length(experts)),
    value = unlist(lapply(kept, function(j) read_values(data[[j]], rows, names(data)[j]))),
    row = rep(rows, length(kept)),
    blank = unlist(lapply(data[kept], is_blank), use.names = FALSE)
  )
}

# The ids, and the positions and values of the observations that are not missing.
as_table <- function(data, given) {
  if (is.matrix(data) && (is.numeric(data) || is.logical(data))) {
    present <- which(!is.na(data)) - 1L
    return(list(
      experts = ids_or_count(rownames(data), nrow(data), "rownames(data)"),
      tasks = ids_or_count(colnames(data), ncol(data), "colnames(data)"),
      expert = present %% nrow(data) + 1L,
      task = present %/% nrow(data) + 1L,
      value = as.double(data[present + 1L])
    ))
  }
  if (!is.data.frame(data)) {
    refuse("data", "a data frame or a numeric matrix", data)
  }
  long <- as_long(as.data.frame(data), given)
  long[1:2] <- lapply(long[1:2], function(ids) if (is.character(ids)) trim(ids) else ids)
  experts <- unique(long$expert)
  tasks <- unique(long$task)
  present <- !is.na(long$value)
  list(
    experts = experts,
    tasks = tasks,
    expert = match(long$expert[present], experts),
    task = match(long$task[present], tasks),
    value = long$value[present]
  )
}
