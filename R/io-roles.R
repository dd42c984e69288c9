# Which column of a wide table holds the ids, and which are tasks. What a column holds comes before
# its name, and what could be either is refused.

long_remedy <- "If it is long, name its columns with {.arg expert}, {.arg task} and {.arg value}."

# The positions of the `ids` (NA for the row names) and of the `tasks`.
column_roles <- function(data, columns, reading) {
  tasks <- locate_columns(id_text(reading$tasks), names(data), needed = TRUE)
  ids <- columns[["expert"]]
  rest <- setdiff(seq_along(data), c(ids, tasks))
  kinds <- column_kinds(data[rest], reading)
  if (is.na(ids) && !is.character(attr(data, "row.names"))) {
    if (length(tasks) == 0 && reading$layout != "wide") {
      check_not_long(data[rest])
    }
    ids <- rest[find_ids(data[rest], kinds, reading)]
  }
  if (length(tasks) > 0) {
    return(list(ids = ids, tasks = tasks))
  }
  kinds[rest %in% c(ids, columns[["answer_id"]]) | !nzchar(names(data)[rest])] <- NA
  is_task <- kinds %in% c("answers", "doubtful")
  if (!any(is_task)) {
    remedy <- "If its answers are words, give them numbers: {.code codes = c(yes = 1, no = 0)}. If
               they are options with no order, give {.code categorical = TRUE}."
    fail("data", "The table has no column of numbers.", i = remedy, i = long_remedy)
  }
  for (kind in unique(stats::na.omit(kinds[!is_task]))) {
    advise(
      "Left out, as holding {kind}: column {some(quoted(names(data)[rest[kinds %in% kind]]), 8)}.",
      i = if (kind == "no numbers") "To read words, give {.arg codes} or {.arg categorical}.",
      i = if (kind != "no numbers") "To choose the columns yourself, give {.arg tasks}."
    )
  }
  list(ids = ids, tasks = rest[is_task])
}

# Must a matrix be read as a data frame is, since some of its columns may be no tasks?
has_column_roles <- function(data, reading) {
  names <- colnames(data)
  if (length(reading$columns) > 0 || is.null(names) || !is.null(reading$tasks)) {
    return(length(reading$columns) > 0)
  }
  doubted <- unique(c(1, which(is_id_name(names) | is_bookkeeping(names))))
  columns <- as.data.frame(data[,
    utils::head(unique(c(doubted, seq_along(names))), length(doubted) + 10),
    drop = FALSE
  ])
  any(column_kinds(columns, reading)[seq_along(doubted)] %in% c("ids", "no answers", "doubtful"))
}

# What each column holds. A "doubtful" one has a whole number of its own for each row.
column_kinds <- function(data, reading) {
  names <- names(data)
  asked <- names %in%
    reading$known_tasks |
    takes_words(reading, names) & !isTRUE(reading$categorical)
  distinct <- vapply(data, function(x) is.atomic(x) && !anyDuplicated(x) && !anyNA(x), NA)
  words <- vapply(data, holds_no_numbers, NA, reading) &
    (distinct | !takes_words(reading, names) & !isTRUE(reading$any_words))
  digits <- lapply(data[distinct], function(x) trim(id_text(x)))
  whole <- replace(distinct, distinct, vapply(digits, function(x) all(grepl("^[0-9]+$", x)), NA))
  serial <- replace(distinct, distinct, vapply(digits, is_serial, NA)) & whole
  # Counts and rankings come as many columns alike, and q1 beside q2.
  stems <- sub("[0-9]+$", "", names)
  in_series <- stems != names & stems %in% stems[duplicated(stems)]
  apart <- function(alike) alike & !in_series & sum(alike) <= max(1, sum(!words) / 2)
  doubtful <- apart(whole) & nrow(data) >= 5 | whole & !in_series & vapply(data, is_text, NA)
  kinds <- ifelse(doubtful, "doubtful", "answers")
  kinds[apart(serial) | ends_in_id(names) | is_id_name(names) & whole | !nzchar(names)] <- "ids"
  kinds[words] <- "no numbers"
  kinds[is_bookkeeping(names)] <- "no answers"
  replace(kinds, asked, "answers")
}

# Padded with zeros, or so closely packed that measurements would have had a tie.
is_serial <- function(digits) {
  steps <- diff(sort(suppressWarnings(as.numeric(digits))))
  any(grepl("^0[0-9]", digits)) || sum(steps == 1) >= min(14, max(4, length(steps)))
}

# A place among the columns, or NA for the rows' numbers. A file has none of those.
find_ids <- function(data, kinds, reading) {
  names <- names(data)
  first <- seq_along(data) == 1
  words <- kinds == "no numbers" & !grepl("comment|note|remark", plain_name(names))
  distinct <- reading$layout == "wide" | !vapply(data, function(x) anyDuplicated(c(NA, x)), 0)
  usual <- first & (words | !nzchar(names)) | plain_name(names) == "id"
  fits <- list(usual, first & kinds == "ids", kinds == "ids" | words & is_id_name(names), words)
  # Words that repeat are a long table's ids, unless they come last, as a label does.
  is_label <- rev(first) & sum(!words) >= 3 | all(words)
  repeating <- which(kinds == "ids" | is_id_name(names) & !distinct & first | words & !is_label)
  found <- c(unlist(lapply(fits, function(fit) which(fit & distinct))), repeating)[1]
  if (is.na(found)) {
    found <- unmarked_ids(data, kinds, !is.null(reading$sep) && !all(words), reading)
  }
  if (isTRUE((distinct & !usual)[found])) {
    advise(
      "The experts' ids are taken from column {quoted(names[found])}. If not, give {.arg expert}."
    )
  }
  found
}

# If no column looks like ids. A file's first column is then taken for them.
unmarked_ids <- function(data, kinds, is_file, reading) {
  names <- names(data)
  if (is_file && !takes_words(reading, names[1])) {
    if (any(grepl("[.,]", data[[1]]), grepl("[^0-9]0*1$", names[1]))) {
      problem <- "The first column, {quoted(names[1])}, holds values rather than ids."
      fail("data", problem, i = id_remedy)
    }
    return(1L)
  }
  long_codes <- vapply(data, function(x) is.numeric(x) && isTRUE(all(x >= 1e5)), NA)
  doubtful <- which(kinds == "doubtful" & (seq_along(data) == 1 | long_codes))
  if (length(doubtful) > 0) {
    fail("data", "Column {quoted(names[doubtful[1]])} may hold ids or values.", i = id_remedy)
  }
  NA_integer_
}

id_remedy <- "Name the column of ids in {.arg expert}, or those of the answers in {.arg tasks}."

# In a long table each pair of an expert and a task comes equally often, most often once. Two
# columns of answers would have some pairs more often than others.
check_not_long <- function(data) {
  keys <- lapply(Filter(is.atomic, as.list(data)[length(data) %in% 3:12]), function(x) {
    row_key(c(x))
  })
  for (pair in if (length(keys) > 1) utils::combn(length(keys), 2, simplify = FALSE)) {
    cell <- do.call(row_key, unname(keys[pair]))
    cells <- max(cell, 0)
    alike <- vapply(keys[pair], function(key) sum(choose(tabulate(key[!duplicated(cell)]), 2)), 0)
    uneven <- cells - max(tabulate(tabulate(cell)))
    if (isTRUE(prod(alike) / choose(cells, 2) >= 7 + 4 * uneven)) {
      problem <- "The table may be long: it crosses {in_words(quoted(names(keys)[pair]))}."
      fail("data", problem, i = long_remedy, i = "If not, name its answers in {.arg tasks}.")
    }
  }
}

id_words <- "worker|annotator|rater|judge|participant|subj|subject|respondent|user|student|person"

ends_in_id <- function(names) {
  grepl(sprintf("(^|_|%s|sample)(id|uuid)$", id_words), plain_name(names)) |
    grepl("([a-z]ID|[A-Za-z]Id)$", names)
}

is_id_name <- function(names) {
  ends_in_id(names) |
    grepl(sprintf("^(%s|sample|model|nr)$|(^|_)name$", id_words), plain_name(names))
}

# What augment() and its kin add, and what Qualtrics, LimeSurvey, Mechanical Turk and Prolific note
# beside the answers. The plainer words count only in such an export.
is_bookkeeping <- function(names) {
  bare <- gsub("[^a-z]", "", tolower(as_utf8(names)))
  telling <- grepl(
    "inseconds$|^location(lat|long)itude$|^(ipaddress|lastpage|maxassignments|totalapprovals)$|
     |(firstclick|lastclick|pagesubmit|clickcount|recaptchascore|approvalrate|timestamp)$",
    bare
  )
  plain <- c("status", "progress", "finished", "externalreference", "seed", "reward", "timetaken")
  telling | any(telling) & bare %in% plain | grepl("^[.][a-z]", names)
}
