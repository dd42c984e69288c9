# Answers to categorical tasks. The core takes numbers, so a word travels as its checksum, with the
# word as that number's name. No list of words is kept, and two copies of a study agree on them.

# For each task: are its answers names? NULL if none are.
check_categorical <- function(categorical, tasks) {
  chosen <- check_categorical_ids(categorical)
  if (isTRUE(chosen)) {
    rep(TRUE, length(tasks))
  } else if (!is.null(chosen)) {
    seq_along(tasks) %in% locate(chosen, tasks, "categorical")
  }
}

# TRUE, some ids, or NULL.
check_categorical_ids <- function(categorical) {
  if (isTRUE(categorical)) {
    return(TRUE)
  }
  if (isFALSE(categorical) || is.null(categorical)) {
    return(NULL)
  }
  if (is.logical(categorical) || !is.atomic(categorical) || length(categorical) == 0) {
    refuse("categorical", "`TRUE` for all tasks, or the ids of some", categorical)
  }
  check_id_vector(categorical, "categorical")
}

# So many different numbers are more likely ages than the codes of options.
warn_of_amounts <- function(table) {
  most_codes <- 20
  numbers <- take(table[c("task", "value")], which(!is_word(table$value)))
  first <- !duplicated(row_key(numbers$task, unname(numbers$value)))
  many <- tabulate(numbers$task[first], length(table$tasks)) > most_codes
  if (any(many)) {
    caution(
      "Task {some(quoted(id_text(table$tasks[many])))} has over {most_codes} different numbers,
       which {.code categorical = TRUE} takes for options with no order.",
      i = "If they are amounts, give {.arg categorical} the names of the other tasks."
    )
  }
}

# `x` is a bandit, a study or a fit, and `task` has positions.
is_categorical <- function(x, task = seq_along(x$tasks)) {
  if (is.null(x[["categorical"]])) logical(length(task)) else x$categorical[task]
}

# May the tasks with these ids have words for answers?
takes_words <- function(reading, tasks) {
  if (isTRUE(reading$categorical)) {
    return(rep(TRUE, length(tasks)))
  }
  chosen <- plain_name(id_text(reading$categorical))
  on_distinct(tasks, function(x) plain_name(id_text(x)) %in% chosen)
}

# Which answers to a categorical task are words? All but those that R would write just so: it must
# not matter whether 3 or TRUE comes as text. Only a file needs a way to spell NA.
is_option <- function(x, tidy, reading) {
  text <- trim(x)
  number <- as.double(replace(text, !is_number_text(text, "."), NA))
  spelled <- if (reading$spells_na && !is.null(reading$sep)) c("NA", "N/A", "#N/A", "NaN")
  plain <- text %in%
    c(NA, "", "TRUE", "FALSE", spelled) |
    is.finite(number) & id_text(number) == text
  !plain & !tidy %in% c(reading$na, names(reading$codes))
}

# Letter case counts here. Only a whole table shows which spellings are one option.
word_values <- function(words) {
  on_distinct(as.character(words), function(words) vapply(as_utf8(trim(words)), checksum, 0))
}

is_word <- function(values) {
  if (is.null(names(values))) logical(length(values)) else nzchar(names(values)) & !is.na(values)
}

# As users gave them: numbers, or text if any is a word.
shown_values <- function(values) {
  words <- is_word(values)
  if (!any(words)) {
    return(unname(values))
  }
  numbers <- unname(values)[!words]
  replace(names(values), !words, replace(id_text(numbers), is.na(numbers), NA))
}

# Gives `codes` the names that they have among the `known` values.
with_words <- function(codes, known) {
  if (!any(is_word(known))) {
    return(codes)
  }
  words <- names(known)[match(codes, known, incomparables = NA)]
  stats::setNames(codes, replace(words, is.na(words), ""))
}

# Which values cannot be answers? Words need a categorical task, and other tasks their `bounds`.
are_invalid <- function(values, categorical, bounds) {
  if (isTRUE(all(categorical))) {
    return(is.infinite(values))
  }
  amounts <- if (any(categorical)) replace(values, categorical, NA) else values
  out_of_bounds(amounts, bounds) | is.infinite(values) | is_word(amounts)
}

valid_text <- function(bounds, values) {
  if (any(is_word(values))) "numbers, unless the task is `categorical`" else bounds_text(bounds)
}

replace_values <- function(values, at, others) {
  with_words(replace(unname(values), at, others), c(values, others))
}
