# `x` is a count or a vector of ids.
check_ids <- function(x, arg, least = 1) {
  check_given(missing(x), arg)
  if (is.numeric(x) && length(x) == 1) {
    return(seq_len(check_size(x, arg, least)))
  }
  check_id_vector(x, arg, least)
}

check_id_vector <- function(x, arg, least = 1) {
  if (is.factor(x)) {
    x <- as.character(x)
  }
  if (!(is.character(x) || is.numeric(x)) || length(x) < least) {
    refuse(arg, paste("a count or a vector of at least", counted(least, "id")), x)
  }
  check_size(length(x), paste0("length(", arg, ")"))
  x <- if (is.character(x)) enc2utf8(as.vector(x)) else as.vector(x)
  text <- id_text(x)
  blank <- is.na(x) | !nzchar(text)
  if (any(blank)) {
    fail("argument", "{.arg {arg}} has a missing or empty id at position {some(which(blank))}.")
  }
  if (anyDuplicated(text)) {
    fail(
      "argument",
      c(
        "{.arg {arg}} repeats the id {some(quoted(unique(text[duplicated(text)])))}.",
        i = "Give each its own id."
      )
    )
  }
  x
}

ids_or_count <- function(ids, count, arg) {
  if (is.null(ids)) seq_len(count) else check_id_vector(ids, arg)
}

# as.character() would write the id 100000 as "1e+05".
id_text <- function(ids) {
  if (!is.double(ids) || is.object(ids)) {
    return(as.character(ids))
  }
  ifelse(is.finite(ids) & ids == floor(ids), sprintf("%.0f", ids), as.character(ids))
}

# Positions of `x` among `ids`. Numbers and their text match, as do ids that a file has trimmed.
match_ids <- function(x, ids) {
  if (is.numeric(x) && is.numeric(ids)) {
    return(match(x, ids))
  }
  text <- id_text(x)
  found <- match(text, id_text(ids))
  lost <- is.na(found)
  if (any(lost) && is.numeric(ids)) {
    found[lost] <- match(suppressWarnings(as.numeric(text[lost])), ids)
  } else if (any(lost) && !anyDuplicated(trimws(ids))) {
    found[lost] <- match(trimws(text[lost]), trimws(ids))
  }
  found
}

locate <- function(x, ids, arg, distinct = FALSE) {
  check_given(missing(x), arg)
  if (!is.atomic(x) || is.logical(x)) {
    refuse(arg, "a vector of ids", x)
  }
  found <- match_ids(x, ids)
  if (anyNA(found)) {
    fail(
      "argument",
      c(
        "{.arg {arg}} has the unknown id {some(quoted(unique(x[is.na(found)])))}.",
        i = "The ids are {some(quoted(utils::head(ids, 6)))}."
      )
    )
  }
  if (distinct && anyDuplicated(found)) {
    fail("argument", "{.arg {arg}} repeats the id {quoted(x[anyDuplicated(found)])}.")
  }
  found
}

# data.frame() costs more than a whole small run.
new_frame <- function(...) {
  columns <- list(...)
  if (any(lengths(columns) == 0)) {
    columns <- Filter(Negate(is.null), columns)
  }
  attributes(columns) <- list(
    names = names(columns),
    class = "data.frame",
    row.names = .set_row_names(length(columns[[1]]))
  )
  columns
}
