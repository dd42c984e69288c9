# Rows of a long table that are no fresh answers.

repeat_words <- "rep|repeat|repetition|replicate|trial|run|round|seed|sample|draw|attempt|wave"

# A log may list each answer once for each value of one of its `further` columns, such as each way
# of marking it. Those rows would pass for fresh repeats.
point_out_copies <- function(long, further) {
  further <- Filter(function(x) is.atomic(x) && is.null(dim(x)), as.list(further))
  cell <- if (length(further) > 0) row_key(long$expert, long$task)
  if (!anyDuplicated(cell)) {
    return()
  }
  for (column in seq_along(further)) {
    name <- names(further)[column]
    if (lists_copies(further[[column]], name, cell, long$value)) {
      return(advise(
        "Each cell comes once for each value of column {quoted(name)}
         ({some(quoted(unique(further[[column]])), 3)}). These rows are read as fresh repeats.",
        i = "If they are one answer seen in several ways, keep the rows of one value."
      ))
    }
  }
}

lists_copies <- function(column, name, cell, value) {
  level <- row_key(column)
  if (max(level) < 2 || max(level) > max(tabulate(cell))) {
    return(FALSE)
  }
  # The n-th rows of a cell's levels would be one answer.
  answer <- row_key(cell, occurrence(cell, level))
  whole <- tabulate(answer) == max(level)
  identical_copies <- all(same_value(value, value[match(answer, answer)]), length(whole) >= 20)
  numbers_repeats <- all(is_number_text(id_text(unique(column)), ".")) ||
    grepl(sprintf("(^|_)(%s)s?(_|$)", repeat_words), plain_name(name))
  mean(whole) > 0.9 && (identical_copies || !numbers_repeats)
}

# Which rows repeat an answer by its id? A blank row gives way to a filled one. A column that
# merely has the usual name may number something else, such as a form with many tasks, so there an
# id counts within its cell.
is_repeated <- function(long, reading) {
  if (is.null(long$answer_id)) {
    return(logical(length(long$value)))
  }
  cell <- row_key(long$expert, long$task)
  key <- long$answer_id
  if (!"answer_id" %in% names(reading$columns)) {
    key <- replace(row_key(cell, key), is.na(key), NA)
  }
  filled_first <- order(long$blank)
  first <- filled_first[match(key, key[filled_first], incomparables = NA)]
  repeated <- !is.na(first) & first != seq_along(key)
  clash <- repeated &
    !long$blank &
    (cell != cell[first] | !same_value(long$value, long$value[first]))
  if (any(clash)) {
    problem <- "The answer id {quoted(long$answer_id[clash][1])} has one answer in row
                {long$row[first[clash][1]]} and another in row {long$row[clash][1]}."
    fail("data", problem, i = "Keep one of them, or give each its own id.")
  }
  repeated
}
