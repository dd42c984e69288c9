# A crowd's table of answers, as positions among its experts, tasks and options.

max_options <- 100

# As from as_table(), with each answer's `option` among the `options`, which are text.
read_crowd_table <- function(answers, tasks = NULL) {
  table <- if (is_recorded(answers)) {
    recorded_table(answers)
  } else if (is_plain_table(answers)) {
    reading <- new_reading(categorical = TRUE)
    reading$known_tasks <- if (!is.null(tasks)) id_text(tasks)
    read_as_it_is(as_table(answers, reading), "answers", "categorical = TRUE, ")
  } else {
    refuse("answers", "a data frame, a matrix or a table from `bandit_replay()`", answers)
  }
  first <- !duplicated(table$value)
  table$options <- id_text(shown_values(table$value[first]))
  table$has_words <- any(is_word(table$value[first]))
  table$option <- match(table$value, table$value[first])
  table
}

# Spellings that differ only in case are one option, unless workers mostly use both. The options are
# then sorted, so that the rows' order changes nothing.
with_tidy_options <- function(table) {
  options <- table$options
  check_option_count(length(unique(tolower(options))))
  uses <- tabulate(table$option, length(options))
  commonest <- order(-uses)[match(tolower(options), tolower(options)[order(-uses)])]
  is_typo <- vapply(
    seq_along(options),
    function(option) {
      users <- function(one) unique(table$expert[table$option == one])
      commonest[option] != option &&
        mean(users(option) %in% users(commonest[option])) <= 0.5 ||
        commonest[option] != option && uses[option] < uses[commonest[option]] / 20
    },
    NA
  )
  if (any(is_typo)) {
    advise(
      "Taking {some(paste(quoted(options[is_typo]), 'for', quoted(options[commonest[is_typo]])))}."
    )
  }
  kept <- options[!is_typo]
  kept <- kept[order(if (table$has_words) kept else as.double(kept), method = "radix")]
  table$option <- match(options[ifelse(is_typo, commonest, seq_along(options))], kept)[table$option]
  table$options <- kept
  table
}

check_option_count <- function(count) {
  check_limit(
    count,
    max_options,
    "The number of different answers",
    i = "All items share one list of options, so reduce free text or amounts to a few first."
  )
}

# The places of `values` among the `options`, in any case of letters. NA for none.
match_options <- function(values, options) {
  text <- trim(id_text(if (is.logical(values)) as.double(values) else as_ids(values)))
  found <- match(text, options)
  ifelse(is.na(found), match(tolower(text), tolower(options)), found)
}

# With the `ids` of its `role` first, in their order, and then its others.
with_ids_first <- function(table, role, ids) {
  all <- paste0(role, "s")
  ids <- join_ids(ids, table[[all]][is.na(match_ids(table[[all]], ids))])
  places <- match_ids(table[[all]], ids)
  table[[role]] <- places[table[[role]]]
  if (!is.null(table$failed)) {
    table$failed[[role]] <- places[table$failed[[role]]]
  }
  table[[all]] <- ids
  table
}

# Returns the values that are given, named by task.
check_gold <- function(gold) {
  if (is.data.frame(gold)) {
    columns <- find_columns(names(gold), character())[c("task", "value")]
    if (!anyNA(columns)) {
      gold <- stats::setNames(gold[[columns[[2]]]], id_text(as_ids(gold[[columns[[1]]]])))
    }
  }
  if (length(gold) > 0 && (!is.atomic(gold) || is.null(names(gold)))) {
    refuse("gold", "true values that are named by task, or the columns `task` and `value`", gold)
  }
  gold[!is.na(gold) & nzchar(trim(as.character(gold)))]
}

# With each task's `gold` option, or NA. Gold may bring further tasks and options.
with_gold <- function(table, gold) {
  gold <- check_gold(gold)
  ids <- if (length(gold) > 0) check_id_vector(names(gold), "names(gold)")
  is_known <- !is.na(match_ids(ids, table$tasks))
  if (length(gold) > 0 && !any(is_known)) {
    fail(
      "argument",
      "{.arg gold} names no task of {.arg answers}.",
      i = "Those are {some(quoted(id_text(table$tasks)))}."
    )
  }
  if (!all(is_known)) {
    advise(
      "Leaving out the {.arg gold} of {some(quoted(ids[!is_known]))}, which is not among the tasks."
    )
  }
  gold <- gold[is_known]
  options <- match_options(unname(gold), table$options)
  if (anyNA(options)) {
    fail(
      "argument",
      "{.arg gold} has {some(quoted(unique(gold[is.na(options)])))}, which nobody has answered.",
      i = "The answers are {some(quoted(table$options), 10)}."
    )
  }
  table$gold <- rep(NA_integer_, length(table$tasks))
  table$gold[match_ids(ids[is_known], table$tasks)] <- options
  table
}

# What src/bind_crowd.cpp reads.
core_table <- function(table) {
  workers <- length(table$experts)
  options <- length(table$options)
  remedy <- "Give fewer options, or split the table."
  check_limit(
    workers * options^2,
    2 * max_size,
    "The workers times the square of the options",
    i = remedy
  )
  check_limit(
    (length(table$option) + length(table$tasks)) * options^2,
    100 * max_size,
    "The answers times the square of the options",
    i = remedy
  )
  gold <- table$gold[seq_along(table$tasks)]
  c(table[c("expert", "task", "option")], list(gold = gold, experts = workers, options = options))
}
