# A table's columns by name, and those that hold ids.

standard_columns <- c(expert = "expert", task = "task", value = "value", answer_id = "answer_id")

plain_name <- function(name) gsub("[ ._-]+", "_", tolower(as_utf8(trim(name))))

# The positions of the standard columns among `header`, NA where there is none.
find_columns <- function(header, given) {
  wanted <- replace(standard_columns, names(given), given)
  vapply(wanted, function(name) find_column(name, header, needed = name %in% given), 1L)
}

find_column <- function(name, header, needed) {
  found <- which(plain_name(header) == plain_name(name))
  exact <- found[as_utf8(header[found]) == as_utf8(name)]
  if (needed && length(exact) == 1) {
    return(exact)
  }
  if (length(found) > 1) {
    fail("data", "More than one column is named {quoted(name)}. Keep one.")
  }
  if (needed && length(found) == 0) {
    fail("data", "No column is named {quoted(name)}. The columns are {some(quoted(header), 8)}.")
  }
  found[1]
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

as_answer_ids <- function(ids) {
  text <- as_utf8(id_text(ids))
  replace(text, is.na(ids) | is_blank(text), NA)
}
