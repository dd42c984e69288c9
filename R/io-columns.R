# A table's columns by name, and those that hold ids.

standard_columns <- c(expert = "expert", task = "task", value = "value", answer_id = "answer_id")

# The positions of the standard columns among `header`, NA where there is none.
find_columns <- function(header, given) {
  wanted <- replace(standard_columns, names(given), given)
  stats::setNames(locate_columns(wanted, header, needed = wanted %in% given), names(wanted))
}

# Letter case counts only among several columns of a name.
locate_columns <- function(names, header, needed) {
  plain <- plain_name(c(header, names))
  needed <- rep_len(needed, length(names))
  vapply(seq_along(names), FUN.VALUE = 1L, function(i) {
    name <- names[[i]]
    found <- which(plain[seq_along(header)] == plain[length(header) + i])
    exact <- if (needed[i]) found[as_utf8(header[found]) == as_utf8(name)]
    if (length(found) > 1 && length(exact) != 1) {
      fail("data", "More than one column is named {quoted(name)}. Keep one.")
    }
    if (needed[i] && length(found) == 0) {
      fail("data", "No column is named {quoted(name)}. The columns are {some(quoted(header), 8)}.")
    }
    c(exact, found)[1]
  })
}

as_id_column <- function(ids, rows, role, optional = FALSE) {
  ids <- as_ids(ids)
  if (!is.atomic(ids) || length(ids) != length(rows)) {
    fail("data", "The {role} column must hold ids, not {describe(ids)}.")
  }
  if (!is.numeric(ids)) {
    ids <- as.character(ids)
  }
  lacking <- is.na(ids) | is_blank(ids)
  if (any(lacking & !optional)) {
    fail("data", "The {role} is missing in row {some(rows[lacking & !optional])}.")
  }
  replace(ids, lacking, NA)
}

# Tables that were joined may spell one id in two ways. Only 101.00 beside 101 is beyond doubt.
with_one_spelling <- function(ids) {
  distinct <- if (is.character(ids)) unique(ids) else character()
  plain <- sub("^([0-9]+)[.,]0{1,2}$", "\\1", distinct)
  alike <- tolower(as_utf8(sub("^0+(?=[0-9]+$)", "", plain, perl = TRUE)))
  twins <- distinct[alike %in% alike[anyDuplicated(alike)]]
  if (length(twins) > 0) {
    fate <- if (anyDuplicated(plain[distinct %in% twins])) "read as one" else "kept apart"
    advise(paste0("Ids such as {in_words(quoted(twins))} are ", fate, "."))
    ids <- ifelse(plain %in% plain[duplicated(plain)], plain, distinct)[match(ids, distinct)]
  }
  ids
}

as_answer_ids <- function(ids) {
  text <- as_utf8(id_text(ids))
  replace(text, is.na(ids) | is_blank(text), NA)
}

on_tasks <- function(task, wanted) {
  found <- match_ids(task, wanted)
  absent <- wanted[!seq_along(wanted) %in% found]
  if (length(absent) == length(wanted)) {
    fail("data", "No row has any of {.arg tasks}. The table has {some(quoted(unique(task)))}.")
  }
  if (length(absent) > 0) {
    advise("No row has the task {some(quoted(absent))}.")
  }
  !is.na(found)
}
