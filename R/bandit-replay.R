#' A bandit from a recorded table
#'
#' Makes a *bandit*, which is a source of answers, from answers that you already have.
#' [cluster_experts()] does that to any table, so you need this function only for its further
#' arguments. A query for one expert on one task draws one of the values that are recorded for that
#' pair, at random and with replacement. A pair with no value is never asked.
#'
#' Drawing a recorded value again shows nothing new about the expert, so only [method_nearest()] has
#' a guarantee here. [cluster_experts()] reads a table with [method_once()], unless told otherwise.
#'
#' @section Which column is what:
#' The ids of a wide table are in its `expert` column, or else in its row names, or in a column that
#' has another word, date or serial number for each row. Failing those, the rows are numbered. Some
#' columns are left out, with a message that names them. Those are other ids, text that is not
#' `categorical`, the columns that [augment()] adds, and what survey and crowd platforms note beside
#' the answers, such as durations and places. A table that may be long, or whose first column may
#' hold ids or values, is refused until you name its columns. With `tasks`, just those columns are
#' read.
#'
#' A mixture also leaves out a column that alone would split the rows in a way that the others do
#' not bear out, as a column of weights does. A message names it. To keep it, give `tasks`.
#'
#' @section Spellings:
#' When a table is sorted, options that differ only in case, spacing or the order of two alleles are
#' taken as one, with a message. So `0/1` and `1/0` are one, and so are `Yes` and `yes`. Where a
#' task has only one letter, as in `AA`, `Aa` and `aa`, its case counts. Text of over 40 characters,
#' and text that is compared with references, stays as it is.
#'
#' @param data A data frame or a matrix. A *long* one has a row for each answer, and the columns
#'   `expert`, `task` and `value`, in any order and letter case. A *wide* one has a row for each
#'   expert and a column for each task. Values are numbers, logicals or text that spells them; `NA`
#'   is a missing value. A row that repeats another's `answer_id` counts once.
#' @param sigma,bounds As for [bandit_function()]. With neither, each task's `sigma` is half the
#'   range of its values.
#' @param pools `NULL`, or a grouping of the table's columns into tasks, so that a query draws one
#'   of the expert's values from the whole pool. Give a vector of each column's pool, in order or
#'   named by column, or a named list of each pool's columns. Columns in no pool (`NA`) are left
#'   out.
#' @inheritParams read_responses
#' @return A bandit, for [cluster_experts()] and [query_bandit()].
#' @family bandits
#' @examples
#' cluster_experts(bandit_replay(senate109$votes), method = method_once(), budget = 1020)
#'
#' marks <- data.frame(expert = c("a", "b"), q1 = c(1, 0), q2 = c(1, 1), q3 = c(0, NA))
#' bandit_replay(marks, pools = list(algebra = c("q1", "q2"), geometry = "q3"))
#' @export
bandit_replay <- function(
  data,
  sigma = NULL,
  bounds = NULL,
  pools = NULL,
  expert = NULL,
  task = NULL,
  value = NULL,
  na = NULL,
  codes = NULL,
  skip_rows = NULL,
  tasks = NULL,
  answer_id = NULL,
  categorical = NULL
) {
  check_given(missing(data), "data")
  bounds <- check_bounds(bounds)
  reading <- new_reading(expert, task, value, answer_id, na, codes, skip_rows, tasks, categorical)
  read_replay(data, reading, sigma, bounds, pools)
}

read_replay <- function(data, reading, sigma = NULL, bounds = NULL, pools = NULL) {
  categorical <- reading$categorical
  # Pools are named, and their columns are not, so any column may hold words.
  if (!is.null(pools) && !is.null(categorical)) {
    reading$any_words <- TRUE
  }
  table <- as_table(data, reading)
  if (!is.null(pools)) {
    table <- pool_tasks(table, pools)
  }
  if (length(table$value) == 0) {
    fail("data", "{.arg data} must hold values, but it has none.")
  }
  table$categorical <- check_categorical(categorical, table$tasks)
  check_answers(table, c(table, list(bounds = bounds)), "data")
  if (isTRUE(categorical)) {
    warn_of_amounts(table)
  }
  record <- as_record(table)
  only_bounded <- is_only_bounded(sigma, bounds)
  sigma <- noise_scale(sigma, bounds, table$tasks)
  bandit <- new_bandit(
    "replay",
    table$experts,
    table$tasks,
    sigma %||% half_ranges(record),
    bounds = bounds,
    only_bounded = only_bounded,
    sigma_from_range = is.null(sigma),
    record = record,
    categorical = table$categorical
  )
  bandit$has_chosen_tasks <- if (!is.null(reading$tasks %||% pools)) TRUE
  bandit
}

replay_bandit_traits <- function() {
  new_bandit_traits(
    "a recorded table",
    caveat = paste(
      "Resampling a table gives no fresh observations,",
      "and its rows may differ within a group."
    ),
    draw = function(bandit, expert, task) {
      with_words(with_core(draw_cells(bandit, expert, task, new_seed())), bandit$record$value)
    },
    checksum = function(bandit) checksum(bandit$record),
    row_checksums = function(bandit) row_checksums(recorded_table(bandit)),
    reordered = function(bandit, order) {
      table <- recorded_table(bandit)
      table$expert <- match(table$expert, order)
      cells <- c("expert", "task", "value")
      table[cells] <- take(table[cells], !is.na(table$expert))
      list(record = as_record(table))
    },
    details = function(bandit) {
      paste(
        counted(length(bandit$record$value), "value"),
        "in",
        counted(cell_count(bandit), "cell")
      )
    }
  )
}

# The layout of src/core/bandits/replay.h. Sorting the values makes the rows' order irrelevant.
as_record <- function(table) {
  cell <- max(0, table$expert) * table$task + table$expert
  cells <- table[c("expert", "task", "value")]
  first <- seq_along(cell)
  # A wide table comes in this order, with one value a cell.
  if (is.unsorted(cell, strictly = TRUE)) {
    ties <- if (anyDuplicated(cell) > 0) sort_keys(table, table) else first
    sorted <- order(table$task, table$expert, ties, method = "radix")
    first <- which(c(TRUE, diff(cell[sorted]) != 0))
    cells <- list(expert = table$expert[sorted[first]], task = table$task[sorted[first]])
    cells$value <- table$value[sorted]
  }
  list(
    task_start = c(0L, cumsum(tabulate(cells$task, length(table$tasks)))),
    expert = cells$expert - 1L,
    value_start = c(first - 1L, length(cell)),
    value = cells$value
  )
}

# A categorical task's options go by who first gave them, so that their codes change nothing.
sort_keys <- function(answers, x) {
  rows <- which(is_categorical(x, answers$task))
  rows <- rows[order(answers$expert[rows], method = "radix")]
  replace(answers$value, rows, row_key(answers$task[rows], unname(answers$value[rows])))
}

# The other way round.
recorded_table <- function(bandit) {
  record <- bandit$record
  sizes <- diff(record$value_start)
  list(
    experts = bandit$experts,
    tasks = bandit$tasks,
    expert = rep(record$expert + 1L, sizes),
    task = rep(rep(seq_along(bandit$tasks), diff(record$task_start)), sizes),
    value = record$value,
    categorical = bandit$categorical
  )
}

row_checksums <- function(table) {
  checksum_by_row(table$expert, table$task, table$value, length(table$experts))
}

is_recorded <- function(x) inherits(x, "banditclust_bandit") && !is.null(.subset2(x, "record"))

# For an argument that takes a table, but has no options for reading it. Its `owner` is the bandit,
# study or fit that it is for.
answers_table <- function(x, arg, owner) {
  if (!is_recorded(x) && !is_plain_table(x)) {
    refuse(arg, "a data frame, a matrix or a table from `bandit_replay()`", x)
  }
  reading <- reading_for(owner)
  table <- if (is_recorded(x)) recorded_table(x) else read_as_it_is(as_table(x, reading), arg)
  if (is.null(reading$spellings)) table else respelled(table, reading$spellings)
}

# For an argument that takes a bandit, or a table in its place.
as_bandit <- function(x, reading = new_reading(), arg = "bandit") {
  check_given(missing(x), arg)
  bandit <- if (is_plain_table(x)) {
    read_as_it_is(read_replay(x, reading), arg)
  } else {
    check_bandit(x, arg, "a data frame, a matrix or ")
  }
  if (is.null(reading$spellings)) bandit else with_usual_spellings(bandit, reading$spellings)
}

# A table of words gains its `spellings`, by which later tables for the same fit are read.
with_usual_spellings <- function(bandit, known = NULL) {
  if (!is_recorded(bandit) || is.null(names(bandit$record$value))) {
    return(bandit)
  }
  table <- respelled(recorded_table(bandit), known)
  if (isTRUE(table$is_respelled)) {
    bandit$record <- as_record(table)
  }
  bandit$spellings <- table$spellings
  bandit
}

is_plain_table <- function(x) is.data.frame(x) || is.matrix(x)

# The reader's messages name options, so say which function has them.
read_as_it_is <- function(reading, arg, needed = "") {
  remedy <- "For options such as {.arg expert}, {.arg codes} or {.arg na}, give
             {.code bandit_replay(data, {needed}...)} as {.arg {arg}}."
  advised <- FALSE
  read <- withCallingHandlers(
    reading,
    banditclust_error_data = function(problem) {
      fail("data", "{.arg {arg}} cannot be read as it is.", i = remedy, parent = problem)
    },
    banditclust_message = function(advice) advised <<- TRUE,
    banditclust_warning = function(advice) advised <<- TRUE
  )
  if (advised) {
    advise(i = remedy)
  }
  read
}

# A table for a bandit, a study or a fit, whose tasks are known.
reading_for <- function(owner, reading = new_reading()) {
  reading$known_tasks <- id_text(owner$tasks)
  reading$spellings <- owner[["spellings"]]
  chosen <- is_categorical(owner)
  reading$categorical <- if (any(chosen) && all(chosen)) {
    TRUE
  } else if (any(chosen)) {
    owner$tasks[chosen]
  }
  reading
}

# Each task's `low` and `high` value, or 0 if it has none.
task_ends <- function(record) {
  ends <- record$value_start[record$task_start + 1L]
  sizes <- diff(ends)
  sorted <- order(rep(seq_along(sizes), sizes), record$value, method = "radix")
  at <- function(places) ifelse(sizes > 0, unname(record$value[sorted[pmax(1, places)]]), 0)
  list(low = at(ends[-1] - sizes + 1), high = at(ends[-1]))
}

half_ranges <- function(record) {
  ends <- task_ends(record)
  # A constant task has no noise, and any scale suits it.
  ifelse(ends$high > ends$low, ends$high / 2 - ends$low / 2, 1)
}

pool_tasks <- function(table, pools) {
  if (is.list(pools) && rlang::is_named(pools)) {
    pools <- stats::setNames(rep(names(pools), lengths(pools)), unlist(lapply(pools, id_text)))
  }
  if (!is.atomic(pools) || is.null(names(pools)) && length(pools) != length(table$tasks)) {
    refuse(
      "pools",
      sprintf("a pool for each of the %d columns, or a named list of columns", length(table$tasks)),
      pools
    )
  }
  pool <- rep(NA_character_, length(table$tasks))
  columns <- seq_along(pool)
  if (!is.null(names(pools))) {
    columns <- locate(names(pools), table$tasks, "pools", distinct = TRUE)
  }
  pool[columns] <- id_text(pools)
  tasks <- check_id_vector(unique(id_text(pools[!is.na(pools)])), "pools")
  task <- match(pool, tasks)[table$task]
  kept <- !is.na(task)
  list(
    experts = table$experts,
    tasks = tasks,
    expert = table$expert[kept],
    task = task[kept],
    value = table$value[kept]
  )
}
